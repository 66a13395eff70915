"""The fixtures with their right values, and pprof files made to order."""

import gzip
import json

from support import FIXTURES

RESULT_FORMATS = {"criterion", "go-bench", "google-benchmark", "hyperfine", "hyperfine-csv", "jmh", "pytest-benchmark"}


def all_cases():
    for listing in sorted(FIXTURES.glob("*/expected.json")):
        for case in json.loads(listing.read_text(encoding="utf-8")):
            yield listing.parent / case["file"], case


def content_of(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def pprof(stacks, inlined=1):
    """Locations 1 and 2 each hold `inlined` frames, of f and of g. A stack is a string of those two bytes."""
    parts = [field(1, field(1, 1) + field(2, 2))]
    parts += [field(2, field(1, stack) + field(2, b"\1")) for stack in stacks]
    parts += [field(4, field(1, n) + field(4, field(1, n)) * inlined) for n in (1, 2)]
    parts += [field(5, field(1, n) + field(2, n + 2)) for n in (1, 2)]
    return b"".join(parts + [field(6, text) for text in (b"", b"samples", b"count", b"f", b"g")])
