"""Run modules' specs under Debian's rspec-puppet and Puppet, and with `bunraku rspec`. The verdicts must be equal."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import HERE, Sample, perform, print_figures, print_heading
from rig import debian_modules

FUNCTION_SPECS = HERE / "stdlib_spec.rb"
# Each part has a module of Debian's, and RSpec's arguments.
PARTS = {
    "small": ("chrony", ["spec/classes"]),
    "classes": ("systemd", ["spec/classes"]),
    "defines": ("systemd", ["spec/defines"]),
    "functions": ("stdlib", ["spec/functions"]),
    "one-example": ("chrony", ["spec/classes/init_spec.rb[1:1:1:1]"]),
}
# We would run further examples, for the systems that Debian's facterdb lacks.
SYSTEMS = {"classes": "debian"}


def prepare(name: str, top: Path) -> Path:
    """A copy of the module, with those of Debian's that it needs as its fixtures."""
    root = top / name
    shutil.copytree(debian_modules() / name, root, ignore=shutil.ignore_patterns("modules"))
    fixtures = root / "spec/fixtures/modules"
    fixtures.mkdir(parents=True)
    for other in (name, "stdlib", "inifile"):
        if not (fixtures / other).exists():
            (fixtures / other).symlink_to(root if other == name else debian_modules() / other)
    if name == "stdlib":
        (root / "spec/functions").mkdir()
        shutil.copy(FUNCTION_SPECS, root / "spec/functions")
    return root


def verdicts_of(command: list[str], arguments: list[str]) -> tuple[Sample, list[tuple[str, str]]]:
    # An example that fails on both sides still counts.
    sample, _ = perform([*command, "--failure-exit-code=0", "--format=json", "--out=result.json", *arguments])
    examples = json.loads(Path("result.json").read_text())["examples"]
    return sample, [(example["id"], example["status"]) for example in examples]


def compare(part: str, product: Path, runs: int) -> None:
    name, arguments = PARTS[part]
    start = ["/usr/bin/env", f"SPEC_FACTS_OS={SYSTEMS[part]}"] if part in SYSTEMS else []
    theirs, ours = [], []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(prepare(name, Path(scratch)))
        for _ in range(runs):
            sample, expected = verdicts_of([*start, "/usr/bin/rspec"], arguments)
            theirs.append(sample)
            # As in CI, nothing is cached.
            shutil.rmtree(perform([str(product), "config", "print", "ruby_cache"])[1].strip(), ignore_errors=True)
            sample, verdicts = verdicts_of([*start, str(product), "rspec", "--compat=7"], arguments)
            ours.append(sample)
            if verdicts != expected or "passed" not in dict(verdicts).values():
                sys.exit(f"{part}: none passes, or verdicts differ: {sorted(set(verdicts) ^ set(expected))[:10]}")
        os.chdir(HERE)
    print_figures(f"{part}, {len(verdicts)}", theirs, ours, memory=False)


def run(product: Path, runs: int, parts: list[str]) -> None:
    print_heading("rspec-puppet", runs)
    for part in parts:
        compare(part, product, runs)
