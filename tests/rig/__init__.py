"""What every script test shares: the program, running commands, waiting, files and clocks. See ../README.md."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

TESTS = Path(__file__).resolve().parent.parent
PROJECT = TESTS.parent
# tests/run sets the first two variables.
PROGRAM = os.environ.get("BUNRAKU", str(PROJECT / "build/bin/bunraku"))
SANITIZED = "BUNRAKU_SANITIZER_SOCKET" in os.environ or Path("/dev/sanitizer").exists()
SEED = int(os.environ.get("SEED", "1"))
# Seconds after which a test gives up. No passing test waits for it, so it is long enough for a busy machine.
TIMEOUT = 600
FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)

Result = TypeVar("Result")


def in_throwaway() -> bool:
    return socket.gethostname() == "foo" and "overlay / " in Path("/proc/mounts").read_text()


def require_throwaway() -> None:
    """For code that changes the machine, or counts on having its network to itself."""
    if not in_throwaway():
        sys.exit("this runs only inside tests/throwaway")


def wait_for(condition: Callable[[], Result], what: str, interval: float = 0.02) -> Result:
    """Polls until the condition is true, and returns its value."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting: {what}")
        time.sleep(interval)
    return result


def run(command: Iterable[object], status: int | None = 0, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Captures both outputs, and checks the exit status unless `status` is None. `options` are subprocess.run's."""
    words = [str(word) for word in command]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(words, encoding="utf-8", **options)
    if status not in (None, done.returncode):
        raise AssertionError(f"{words} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr or ''}")
    return done


def output_of(command: Iterable[object], status: int | None = 0, **options: Any) -> str:
    """As `run`, but returns standard output and standard error, interleaved."""
    return run(command, status, stderr=subprocess.STDOUT, errors="replace", **options).stdout


def children(pid: int) -> list[int]:
    try:
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []


def bare_environment(**variables: object) -> dict[str, str]:
    """These variables, and of the inherited ones only PATH and those that `tests/run` sets."""
    kept = {name: value for name, value in os.environ.items()
            if name in ("PATH", "BUNRAKU_INSTALLED_PUPPET", "BUNRAKU_SANITIZER_SOCKET") or name.endswith("SAN_OPTIONS")}
    return kept | {name: str(value) for name, value in variables.items()}


def fake_clock(**variables: object) -> dict[str, str]:
    """The variables under which a program sees another time of day. `variables` are libfaketime's."""
    common = {"LD_PRELOAD": FAKETIME, "FAKETIME_DONT_FAKE_MONOTONIC": 1, "NO_FAKE_STAT": 1,
              "ASAN_OPTIONS": "verify_asan_link_order=0"}
    return {name: str(value) for name, value in (common | variables).items()}


def strace(*options: object) -> list[str]:
    """The words before a command that is to be traced. The leak checker is a tracer too, so it is turned off."""
    return ["strace", "-E", "ASAN_OPTIONS=detect_leaks=0", *map(str, options)]


def scratch_directory() -> Path:
    """A new directory that other users can enter. tests/run removes it, with the rest of the test's TMPDIR."""
    directory = Path(tempfile.mkdtemp()).resolve()
    directory.chmod(0o755)
    return directory


def write(path: Path, content: str | bytes, mode: int = 0o644) -> Path:
    """Writes a file in place, making its directories."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path


def put(path: Path, content: str | bytes, mode: int = 0o644) -> Path:
    """As `write`, but a running program sees the old file or the new one, never a part."""
    return write(path.with_name(".staged"), content, mode).rename(path)


def debian_modules(name: str = "debian") -> Path:
    """The directory of Debian's Puppet modules. The first call fetches them, which a throwaway machine cannot."""
    return Path(run([TESTS / "conformance/conform", "modules", name], stderr=None, timeout=None).stdout.strip())
