"""What no implementation could avoid, beside our time: starting a program, running Ruby, and reading the files."""

import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import ENVIRONMENT, perform, print_note

TRIES = 5


def median_cpu(command: list[str]) -> float:
    return statistics.median(perform(command)[0].cpu for _ in range(TRIES))


def ruby_share(record: Callable[[list[str]], object]) -> float:
    """The part of the CPU time that is spent inside Ruby. `record` runs the perf command that it is given on a job."""
    with tempfile.TemporaryDirectory() as directory:
        record(["/usr/bin/perf", "record", "--quiet", "--event=cpu-clock", "--freq=4000", f"--output={directory}/data"])
        libraries = subprocess.check_output(["perf", "script", "--fields=ip,dso", f"--input={directory}/data"],
                                            text=True)
    return statistics.mean(bool(re.search("/libruby|/ruby/", line)) for line in libraries.splitlines())


def files_read(command: list[str]) -> list[str]:
    """The ordinary files that a command opens, but for libraries."""
    with tempfile.NamedTemporaryFile("r") as trace:
        subprocess.run(["strace", "-fzy", "--trace=openat,openat2", f"--output={trace.name}", *command],
                       env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        paths = set(re.findall(r"O_RDONLY.* = \d+<(.*)>$", trace.read(), re.MULTILINE))
    return [path for path in paths if not re.search(r"^/(proc|sys)/|\.so[.\d]*$", path) and Path(path).is_file()]


def print_floor(command: list[str], cpu: float, programs: float = 0) -> None:
    """`cpu` is the command's time in milliseconds, of which `programs` went to those that its input makes it run."""
    start = median_cpu(["/usr/bin/true"])
    files = files_read(command)
    reading = max(median_cpu(["/bin/sh", "-c", 'exec cat "$@" >/dev/null', "sh", "/dev/null", *files])
                  - median_cpu(["/bin/sh", "-c", "exec cat /dev/null"]), 0)
    repeated = ["/bin/sh", "-c", f'for _ in $(seq {TRIES}); do "$@"; done', "sh", *command]
    ruby = cpu * ruby_share(lambda perf: perform([*perf, "--", *repeated]))
    others = f", {programs:.1f} in the site's programs" if programs >= 1 else ""
    print_note("floor", f"{start + reading + ruby + programs:.1f} ms of CPU: {start:.1f} to start, {ruby:.1f} in Ruby, "
                        f"{reading:.1f} to read {len(files)} files{others}")
