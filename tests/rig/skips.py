"""Every skip is printed. Under BUNRAKU_NO_SKIPS, which CI sets, it also fails, unless allowed-skips.txt names it."""

import os
from fnmatch import fnmatchcase

from rig import TESTS

# The exit status by which a command tells tests/run, and tests/run tells CTest, that the whole test was skipped.
SKIPPED = 77
ALLOWED = TESTS / "allowed-skips.txt"


def is_listed(name: str) -> bool:
    entries = [line.partition(" # ") for line in ALLOWED.read_text().splitlines() if not line.startswith("#")]
    return any(fnmatchcase(name, pattern.strip()) for pattern, _, reason in entries if reason.strip())


def report_skip(name: str, reason: str) -> bool:
    """Returns whether the skip is allowed. `./dev test` repeats these lines at its end."""
    allowed = not os.environ.get("BUNRAKU_NO_SKIPS") or is_listed(name)
    print(f"skipped {name}: {reason}", flush=True)
    if not allowed:
        print(f"FAILED: tests/{ALLOWED.name} does not name {name}", flush=True)
    return allowed
