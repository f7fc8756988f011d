"""An `apply` of node.pp that changes nothing, beside Puppet's, under the real systemd.

The clock counts here, since the CPU time that systemd spends on its answers is neither program's.
"""

import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from commands import Row, events, prepare
from measuring import PUPPET, measure, perform, print_figures, print_heading, print_note

UNITS = " ".join(f"app{n}.service" for n in range(1, 41))
# The manifest's own programs, and one question about the packages and two about the services.
OWN_PROGRAMS = ["/usr/bin/dpkg-query -W", *(f"/usr/bin/test -e /srv/node/made{n}" for n in range(1, 21))]
QUESTIONS = ["dpkg-query -W", f"systemctl is-active {UNITS}", f"systemctl list-unit-files {UNITS}"]
DRIFT = ("systemctl stop app7; systemctl disable app23; chmod 600 /srv/node/conf5; rm /srv/node/made3; "
         "usermod -s /bin/sh member9")


def shell(lines: list[str]) -> list[str]:
    return ["/bin/sh", "-ec", "\n".join(lines)]


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = (prepare(program, Row("apply", "node.pp", "", events), Path(), Path(scratch, str(number)))
                        for number, program in enumerate((PUPPET, str(product))))
        perform(ours)
        repairs = [events(perform(shell([DRIFT, shlex.join(command)]))[1]) for command in (theirs, ours)]
        if not repairs[0] or repairs[0] != repairs[1]:
            sys.exit(f"node-unchanged: the two programs mend the same drift differently: {repairs}")
        theirs, ours = ([*command, "--detailed-exitcodes"] for command in (theirs, ours))
        left, right = zip(*((measure(theirs), measure(ours)) for _ in range(runs)))
        print_heading("Puppet", runs)
        print_figures("node-unchanged", list(left), list(right))
        own, asking = (statistics.median(perform(shell(lines))[0].wall for _ in range(runs))
                       for lines in (OWN_PROGRAMS, QUESTIONS))
        print_note("floor", f"{own + asking:.1f} ms by the clock: {own:.1f} for the manifest's own programs, "
                            f"{asking:.1f} to ask dpkg and systemd")
