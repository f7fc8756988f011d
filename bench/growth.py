"""How time and memory grow when a job becomes ten times as large. Each size is far above the cost of starting."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from diff import FLEET, expecting_differences, make_repository
from floors import ruby_share
from measuring import FACTS, Sample, measure, perform
from rig import put

LIMIT = 12


def each(count: int, body: str) -> str:
    return f"Integer[1, {count}].each |$i| {{ {body} }}\n"


def resources(count: int, _site: Path) -> str:
    return each(count, 'notify { "n${i}": message => $i }')


def edges(count: int, _site: Path) -> str:
    # A chain, and one resource that all the others lead to and one that leads to all.
    return "notify { [n0, first, last]: }\n" + each(count // 3, """notify { "n${i}": loglevel => debug }
        Notify["n${$i - 1}"] -> Notify["n${i}"] ~> Notify[last]  Notify[first] -> Notify["n${i}"]""")


def collectors(count: int, _site: Path) -> str:
    """The collectors grow with the resources: each takes ten by a tag, and one by its title."""
    return each(count, '@notify { "n${i}": tag => "t${$i / 10}" }') + each(count // 10, """
        Notify <| tag == "t${i}" |> { message => $i }  Notify <| title == "n${i}" |>""")


def classes(count: int, site: Path) -> str:
    for n in range(1, count + 1):
        module = f"m{n // 100}"
        put(site / f"modules/{module}/manifests/c{n}.pp", f"class {module}::c{n} ($p = 1) {{ notify {{ c{n}: }} }}")
    return each(count, 'include "m${$i / 100}::c${i}"')


def hiera_keys(count: int, site: Path) -> str:
    put(site / "data/common.yaml", "".join(f"key{n}: value {n}\n" for n in range(1, count + 1)))
    return each(count, 'lookup("key${i}")')


def reduce(count: int, _site: Path) -> str:
    return f'notice(Integer[1, {count}].reduce({{}}) |$all, $i| {{ $all + {{ "k${{i}}" => $i }} }}.length)'


def copied_files(count: int, site: Path) -> str:
    for n in range(count):
        put(site / f"from/d{n // 100}/f{n}", f"{n}\n")
    return f"file {{ '{site}/made': source => '{site}/from', recurse => true, max_files => -1, loglevel => debug }}"


def fragments(count: int, site: Path) -> str:
    return f"concat {{ '{site}/made': }}\n" + each(count, f"""
        concat::fragment {{ "f${{i}}": target => '{site}/made', content => "${{i}}\\n", order => $i }}""")


def hosts(count: int, site: Path) -> str:
    return each(count, f"""
        host {{ "h${{i}}": ip => "10.0.${{$i / 250}}.${{$i % 250}}", target => '{site}/made', loglevel => debug }}""")


# What writes the job, its smaller size, and whether the catalog is applied too.
JOBS: dict[str, tuple[Callable[[int, Path], str], int, bool]] = {
    "resources": (resources, 5000, True),
    "edges": (edges, 15000, True),
    "collected resources": (collectors, 5000, False),
    "classes": (classes, 2000, False),
    "Hiera keys": (hiera_keys, 10000, False),
    "reduce into a hash": (reduce, 20000, False),
    "files copied": (copied_files, 1000, True),
    "fragments compiled": (fragments, 1000, False),
    # concat's own Ruby searches the whole catalog for each fragment's target.
    "fragments applied": (fragments, 500, True),
    "new host entries": (hosts, 500, True),
}
RUBY_JOBS = {"fragments applied", "new host entries"}
PARTS = [*(name.lower().replace(" ", "-") for name in JOBS), "two-cores"]


def cost(product: Path, name: str, count: int, runs: int) -> tuple[list[Sample], float]:
    """Each run's cost, and for a job of modules' types the part of it that is spent inside Ruby."""
    write, _, applied = JOBS[name]
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "environments/production")
        put(site / "hiera.yaml", "version: 5\n")
        put(site / "manifests/site.pp", write(count, site))
        verb = ["apply", str(site / "manifests")] if applied else ["compile", "node", f"--facts={FACTS}"]
        command = [str(product), *verb, f"--confdir={scratch}", f"--codedir={scratch}", f"--vardir={scratch}/var"]

        def afresh() -> list[str]:
            shutil.rmtree(site / "made", ignore_errors=True)
            (site / "made").unlink(missing_ok=True)
            return command

        if "Error:" in perform(command)[1]:
            sys.exit(f"{name}: a resource failed")
        samples = [measure(afresh()) for _ in range(runs)]
        return samples, ruby_share(lambda perf: perform([*perf, "--", *afresh()])) if name in RUBY_JOBS else 0


def print_growth(product: Path, name: str, runs: int) -> None:
    count = JOBS[name][1]
    (few, few_in_ruby), (many, many_in_ruby) = (cost(product, name, size, runs) for size in (count, count * 10))
    small, large = (Sample(*(statistics.median(getattr(sample, figure) for sample in samples)
                             for figure in ("wall", "cpu", "memory"))) for samples in (few, many))
    ratios = [after.cpu / before.cpu for before, after in zip(few, many)]
    time, memory = large.cpu / small.cpu, large.memory / small.memory
    verdict = "  over" if max(time, memory) > LIMIT else ""
    print(f"{name:<20}{count:>6} to {count * 10:<7}{small.cpu:>7.0f} to {large.cpu:>6.0f} ms of CPU{time:>6.1f}x "
          f"({min(ratios):>4.1f} to {max(ratios):>4.1f}){small.memory:>6.0f} to {large.memory:>4.0f} MiB{memory:>6.1f}x"
          f"{verdict}", flush=True)
    if name in RUBY_JOBS:
        before, after = small.cpu * few_in_ruby, large.cpu * many_in_ruby
        print(f"{'':<20}{'floor':<17}{before:>7.0f} to {after:>6.0f} ms in Ruby; the rest grows "
              f"{(large.cpu - after) / (small.cpu - before):.1f}x", flush=True)


def print_two_cores(product: Path, runs: int) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    with tempfile.TemporaryDirectory() as scratch:
        make_repository(Path(scratch, "control"))
        subprocess.run([FLEET / "make-facts", f"{scratch}/facts", "1000", "--like", FACTS], check=True)
        diff = [str(product), "diff", "--full", "-C", f"{scratch}/control", "--facts", f"{scratch}/facts"]
        # Two copies of one small job show what the second core itself is worth: it may be half of a shared one.
        spin = "i=0; while [ $i -lt 400000 ]; do i=$((i + 1)); done"
        for name, job in (("diff of 1,000 nodes", expecting_differences(diff)),
                          ("two shell loops", ["/bin/sh", "-c", f"({spin}) & ({spin}); wait"])):
            one, two = (["/usr/bin/taskset", "-c", ",".join(map(str, allowed)), *job] for allowed in (cores[:1], cores))
            ratios = [perform(one)[0].wall / perform(two)[0].wall for _ in range(runs)]
            print(f"{name}: {statistics.median(ratios):.2f}x as fast on two cores as on one "
                  f"({min(ratios):.2f} to {max(ratios):.2f})")


def run(product: Path, runs: int, parts: list[str]) -> None:
    print(f"Medians of {runs} runs; in brackets, the lowest and highest ratio. The goal is at most {LIMIT}x.")
    for name, part in zip(JOBS, PARTS):
        if part in parts:
            print_growth(product, name, runs)
    if "two-cores" in parts:
        print_two_cores(product, runs)
