"""Single commands, started cold, beside Puppet's."""

import difflib
import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import FACTS, HERE, PUPPET, debian_modules, measure, perform, print_figures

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


ROWS = {
    "apply-one": Row("apply", "one.pp", "", events),
    "compile-apache": Row("compile", "apache.pp", "*", catalog),
    "compile-webdb": Row("compile", "webdb.pp", "*", catalog),
    "apply-unchanged": Row("apply", "converge.pp", "stdlib concat inifile", converged_files),
}


def prepare(program: str, row: Row, modules: Path, home: Path) -> list[str]:
    """Give one program folders of its own below `home`, and return its command for the row."""
    for folder in ("conf", "code/environments/production", "data/facts", "modules"):
        (home / folder).mkdir(parents=True)
    for pattern in row.modules.split():
        for module in modules.glob(pattern):
            (home / "modules" / module.name).symlink_to(module)
    settings = [f"--confdir={home}/conf", f"--codedir={home}/code", f"--vardir={home}/var", "--color=false",
                f"--modulepath={home}/modules"]
    if row.verb == "apply":
        return [program, "apply", str(HERE / row.manifest), *settings]
    settings.append(f"--manifest={HERE / row.manifest}")
    if program != PUPPET:
        return [program, "compile", NODE, f"--facts={FACTS}", *settings]
    # Puppet too reads the facts from a file, and gathers none.
    (home / f"data/facts/{NODE}.json").write_text(json.dumps({"name": NODE, "values": json.loads(FACTS.read_text())}))
    return [program, "catalog", "compile", NODE, "--render-as=json", "--facts_terminus=json",
            f"--client_datadir={home}/data", f"--server_datadir={home}/data", *settings]


def run_row(name: str, product: Path, runs: int) -> None:
    row = ROWS[name]
    with tempfile.TemporaryDirectory() as scratch:
        commands = [prepare(program, row, debian_modules(), Path(scratch, str(number)))
                    for number, program in enumerate((PUPPET, str(product)))]
        results = []
        for command in commands:  # These first runs also warm the page cache.
            shutil.rmtree(CONVERGED, ignore_errors=True)
            results.append(row.result(perform(command)[1]))
        if not results[0] or results[0] != results[1]:
            difference = difflib.unified_diff(results[0], results[1], "Puppet", "bunraku", lineterm="", n=0)
            sys.exit("\n".join([f"{name}: the results differ or are empty", *list(difference)[:30]]))
        if row.result is converged_files:  # From here on, a change fails the run.
            commands = [[*command, "--detailed-exitcodes"] for command in commands]
        rounds = [[measure(command) for command in commands] for _ in range(runs)]
    print_figures(name, [pair[0] for pair in rounds], [pair[1] for pair in rounds])
