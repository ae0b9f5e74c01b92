"""Times calls and processes. Contenders are interleaved, so that drift in the machine's speed affects all alike."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("hotel-rfm"))

# A child's peak memory starts from its parent's, so a small intermediate process starts it.
_MEASUREMENT_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    """Wall time and peak resident memory."""

    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def measure_process(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Run a command and return its cost. Raise RuntimeError if it fails."""
    command = [sys.executable, "-c", _MEASUREMENT_SCRIPT, *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True, env=environment)
    if process.returncode:
        raise RuntimeError(process.stderr)
    seconds, peak = map(float, process.stdout.split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9)


def measure_first_run(config: Path, *options: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Delete the config's output directory, and return the cost of `hotel-rfm run`."""
    shutil.rmtree(config.with_suffix(""), ignore_errors=True)
    return measure_process(COMMAND, "run", config, *options, environment=environment)


def measure_processes_interleaved(contenders: Mapping[str, Callable[[], Cost]], rounds: int = 3) -> dict[str, Cost]:
    """Return each contender's median time and highest peak memory over `rounds` rounds."""
    costs = zip(*([run() for run in contenders.values()] for _ in range(rounds)), strict=True)
    return {
        name: Cost(
            statistics.median(cost.seconds for cost in contender_costs), max(cost.gigabytes for cost in contender_costs)
        )
        for name, contender_costs in zip(contenders, costs, strict=True)
    }


def measure_calls_interleaved[Result](
    contenders: Mapping[str, Callable[[int], Result]], rounds: int
) -> dict[str, tuple[float, list[Result]]]:
    """Return each contender's median seconds and all its results. A call's argument is the round's index, as a seed."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for seed in range(rounds):
        for name, call in contenders.items():
            time.sleep(0.1)  # lets the previous contender's threads stop spinning
            started = time.perf_counter()
            results[name].append(call(seed))
            seconds[name].append(time.perf_counter() - started)
    return {name: (statistics.median(seconds[name]), results[name]) for name in contenders}


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is computed."""
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def format_ratio(ratio: float, target: float | None, is_upper_bound: bool = False) -> str:
    """Format `ratio` with its target, which is a lower bound by default, and say if the target is missed."""
    if target is None:
        return f"{ratio:.1f}×"
    is_met = ratio <= target if is_upper_bound else ratio >= target
    bound = f"≤{target:g}" if is_upper_bound else f"{target:g}"
    return f"{ratio:.{2 if is_upper_bound else 1}f}× ({'' if is_met else 'misses '}{bound})"
