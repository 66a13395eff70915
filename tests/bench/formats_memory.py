"""Writes a profile as a heap profiler would: a sample is a block that is never freed."""

import json
from collections.abc import Iterator

from synthetic import Profile

BLOCK_BYTES = 64


def _valgrind_frame(profile: Profile, function: int) -> str:
    return f"0x{0x109000 + 64 * function:X}: {profile.names[function]} (shop.c:{function % 900 + 1})"


def dhat(profile: Profile) -> Iterator[str]:
    points = [
        dict.fromkeys(("tb", "gb", "eb"), blocks * BLOCK_BYTES)
        | dict.fromkeys(("tbk", "gbk", "ebk"), blocks)
        | {"fs": [f + 1 for f in reversed(stack)]}
        for stack, blocks in profile.stacks()
    ]
    frames = ["[root]", *(_valgrind_frame(profile, f) for f in range(len(profile.names)))]
    yield json.dumps({"dhatFileVersion": 2, "mode": "heap", "pps": points, "ftbl": frames})


def massif(profile: Profile) -> Iterator[str]:
    """Its tree runs from the allocator to the callers, so the profile's tree stands upside down."""
    sizes = [blocks * BLOCK_BYTES for blocks in profile.inclusive()]
    children = [0] * len(sizes)
    for parent in profile.parent[1:]:
        children[parent] += 1
    yield "desc: (none)\ncmd: ./shop\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\n"
    yield f"time=1\nmem_heap_B={sizes[0]}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
    yield f"n1: {sizes[0]} (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
    for frame, (function, depth) in enumerate(zip(profile.function, profile.depth, strict=True)):
        yield f"{' ' * (depth + 1)}n{children[frame]}: {sizes[frame]} {_valgrind_frame(profile, function)}\n"


def heaptrack(profile: Profile) -> Iterator[str]:
    """A frame allocates all its bytes in one block."""
    yield "v 10400 3\nX ./shop\ns 4 shop\ns 6 shop.c\n"
    for function, name in enumerate(profile.names):
        yield f"s {len(name):x} {name}\ni {0x109000 + 64 * function:x} 1 {function + 3:x} 2 {function % 900 + 1:x}\n"
    for function, parent in zip(profile.function, profile.parent, strict=True):
        yield f"t {function + 1:x} {parent + 1:x}\n"
    allocating = [(trace, blocks) for trace, blocks in enumerate(profile.samples, 1) if blocks]
    for kind, (trace, blocks) in enumerate(allocating):
        yield f"a {blocks * BLOCK_BYTES:x} {trace:x}\n+ {kind:x}\n"
    yield f"# strings: {len(profile.names) + 2}\n# ips: {len(profile.names)}\n"


def memray(profile: Profile) -> Iterator[str]:
    yield "allocator,num_allocations,size,tid,thread_name,stack_trace\n"
    frames = [f"{name};shop.py;{f % 900 + 1}" for f, name in enumerate(profile.names)]
    for stack, blocks in profile.stacks():
        yield f"MALLOC,{blocks},{blocks * BLOCK_BYTES},1,main,{'|'.join([frames[f] for f in reversed(stack)])}\n"


def memray_stats(profile: Profile) -> Iterator[str]:
    places = [(f"{profile.names[s[-1]]}:shop.py:{s[-1] % 900 + 1}", blocks) for s, blocks in profile.stacks()]
    yield json.dumps(
        {
            "total_num_allocations": sum(profile.samples),
            "total_bytes_allocated": sum(profile.samples) * BLOCK_BYTES,
            "top_allocations_by_size": [{"location": at, "size": blocks * BLOCK_BYTES} for at, blocks in places],
            "top_allocations_by_count": [{"location": at, "count": blocks} for at, blocks in places],
        }
    )
