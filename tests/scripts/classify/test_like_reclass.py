"""Compare `bunraku reclass` with a real reclass on seeded random inventories: statuses, and output to the byte."""
# needs: reclass

import json
import os
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from rig import PROGRAM, SEED, run, scratch_directory
from scripts.classify.random_inventory import Features, RandomInventory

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


def compare(oracle: Oracle, kapitan: bool, directory: Path, arguments: list[str]) -> str:
    """One word for the outcome, after printing any difference."""
    status, theirs = oracle.run(directory, arguments)
    ours = run([PROGRAM, "reclass", *arguments], None, cwd=directory)
    if status == CRASH and ours.returncode in (0, 65):
        return "crashed"
    outputs = [TIMESTAMP.sub("now", output) for output in (theirs, ours.stdout)]
    if kapitan and status == ours.returncode == 0:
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


class LikeReclass(unittest.TestCase):
    """With KEEP=DIRECTORY, the inventories are written there and left."""

    count = 120
    kapitan = False

    def interpreter(self) -> str:
        """A Python that has reclass."""
        return "/usr/bin/python3"

    def test_random_inventories(self) -> None:
        oracle, kapitan = Oracle(self.interpreter()), self.kapitan
        self.addCleanup(oracle.process.communicate)
        scratch = Path(os.environ.get("KEEP") or scratch_directory()).resolve()
        outcomes: Counter[str] = Counter()
        for seed in range((SEED - 1) * self.count, SEED * self.count):
            references = kapitan or seed % 2 == 1
            inventory = RandomInventory(seed, Features(references, kapitan, not kapitan))
            directory = scratch / f"seed-{seed}"
            inventory.write(directory)
            runs = [["-n", node] for node in inventory.nodes]
            if not kapitan:
                runs += [["-i"], ["-i", "-o", "json"]] if not references else [["-o", "json", "-n", inventory.nodes[0]]]
            outcomes.update(compare(oracle, kapitan, directory, arguments) for arguments in runs)
        print(dict(outcomes))
        self.assertEqual(outcomes["different"], 0)
        # Agreement means little if most inventories fail, or reclass crashes on them.
        self.assertGreater(outcomes["same"], 0.6 * outcomes.total())
        self.assertLess(outcomes["crashed"], 0.05 * outcomes.total())
