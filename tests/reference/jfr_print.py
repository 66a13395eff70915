"""Prints the cases of an expected.json for JFR recordings, from what the JDK's `jfr print` shows of them.

JFR=/path/to/jfr python3 tests/reference/jfr_print.py FILE...
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EVENTS = "ExecutionSample,NativeMethodSample,ObjectAllocation*,JavaMonitorEnter,ThreadPark"
LOCKS = r"java/util/concurrent/(locks/|Semaphore)(?!.*ConditionObject)"


def leaf_of(values: dict[str, Any]) -> str:
    frames = (values["stackTrace"] or {}).get("frames")
    if not frames:
        return "[unknown]"
    method = frames[0]["method"]
    if method["descriptor"].endswith(")L;"):
        return str(method["name"])
    return re.sub(r"[/+.]\d.*", "", method["type"]["name"]).replace("/", ".") + "." + str(method["name"])


def seconds(duration: str) -> float:
    units = {"H": 3600, "M": 60, "S": 1}
    return sum(float(count) * units[unit] for count, unit in re.findall(r"([\d.]+)([HMS])", duration))


def costs(kind: str, values: dict[str, Any]) -> dict[str, float]:
    if kind in ("jdk.ExecutionSample", "jdk.NativeMethodSample"):
        return {"samples" if kind == "jdk.ExecutionSample" else "native_samples": 1}
    if kind.startswith("jdk.ObjectAllocation"):
        return {"alloc_bytes": values.get("weight") or values.get("tlabSize") or values.get("allocationSize") or 0}
    if kind == "jdk.ThreadPark" and not re.match(LOCKS, (values["parkedClass"] or {}).get("name", "")):
        return {}
    return {"contentions": 1, "delay": seconds(values["duration"])}


def cases(path: str) -> Iterator[dict[str, object]]:
    command = [os.environ.get("JFR", "jfr"), "print", "--json", "--stack-depth", "1", "--events", EVENTS, path]
    metrics: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
    for event in json.loads(subprocess.check_output(command))["recording"]["events"]:
        for metric, cost in costs(event["type"], event["values"]).items():
            metrics[metric][leaf_of(event["values"])] += cost
    for metric, own in sorted(metrics.items()):
        case = {"file": f"{Path(path).name}.gz", "about": "Shop.java; values from jfr print", "format": "jfr"}
        most = dict(sorted(own.items(), key=lambda item: -item[1])[:3])
        yield {**case, "metric": metric, "total": sum(own.values()), "self": most, "tolerance": 1e-6}


print("[\n" + ",\n".join(f"  {json.dumps(case)}" for path in sys.argv[1:] for case in cases(path)) + "\n]")
