"""A whole inventory, printed by reclass and by `bunraku reclass`; then one ten times as large."""

import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import Sample, perform, print_figures, print_heading

RECLASS = "/usr/bin/reclass"
CLASSES = 70
TIMESTAMP = re.compile(r'timestamp"?: .*')


def class_text(number: int, chance: random.Random) -> str:
    """It has no references, since Debian's reclass fails on them."""
    parents = [f"group{parent % 7}.class{parent}" for parent in chance.sample(range(number), min(number, 2))]
    return (f"classes: [{', '.join(parents)}]\n"
            f"applications: [application{number % 25}]\n"
            "parameters:\n"
            f"  owner: team{number}\n"
            f"  packages: [package{number}, library{number}]\n"
            f"  service{number % 10}:\n"
            f"    port: {8000 + number}\n"
            f"    options: {{retries: {number % 4}, option{number}: true}}\n"
            f"  setting{number}: a value of class {number}\n")


def write_inventory(directory: Path, nodes: int) -> None:
    chance = random.Random(1)
    for number in range(CLASSES):
        path = directory / f"classes/group{number % 7}/class{number}.yml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(class_text(number, chance))
    (directory / "nodes").mkdir()
    for number in range(nodes):
        classes = ", ".join(f"group{chosen % 7}.class{chosen}" for chosen in chance.sample(range(CLASSES), 3))
        (directory / f"nodes/node{number}.example.com.yml").write_text(
            f"classes: [{classes}]\nparameters:\n  address: 10.0.{number // 250}.{number % 250}\n"
            f"  service1: {{port: {number}}}\n")


def compare(product: Path, directory: Path, output: str, runs: int) -> None:
    arguments = ["--inventory", "-b", str(directory), "-o", output]
    theirs: list[Sample] = []
    ours: list[Sample] = []
    for _ in range(runs):
        their_sample, their_output = perform([RECLASS, *arguments])
        our_sample, our_output = perform([str(product), "reclass", *arguments])
        if TIMESTAMP.sub("", their_output) != TIMESTAMP.sub("", our_output):
            sys.exit(f"the two differ in their {output}")
        theirs.append(their_sample)
        ours.append(our_sample)
    print_figures(f"1,000 as {output}", theirs, ours, memory=False)


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        write_inventory(small, 1000)
        write_inventory(large, 10000)
        print_heading("reclass", runs)
        for output in ("yaml", "json"):
            compare(product, small, output, runs)
        pairs = [[perform([str(product), "reclass", "--inventory", "-b", str(base)])[0] for base in (small, large)]
                 for _ in range(runs)]
    for figure in ("wall", "cpu"):
        few, many = (statistics.median(getattr(pair[size], figure) for pair in pairs) for size in (0, 1))
        print(f"10,000 as yaml   {figure:<8}{many:>9.1f} ms, {many / few:.1f} times that of 1,000")
