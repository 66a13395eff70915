"""Writes a profile in the binary formats that hold stacks."""

import gzip
import struct
from collections.abc import Iterator
from functools import cache, lru_cache

from synthetic import Profile


@cache
def _varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def _numbers(*values: int) -> bytes:
    """Protobuf fields 1, 2 and so on."""
    return b"".join(_varint(field << 3) + _varint(value) for field, value in enumerate(values, 1))


def _nested(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | 2) + _varint(len(content)) + content


@lru_cache(maxsize=1)
def _pprof_tables(names: tuple[str, ...]) -> bytes:
    """The same for every run of a program."""
    location, function, string, period_type, period = 4, 5, 6, 11, 12
    strings = ["", "samples", "count", "cpu", "nanoseconds", "shop.go"]
    parts = []
    for number, name in enumerate(names, 1):
        parts.append(_nested(location, _numbers(number, 0, 64 * number) + _nested(4, _numbers(number, 1))))
        parts.append(_nested(function, _numbers(number, len(strings), len(strings), 5)))
        strings.append(name)
    parts += [_nested(string, text.encode()) for text in strings]
    return b"".join([*parts, _nested(period_type, _numbers(3, 4)), _varint(period << 3), _varint(10**7)])


def pprof(profile: Profile) -> Iterator[bytes]:
    sample_type, sample = 1, 2
    ids = [_varint(f + 1) for f in range(len(profile.names))]
    parts = [_nested(sample_type, _numbers(1, 2)), _nested(sample_type, _numbers(3, 4))]
    for stack, samples in profile.stacks():
        values = _varint(samples) + _varint(samples * 10**7)
        parts.append(_nested(sample, _nested(1, b"".join([ids[f] for f in reversed(stack)])) + _nested(2, values)))
    yield gzip.compress(b"".join([*parts, _pprof_tables(tuple(profile.names))]), compresslevel=1, mtime=0)


def _record(kind: int, content: bytes) -> bytes:
    in_user_space = 2
    return struct.pack("=IHH", kind, in_user_space, 8 + len(content)) + content


def perf_data(profile: Profile) -> Iterator[bytes]:
    """As `perf record -g -o -` writes it. The libraries do not exist, so a frame is known only by its library."""
    mmap, comm, sample, attribute = 1, 3, 9, 64
    software, cpu_clock, attribute_bytes = 1, 0, 64
    ip_tid_time_callchain_period = 0x127
    user_context, pid, libraries = 2**64 - 512, 4100, 500
    yield b"PERFILE2" + struct.pack("=Q", 16)
    event = struct.pack("=IIQQQ32x", software, attribute_bytes, cpu_clock, 10**6, ip_tid_time_callchain_period)
    yield _record(attribute, event + struct.pack("=Q", 1))
    yield _record(comm, struct.pack("=II8s", pid, pid, b"shop"))
    for library in range(libraries):
        path = f"/srv/app/lib/libshop{library}.so".encode()
        yield _record(mmap, struct.pack("=IIQQQ32s", pid, pid, (library + 1) << 20, 1 << 20, 0, path))
    for i, (stack, samples) in enumerate(profile.stacks(), 1):
        chain = [user_context, *(((f % libraries + 1) << 20) + 64 for f in reversed(stack))]
        head = struct.pack("=QIIQQQ", chain[1], pid, pid, i * 10**6, samples * 10**6, len(chain))
        yield _record(sample, head + struct.pack(f"={len(chain)}Q", *chain))
