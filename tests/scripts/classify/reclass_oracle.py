"""Run reclass many times for the price of one start. It needs an interpreter that can import reclass.

Each line of input is a JSON pair of a directory and arguments; each line of output, the status and what it printed.
"""

import collections
import collections.abc
import contextlib
import io
import json
import os
import sys
from typing import Any

# Debian's reclass still looks for this in its old place, and would fail on every reference.
setattr(collections, "Iterable", collections.abc.Iterable)
CLI: Any = __import__("reclass.cli").cli


def run_reclass(directory: str, arguments: list[str]) -> tuple[int, str]:
    os.chdir(directory)
    # The places are fixed on import, and the name is not the same in every fork.
    CLI.find_and_read_configfile.__defaults__ = ("reclass-config.yml", [directory])
    sys.argv = ["reclass", *arguments]
    output = io.StringIO()
    status = 0
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        try:
            CLI.main()
        except SystemExit as leaving:
            status = int(leaving.code or 0)
        except Exception as crash:
            return 1, repr(crash)
    return status, output.getvalue()


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(run_reclass(*json.loads(line))), flush=True)
