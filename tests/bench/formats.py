"""A writer for every format that profgate reads."""

from collections.abc import Callable, Iterable
from pathlib import Path

import formats_binary
import formats_graph
import formats_jfr
import formats_json
import formats_memory
import formats_results
import formats_text
from synthetic import Profile

Writer = Callable[[Profile], Iterable[str] | Iterable[bytes]]

WRITERS: dict[str, Writer] = {
    "callgrind": formats_graph.callgrind,
    "chplvis": formats_text.chplvis,
    "chrome-trace": formats_json.chrome_trace,
    "cpuprofile": formats_json.cpuprofile,
    "criterion": formats_results.criterion,
    "csv": formats_text.csv,
    "dhat": formats_memory.dhat,
    "firefox": formats_json.firefox,
    "folded": formats_text.folded,
    "ghc": formats_text.ghc,
    "ghc-json": formats_json.ghc_json,
    "go-bench": formats_results.go_bench,
    "google-benchmark": formats_results.google_benchmark,
    "gprof": formats_graph.gprof,
    "heaptrack": formats_memory.heaptrack,
    "hyperfine": formats_results.hyperfine,
    "hyperfine-csv": formats_results.hyperfine_csv,
    "jfr": formats_jfr.jfr,
    "jmh": formats_results.jmh,
    "julia": formats_text.julia,
    "massif": formats_memory.massif,
    "memray": formats_memory.memray,
    "memray-stats": formats_memory.memray_stats,
    "perf": formats_text.perf,
    "perf-data": formats_binary.perf_data,
    "pprof": formats_binary.pprof,
    "pstats": formats_graph.pstats,
    "pytest-benchmark": formats_results.pytest_benchmark,
    "speedscope": formats_json.speedscope,
}


def save(profile: Profile, writer: Writer, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(part.encode() if isinstance(part, str) else part for part in writer(profile))
    return path
