"""Compare `bunraku reclass` with a real reclass on seeded random inventories: statuses, and output to the byte."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from random_inventory import Features, RandomInventory

HERE = Path(__file__).resolve().parent
TIMESTAMP = re.compile(r"\w{3}\s+\w{3}\s+\d+\s+\d\d:\d\d:\d\d\s+\d{4}")
CRASH = 1


class Oracle:
    def __init__(self, python: str) -> None:
        self.process = subprocess.Popen([python, "-B", HERE / "reclass_oracle.py"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)

    def run(self, directory: Path, arguments: list[str]) -> tuple[int, str]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps([str(directory), arguments]), file=self.process.stdin, flush=True)
        status, output = json.loads(self.process.stdout.readline())
        return status, output


def without_kapitans_names(output: str) -> Any:
    """Kapitan's fork has more in `_reclass_`, and does not sort the nodes that a query lists."""
    data = yaml.load(output, yaml.CSafeLoader)
    data["parameters"].pop("_reclass_", None)
    for key, value in data["parameters"].items():
        if key.startswith("ql"):
            value.sort()
    return yaml.dump(data, Dumper=yaml.CSafeDumper)


def compare(args: argparse.Namespace, oracle: Oracle, directory: Path, arguments: list[str]) -> str:
    """One word for the outcome, after printing any difference."""
    status, theirs = oracle.run(directory, arguments)
    ours = subprocess.run(
        [args.program, "reclass", *arguments], cwd=directory, capture_output=True, text=True, check=False
    )
    if status == CRASH and ours.returncode in (0, 65):
        return "crashed"
    outputs = [TIMESTAMP.sub("now", output) for output in (theirs, ours.stdout)]
    if args.kapitan and status == ours.returncode == 0:
        outputs = [without_kapitans_names(output) for output in outputs]
    if status == ours.returncode and outputs[0] == outputs[1]:
        return "same" if status == 0 else "refused"
    print(f"{directory.name}: reclass {' '.join(arguments)}: status {status}, ours {ours.returncode}")
    print(ours.stderr, end="")
    for line, other in zip(outputs[0].splitlines(), outputs[1].splitlines()):
        if line != other:
            print(f"  theirs: {line[:200]}\n  ours:   {other[:200]}")
            break
    return "different"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--python", default="/usr/bin/python3", help="an interpreter that has reclass")
    parser.add_argument("--kapitan", action="store_true", help="it has kapicorp-reclass")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="write the inventories here, and leave them")
    args = parser.parse_args()
    oracle = Oracle(args.python)
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(args.first, args.first + args.count):
            references = args.kapitan or seed % 2 == 1
            inventory = RandomInventory(seed, Features(references, args.kapitan, not args.kapitan))
            directory = (args.keep or Path(scratch)).resolve() / f"seed-{seed}"
            inventory.write(directory)
            runs = [["-n", node] for node in inventory.nodes]
            if not args.kapitan:
                runs += [["-i"], ["-i", "-o", "json"]] if not references else [["-o", "json", "-n", inventory.nodes[0]]]
            outcomes.update(compare(args, oracle, directory, arguments) for arguments in runs)
    oracle.process.communicate()
    print(dict(outcomes))
    # Agreement means little if most inventories fail, or reclass crashes on them.
    convincing = outcomes["same"] > 0.6 * outcomes.total() and outcomes["crashed"] < 0.05 * outcomes.total()
    return 0 if convincing and outcomes["different"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
