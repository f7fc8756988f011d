"""Deploy 30 git modules with g10k and with bunraku: from nothing, and again with nothing changed."""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from measuring import ENVIRONMENT, Sample, perform, print_figures, print_heading

MODULES = 30
FILES = 60
DIRECTORIES = ("manifests", "templates", "lib/puppet/functions", "spec/classes")
REVISIONS = 5


def git(directory: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
    subprocess.run(["git", "-C", directory, *identity, *arguments], env=ENVIRONMENT, check=True, capture_output=True)


def make_module(directory: Path, chance: random.Random) -> None:
    """A repository with a few tagged revisions, of files of about 3 kB."""
    directory.mkdir(parents=True)
    git(directory, "init", "--initial-branch=main")
    for revision in range(REVISIONS):
        for number in chance.sample(range(FILES), 10) if revision else range(FILES):
            path = directory / DIRECTORIES[number % len(DIRECTORIES)] / f"f{number}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"$value_{chance.randrange(500)} = '{chance.random()}'\n" for _ in range(90)))
        git(directory, "add", ".")
        git(directory, "commit", f"--message=Revision {revision}")
        git(directory, "tag", f"v{revision}")
    git(directory, "gc")


def files_in(directory: Path) -> dict[Path, bytes]:
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {path: (directory / path).read_bytes() for path in paths if not path.parts[1].startswith(".")}


def compare(top: Path, product: Path, runs: int, pin: str) -> None:
    text = "".join(f"mod 'm{n}',\n  :git => 'file://{top}/git/m{n}',\n  {pin}\n" for n in range(MODULES))
    theirs, ours = top / "g10k", top / "bunraku"
    commands = {
        theirs: ["/usr/bin/g10k", "-quiet", "-puppetfile", f"-puppetfilelocation={theirs}/Puppetfile",
                 f"-moduledir={theirs}/modules", f"-cachedir={theirs}/cache"],
        ours: [str(product), "deploy", f"--puppetfile={ours}/Puppetfile", f"--cachedir={ours}/cache"],
    }
    cold: dict[Path, list[Sample]] = {theirs: [], ours: []}
    unchanged: dict[Path, list[Sample]] = {theirs: [], ours: []}
    for _ in range(runs):
        for directory, command in commands.items():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            (directory / "Puppetfile").write_text(text)
            cold[directory].append(perform(command)[0])
            unchanged[directory].append(perform(command)[0])
    deployed = files_in(ours / "modules")
    if len(deployed) != MODULES * FILES or deployed != files_in(theirs / "modules"):
        raise SystemExit("the two trees differ")
    kind = pin.split()[0].lstrip(":")
    print_figures(f"cold, {kind}", cold[theirs], cold[ours], memory=False)
    print_figures(f"again, {kind}", unchanged[theirs], unchanged[ours], memory=False)


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        chance = random.Random(1)
        for number in range(MODULES):
            make_module(top / f"git/m{number}", chance)
        print_heading("g10k", runs)
        for pin in (":tag => 'v3'", ":branch => 'main'"):
            compare(top, product, runs, pin)
