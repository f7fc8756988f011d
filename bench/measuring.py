"""What the benchmarks share: running a command, and printing its cost beside a peer's."""

import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rig import TESTS

HERE = Path(__file__).resolve().parent
FACTS = TESTS / "conformance/facts/debian.json"
PUPPET = "/usr/bin/puppet"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "LC_ALL": "C.UTF-8"}
NAME_WIDTH = 24


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    memory: float
    children: float = 0  # The part of `cpu` that went to the programs which the command ran.


def process_seconds(pid: int) -> float:
    """The CPU time of a process's own threads, to the nanosecond. This is the clock of clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def perform(command: list[str]) -> tuple[Sample, str]:
    """Run a command, whose first word is a full path, and return its cost and output. It must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        redirections = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1), (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)]
        start = time.perf_counter()
        pid = os.posix_spawn(command[0], command, ENVIRONMENT, file_actions=redirections)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        wall, own = time.perf_counter() - start, process_seconds(pid)
        _, status, usage = os.wait4(pid, 0)
        cpu = usage.ru_utime + usage.ru_stime
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Sample(wall * 1000, cpu * 1000, usage.ru_maxrss / 1024, max(cpu - own, 0) * 1000), output.read()


def measure(command: list[str], reset: Callable[[], object] = lambda: None) -> Sample:
    """The same with the true peak memory, for which a small program is run twice. `reset` precedes each run."""
    reset()
    sample, _ = perform(command)
    if sample.memory > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:
        return sample
    # A child's peak memory starts at its parent's, and Python may be the larger. `time` is a small parent.
    with tempfile.NamedTemporaryFile("r") as report:
        reset()
        perform(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command])
        return replace(sample, memory=int(report.read()) / 1024)


def print_heading(peer: str, runs: int) -> None:
    print(f"Medians of {runs} runs, taken in turn; in brackets, the lowest and highest ratio.")
    print(f"{'':<{NAME_WIDTH + 8}}{peer:>12}{'bunraku':>14}{'ratio':>11}")


def print_line(name: str, figure: str, unit: str, theirs: Sequence[float], ours: Sequence[float]) -> None:
    ratios = [a / b for a, b in zip(theirs, ours)]
    digits = 2 if statistics.median(ratios) < 2 else 1
    medians = "".join(f"{statistics.median(side):>9.1f} {unit:<4}" for side in (theirs, ours))
    print(f"{name:<{NAME_WIDTH}}{figure:<8}{medians}"
          f"{statistics.median(ratios):>8.{digits}f}x  "
          f"({min(ratios):.{digits}f} to {max(ratios):.{digits}f})", flush=True)


def print_note(kind: str, text: str) -> None:
    print(f"{'':<{NAME_WIDTH}}{kind:<8}{text}", flush=True)


def print_figures(name: str, theirs: Sequence[Sample], ours: Sequence[Sample], memory: bool = True) -> None:
    """Leave out `memory` for samples from `perform`, in which it may be Python's."""
    for figure, unit in [("wall", "ms"), ("cpu", "ms"), *[("memory", "MiB")] * memory]:
        print_line(name, figure, unit, *([getattr(sample, figure) for sample in side] for side in (theirs, ours)))
        name = ""


def print_alone(name: str, ours: Sequence[Sample]) -> None:
    """For a job without a peer. The brackets hold the lowest and highest time."""
    times = [sample.cpu for sample in ours]
    print(f"{name:<{NAME_WIDTH}}{'cpu':<22}{statistics.median(times):>9.1f} ms{'':<13}"
          f"({min(times):.1f} to {max(times):.1f})", flush=True)
