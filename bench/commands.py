"""Single commands, started cold, beside Puppet's."""

import difflib
import hashlib
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from floors import print_floor
from generated_site import write_site
from measuring import FACTS, HERE, PUPPET, measure, perform, print_figures
from rig import debian_modules

NODE = "foo.example.com"
CONVERGED = Path("/srv/converge")


@dataclass(frozen=True)
class Row:
    verb: str
    manifest: str
    modules: str  # Their names, or a pattern.
    result: Callable[[str], list[str]]  # From standard output: what must be the same for both programs.


def events(output: str) -> list[str]:
    return [line for line in output.splitlines() if line.startswith("Notice: /Stage[")]


def catalog(output: str) -> list[str]:
    parsed = json.loads(output[output.index("{"):])
    lines = []
    for resource in parsed["resources"]:
        name = f"{resource['type']}[{resource['title']}]"
        lines.append(f"{name} tags {sorted(resource['tags'])}")
        lines += [f"{name} {key} {value!r}" for key, value in sorted(resource.get("parameters", {}).items())]
    return lines + sorted(f"{edge['source']} -> {edge['target']}" for edge in parsed["edges"])


def converged_files(_output: str) -> list[str]:
    return [f"{path} {path.stat().st_mode:o} {hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ''}"
            for path in sorted(CONVERGED.rglob("*"))]


def verdict(output: str) -> list[str]:
    """A file that either program refused would have failed its run."""
    return ["all are valid", *(line for line in output.splitlines() if "Warning" not in line)]


ROWS = {
    "apply-one": Row("apply", "one.pp", "", events),
    "compile-apache": Row("compile", "apache.pp", "*", catalog),
    "compile-webdb": Row("compile", "webdb.pp", "*", catalog),
    "apply-unchanged": Row("apply", "converge.pp", "stdlib concat inifile", converged_files),
    "validate": Row("parser", "", "", verdict),
    "lookup": Row("lookup", "", "", str.splitlines),
}


def prepare(program: str, row: Row, modules: Path, home: Path) -> list[str]:
    """Give one program directories of its own below `home`, and return its command for the row."""
    for directory in ("conf", "code/environments/production", "data/facts", "modules"):
        (home / directory).mkdir(parents=True)
    for pattern in row.modules.split():
        for module in modules.glob(pattern):
            (home / "modules" / module.name).symlink_to(module)
    settings = [f"--confdir={home}/conf", f"--codedir={home}/code", f"--vardir={home}/var", "--color=false",
                f"--modulepath={home}/modules"]
    if row.verb == "parser":
        manifests = sorted(str(path) for directory in ("manifests", "functions", "types")
                           for path in modules.glob(f"*/{directory}/**/*.pp"))
        return [program, "parser", "validate", *settings, *manifests]
    if row.verb == "lookup":
        write_site(home / "code/environments/production")
        return [program, "lookup", "app7::peers", f"--node={NODE}", f"--facts={FACTS}", *settings]
    if row.verb == "apply":
        return [program, "apply", str(HERE / row.manifest), *settings]
    settings.append(f"--manifest={HERE / row.manifest}")
    if program != PUPPET:
        return [program, "compile", NODE, f"--facts={FACTS}", *settings]
    # Puppet too reads the facts from a file, and gathers none.
    (home / f"data/facts/{NODE}.json").write_text(json.dumps({"name": NODE, "values": json.loads(FACTS.read_text())}))
    return [program, "catalog", "compile", NODE, "--render-as=json", "--facts_terminus=json",
            f"--client_datadir={home}/data", f"--server_datadir={home}/data", *settings]


def compare(name: str, theirs: list[str], ours: list[str], result: Callable[[str], list[str]], runs: int) -> None:
    """Check that two commands give the same result, and then time them in turn."""
    results = []
    for command in (theirs, ours):  # These first runs also warm the page cache.
        shutil.rmtree(CONVERGED, ignore_errors=True)
        results.append(result(perform(command)[1]))
    if not results[0] or results[0] != results[1]:
        difference = difflib.unified_diff(results[0], results[1], "Puppet", "bunraku", lineterm="", n=0)
        sys.exit("\n".join([f"{name}: the results differ or are empty", *list(difference)[:30]]))
    if result is converged_files:  # From here on, a change fails the run.
        theirs, ours = ([*command, "--detailed-exitcodes"] for command in (theirs, ours))
    left, right = zip(*((measure(theirs), measure(ours)) for _ in range(runs)))
    print_figures(name, list(left), list(right))
    print_floor(ours, statistics.median(sample.cpu for sample in right))


def run_row(name: str, product: Path, runs: int, against: Path | None = None) -> None:
    row = ROWS[name]
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = (prepare(program, row, debian_modules(), Path(scratch, str(number)))
                        for number, program in enumerate((str(against or PUPPET), str(product))))
        compare(name, theirs, ours, row.result, runs)
