"""Writes a profile as the JDK's Flight Recorder does, with only the types that samples need."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from synthetic import Profile

STACKS_IN_CHUNK = 30000
HEADER_BYTES = 68

# A field is NAME:TYPE, with * before a type from a constant pool and [] before an array's.
TYPES = {
    "boolean": "",
    "int": "",
    "long": "",
    "java.lang.String": "",
    "jdk.types.Symbol": "string:java.lang.String",
    "java.lang.Class": "name:*jdk.types.Symbol",
    "jdk.types.Method": "type:*java.lang.Class name:*jdk.types.Symbol descriptor:*jdk.types.Symbol",
    "jdk.types.StackFrame": "method:*jdk.types.Method lineNumber:int bytecodeIndex:int",
    "jdk.types.StackTrace": "truncated:boolean frames:[]jdk.types.StackFrame",
    "jdk.ExecutionSample": "startTime:long stackTrace:*jdk.types.StackTrace",
    "jdk.ActiveSetting": "startTime:long id:long name:java.lang.String value:java.lang.String",
}

Value = int | str | bytes


def encode(*values: Value) -> bytes:
    out = bytearray()
    for value in values:
        if isinstance(value, str):
            out += encode(3, len(value.encode()), value.encode())
        elif isinstance(value, bytes):
            out += value
        else:
            while value > 0x7F:
                out.append(value & 0x7F | 0x80)
                value >>= 7
            out.append(value)
    return bytes(out)


def _sized(*values: Value) -> bytes:
    body = encode(*values)
    size = len(body) + 4
    return bytes([size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14 & 0x7F | 0x80, size >> 21]) + body


class Recorder:
    def __init__(self, types: dict[str, str]) -> None:
        self.types = types
        self.ids = {name: number for number, name in enumerate(types, 2)}
        self.strings: dict[str, int] = {}

    def event(self, kind: str, *values: Value) -> bytes:
        return _sized(self.ids[kind], *values)

    def _element(self, tag: str, attributes: dict[str, str], children: Sequence[bytes] = ()) -> bytes:
        words = [tag, *(word for pair in attributes.items() for word in pair)]
        first, *rest = (self.strings.setdefault(word, len(self.strings)) for word in words)
        return encode(first, len(attributes), *rest, len(children), *children)

    def _field(self, field: str) -> bytes:
        name, kind = field.split(":")
        marks = {"constantPool": "true"} if "*" in kind else {"dimension": "1"} if "[" in kind else {}
        return self._element("field", {"name": name, "class": str(self.ids[kind.lstrip("*[]")])} | marks)

    def _class(self, name: str) -> bytes:
        attributes = {"name": name, "id": str(self.ids[name])}
        if self.types[name].startswith("startTime"):
            attributes["superType"] = "jdk.jfr.Event"
        elif name == "jdk.types.Symbol":
            attributes["simpleType"] = "true"
        return self._element("class", attributes, [self._field(field) for field in self.types[name].split()])

    def chunk(self, events: Iterable[bytes], pools: dict[str, dict[int, bytes]], state: int = 0) -> bytes:
        classes = self._element("metadata", {}, [self._class(name) for name in self.types])
        root = self._element("root", {}, [classes, self._element("region", {"locale": "en", "gmtOffset": "0"})])
        metadata = _sized(0, 0, 0, 1, len(self.strings), *self.strings, root)
        tables = [
            encode(self.ids[kind], len(pool), *(encode(key, value) for key, value in pool.items()))
            for kind, pool in pools.items()
        ]
        body, checkpoint = b"".join(events), _sized(1, 0, 0, 0, 1, len(tables), *tables)
        constants_at = HEADER_BYTES + len(body)
        metadata_at = constants_at + len(checkpoint)
        places = metadata_at + len(metadata), constants_at, metadata_at
        header = struct.pack(">4sHH7QBxH", b"FLR", 2, 1, *places, 10**18, 10**9, 0, 10**9, state, 1)
        return header + body + checkpoint + metadata


def jfr(profile: Profile) -> Iterator[bytes]:
    """Each stack is sampled once, as nearly all are in a large program."""
    recorder = Recorder(TYPES)
    frames = [encode(f + 1, 10 + f % 900, f % 200) for f in range(len(profile.names))]
    stacks = iter(profile.stacks())
    while part := [list(stack) for stack, _ in islice(stacks, STACKS_IN_CHUNK)]:
        used = {f for stack in part for f in stack}
        pools = {
            "jdk.types.Symbol": {1: encode("shop/Shop"), 2: encode("()V")}
            | {f + 3: encode(profile.names[f]) for f in used},
            "java.lang.Class": {1: encode(1)},
            "jdk.types.Method": {f + 1: encode(1, f + 3, 2) for f in used},
            "jdk.types.StackTrace": {
                key: encode(0, len(stack), b"".join([frames[f] for f in reversed(stack)]))
                for key, stack in enumerate(part, 1)
            },
        }
        period = recorder.event("jdk.ActiveSetting", 0, recorder.ids["jdk.ExecutionSample"], "period", "10 ms")
        samples = [recorder.event("jdk.ExecutionSample", key, key) for key in range(1, len(part) + 1)]
        yield recorder.chunk([period, *samples], pools)


def long_recording(profile: Profile) -> Iterable[bytes]:
    """A service meets the same stacks again in later chunks."""
    return list(jfr(profile)) * 10
