"""What the benchmarks share: running a command, and printing its cost beside a peer's."""

import os
import resource
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from rig import TESTS

HERE = Path(__file__).resolve().parent
FACTS = TESTS / "conformance/facts/debian.json"
PUPPET = "/usr/bin/puppet"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "LC_ALL": "C.UTF-8"}


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    memory: float


def perform(command: list[str]) -> tuple[Sample, str]:
    """Run a command, whose first word is a full path, and return its cost and output. It must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        redirections = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1), (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, ENVIRONMENT, file_actions=redirections), 0)
        wall = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Sample(wall * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024), output.read()


def measure(command: list[str]) -> Sample:
    """The same with the true peak memory, for which a small program is run twice."""
    sample, _ = perform(command)
    if sample.memory > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:
        return sample
    # A child's peak memory starts at its parent's, and Python may be the larger. `time` is a small parent.
    with tempfile.NamedTemporaryFile("r") as report:
        perform(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command])
        return Sample(sample.wall, sample.cpu, int(report.read()) / 1024)


def print_heading(peer: str, runs: int) -> None:
    print(f"Medians of {runs} runs, taken in turn; in brackets, the lowest and highest ratio.")
    print(f"{'':<25}{peer:>12}{'bunraku':>14}{'ratio':>11}")


def print_figures(name: str, theirs: list[Sample], ours: list[Sample], memory: bool = True) -> None:
    """Leave out `memory` for samples from `perform`, in which it may be Python's."""
    for figure, unit in [("wall", "ms"), ("cpu", "ms"), *[("memory", "MiB")] * memory]:
        left, right = ([getattr(sample, figure) for sample in samples] for samples in (theirs, ours))
        ratios = [a / b for a, b in zip(left, right)]
        medians = "".join(f"{statistics.median(side):>9.1f} {unit:<4}" for side in (left, right))
        print(f"{name:<17}{figure:<8}{medians}"
              f"{statistics.median(ratios):>8.1f}x  ({min(ratios):.1f} to {max(ratios):.1f})", flush=True)
        name = ""
