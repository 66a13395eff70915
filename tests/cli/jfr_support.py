"""Small JFR recordings with exact contents."""

import struct
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
from formats_jfr import TYPES, Recorder, encode

EVENT = "startTime:long stackTrace:*jdk.types.StackTrace "
RECORDER = Recorder(
    TYPES
    | {
        "float": "",
        "jdk.ExecutionSample": EVENT + "sampledThread:long",
        "jdk.NativeMethodSample": EVENT,
        "jdk.ObjectAllocationSample": EVENT + "weight:long",
        "jdk.ObjectAllocationInNewTLAB": EVENT + "allocationSize:long tlabSize:long",
        "jdk.ThreadPark": EVENT + "duration:long parkedClass:*java.lang.Class",
        "profiler.WallClockSample": EVENT + "samples:int",
        "jdk.ActiveRecording": "startTime:long",
        "jdk.IntFlag": "startTime:long name:java.lang.String value:int",
        "jdk.ThreadStart": "startTime:long thread:long",
        "jdk.ThreadCPULoad": "startTime:long eventThread:long user:float system:float",
    }
)
event = RECORDER.event


def setting(kind, name, value):
    return event("jdk.ActiveSetting", 0, RECORDER.ids[kind], name, value)


def sample(stack, thread=1):
    return event("jdk.ExecutionSample", 0, stack, thread)


def load(thread, seconds, share):
    return event("jdk.ThreadCPULoad", int(seconds * 1e9), thread, struct.pack(">ff", share, 0))


PERIOD = setting("jdk.ExecutionSample", "period", "10 ms")


def chunk(stacks, events, state=0):
    """Stacks are numbered from 1, and read "shop/Cart.main:3;shop/Cart.sum:9", with "...;" first if truncated. Methods
    and their classes are numbered in order of appearance."""
    methods, traces = {}, {}
    for key, stack in enumerate(stacks, 1):
        places = [frame.split(":") for frame in stack.removeprefix("...;").split(";")]
        frames = [encode(methods.setdefault(name, len(methods) + 1), int(line), 0) for name, line in places]
        traces[key] = encode(stack.startswith("..."), len(frames), *reversed(frames))
    symbols = {2 * key + i: encode(part) for name, key in methods.items() for i, part in enumerate(name.rsplit(".", 1))}
    pools = {
        "jdk.types.StackTrace": traces,
        "jdk.types.Method": {key: encode(key, 2 * key + 1, 1) for key in methods.values()},
        "java.lang.Class": {key: encode(2 * key) for key in methods.values()},
        "jdk.types.Symbol": {1: encode("()V")} | symbols,
    }
    return RECORDER.chunk(events, pools, state)


def examples():
    stacks = ["a/B.main:3;a/B$$Lambda$1/0x10.run:0", "...;java/util/concurrent/locks/Lock.park:7"]
    events = [
        *(PERIOD, sample(1), sample(2), sample(9)),
        *(setting("jdk.NativeMethodSample", "period", "20 ms"), event("jdk.NativeMethodSample", 0, 2)),
        *(event("jdk.ObjectAllocationSample", 0, 1, 500), event("jdk.ThreadPark", 0, 2, 1000, 3)),
        *(setting("jdk.ThreadCPULoad", "period", "everyChunk"), event("jdk.IntFlag", 0, "ActiveProcessorCount", 2)),
        load(1, 1, 0.5),
    ]
    return [chunk(stacks, events), chunk(stacks, events) + chunk(stacks[:1], [sample(1)])]
