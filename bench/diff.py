"""`diff` on a whole fleet, against octocatalog-diff on one of its nodes."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import ENVIRONMENT, FACTS, HERE, PUPPET, Sample, perform, print_figures, print_heading

FLEET = HERE.parent / "examples/fleet"
NODE = "web0001.example.com"


def expecting_differences(command: list[str]) -> list[str]:
    """Both programs exit with 2 when they find some."""
    return ["/bin/sh", "-c", '"$@"; test $? = 2', "sh", *command]


def make_repository(directory: Path) -> None:
    """The example, with one value changed for three nodes in four."""
    shutil.copytree(FLEET, directory)
    git = ["git", "-C", str(directory), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q", "-b", "production"], ["add", "-A"], ["commit", "-q", "-m", "Start"]):
        subprocess.run(git + arguments, check=True, env=ENVIRONMENT)
    data = directory / "data/role/web.yaml"
    data.write_text(data.read_text().replace("768", "1024"))


def tree_memory(process: int) -> int:
    """The resident KiB of a process and all its descendants."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024 + sum(tree_memory(int(child)) for child in children)


def peak_memory(command: list[str]) -> float:
    """The most MiB that all of a command's processes held at one time."""
    peak = 0
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_memory(process.pid))
            time.sleep(0.02)
    return peak / 1024


def check_agreement(theirs: str, ours: str) -> None:
    expected = {(f"{e['type']}[{e['title']}]", e["structure"][1]) for e in json.loads(theirs)["diff"]}
    # octocatalog-diff leaves out the parameters of classes.
    entries = [e for e in json.loads(ours)["resources"] if not e["resource"].startswith("Class[")]
    found = {(e["resource"], attribute["name"]) for e in entries for attribute in e["attributes"] if NODE in e["nodes"]}
    if not found or found != expected or [e["count"] for e in entries] != [750]:
        sys.exit(f"the results differ: {expected} and {found}")


def print_reach(repository: Path, diff: list[str], cache: Path, runs: int) -> None:
    """What the records save, for a change to the manifest of the smallest role."""
    subprocess.run(["git", "-C", repository, "checkout", "-q", "."], check=True, env=ENVIRONMENT)
    with open(repository / "site-modules/role/manifests/db.pp", "r+", encoding="utf-8") as manifest:
        text = manifest.read().replace("{\n", "{\n  notify { 'new': }\n", 1)
        manifest.seek(0)
        manifest.write(text)
    samples: dict[str, list[Sample]] = {"--full": [], "an empty cache": [], "a filled cache": []}
    for _ in range(runs):
        shutil.rmtree(cache, ignore_errors=True)
        documents = []
        for way, taken in samples.items():
            sample, output = perform(expecting_differences([*diff, "--json", *([way] if way == "--full" else [])]))
            taken.append(sample)
            documents.append(json.loads(output))
        compiled = [document.pop("compiled_nodes") for document in documents]
        if any(document != documents[0] for document in documents):
            sys.exit("the results differ from that of --full")
    for (way, taken), count in zip(samples.items(), compiled):
        cpu, wall = (statistics.median(getattr(one, field) for one in taken) for field in ("cpu", "wall"))
        print(f"One role's change, with {way}: {count} nodes compiled, {cpu:.0f} ms of CPU, {wall:.0f} by the clock.")


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        repository = scratch / "control"
        make_repository(repository)
        for count in (1000, 10000):
            subprocess.run([FLEET / "make-facts", scratch / str(count), str(count), "--like", FACTS], check=True)
        facts = scratch / f"1000/{NODE}.json"
        peer = ["/usr/bin/octocatalog-diff", "-n", NODE, "--basedir", str(repository), "--from", "production",
                "--fact-file", str(facts), "--puppet-binary", PUPPET, "--output-format", "json", "--quiet"]
        diff = [str(product), "diff", "--preview_cache=", "-C", str(repository), "--facts"]
        small, large = [*diff, f"{scratch}/1000"], [*diff, f"{scratch}/10000"]

        check_agreement(perform(expecting_differences(peer))[1], perform(expecting_differences([*small, "--json"]))[1])
        their_memory, our_memory = peak_memory(peer), peak_memory(small)
        theirs: list[Sample] = []
        ours: list[Sample] = []
        for _ in range(runs):
            for samples, command, memory in ((theirs, peer, their_memory), (ours, small, our_memory)):
                sample = perform(expecting_differences(command))[0]
                samples.append(Sample(sample.wall, sample.cpu, memory))
        print("octocatalog-diff compares 1 node, and bunraku 1,000.")
        print_heading("octocatalog", runs)
        print_figures("diff", theirs, ours)
        start = time.perf_counter()
        large_memory = peak_memory(large)
        print(f"10,000 nodes take {time.perf_counter() - start:.1f} s and {large_memory:.1f} MiB, "
              f"which is {large_memory / our_memory:.2f} times the memory of 1,000.")
        print_reach(repository, [*small, f"--preview_cache={scratch}/cache"], scratch / "cache", runs)
