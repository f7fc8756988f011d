"""Nodes of a whole site, beside Puppet: compiled cold, and then by our server and by Puppet's compiler kept warm.

The site is the one that `--site` names, or one of `PARTS`.
"""

import json
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from floors import print_floor, ruby_share
from generated_ruby_site import write_ruby_site
from generated_site import write_site
from measuring import (FACTS, HERE, PUPPET, Sample, measure, perform, print_figures, print_heading, print_line,
                       print_note, process_seconds)
from rig import debian_modules, put
from server import NODE, PORT, connect, family, fetch_catalog, resident_mebibytes, started, wait_for_port

ENVIRONMENT_NAME = "production"
DEFAULT_NODES = 3
WARMING_CATALOGS = 10
CATALOGS_IN_A_ROUND = 5

# A catalog, as each resource's parameters and tags, and each edge.
Entries = dict[str, object]


@dataclass(frozen=True)
class Node:
    name: str
    facts: Path  # Their values alone, as JSON.
    home: Path
    settings: list[str]  # The same for both programs, since a catalog may show them.


def facts_files(directory: Path, names: list[str]) -> list[Path]:
    files = sorted(path for path in directory.iterdir() if path.suffix in (".json", ".yaml", ".yml"))
    chosen = [next((path for path in files if path.name.startswith(f"{name}.")), None) for name in names]
    missing = [name for name, path in zip(names, chosen) if not path]
    if missing or not files:
        sys.exit(f"{directory} has no facts for {', '.join(missing) or 'any node'}")
    return [path for path in chosen if path] or files[:DEFAULT_NODES]


def site_settings(site: Path, home: Path) -> list[str]:
    code, conf = site, site / "conf"
    if not (site / "environments" / ENVIRONMENT_NAME).is_dir():
        code, conf = home / "code", home / "conf"
        (code / "environments").mkdir(parents=True)
        (code / "environments" / ENVIRONMENT_NAME).symlink_to(site)
    return [f"--confdir={conf}", f"--codedir={code}", f"--vardir={home}/var", f"--ssldir={home}/ssl",
            f"--cadir={home}/ca", f"--logdir={home}/log", "--color=false"]


def read_node(product: Path, file: Path, home: Path, settings: list[str]) -> Node:
    """The product reads the file, which may be in any of Puppet's formats, and both programs get the same JSON."""
    apart = [f"--{setting}={home}/reading" for setting in ("confdir", "codedir", "vardir")]
    [name] = json.loads(perform([str(product), "facts", "import", str(file), "--json", *apart])[1])
    shown = perform([str(product), "compile", name, "--execute=notify { facts: message => $facts }", *apart])[1]
    values = entries(shown)["Notify[facts] message"]
    put(home / f"data/facts/{name}.json", json.dumps({"name": name, "values": values}))
    return Node(name, put(home / f"values/{name}.json", json.dumps(values)), home, settings)


def entries(output: str) -> Entries:
    """The catalog is the last JSON object that starts a line, since Puppet logs to the same stream."""
    catalog = json.JSONDecoder().raw_decode(output, output.rfind('\n{"') + 1)[0]
    found: Entries = {f"{edge['source']} -> {edge['target']}": True for edge in catalog["edges"]}
    for resource in catalog["resources"]:
        name = f"{resource['type']}[{resource['title']}]"
        found[f"{name} is tagged"] = sorted(resource["tags"])
        found |= {f"{name} {key}": value for key, value in resource.get("parameters", {}).items()}
    return found


def differences(left: Entries, right: Entries) -> set[str]:
    return {key for key in left.keys() | right.keys() if json.dumps(left.get(key)) != json.dumps(right.get(key))}


def check_equal(node: Node, theirs: Entries, ours: Entries, again: Callable[[], Entries]) -> None:
    """`again` has Puppet compile once more: a value from the clock, say, differs between its own catalogs too."""
    if not (differing := differences(theirs, ours)):
        return
    if wrong := sorted(differing - differences(theirs, again())):
        shown = (f"{key}\n  Puppet:  {theirs.get(key)!r:.300}\n  bunraku: {ours.get(key)!r:.300}" for key in wrong[:5])
        sys.exit("\n".join([f"{node.name}: the catalogs differ in {len(wrong)} places", *shown]))
    print_note("equal", f"but for {len(differing)} values that change in each of Puppet's own catalogs")


def print_cold(name: str, theirs: list[Sample], ours: list[Sample]) -> None:
    print_figures(name, theirs, ours)
    if statistics.median(sample.children for sample in ours) >= 1:
        own = ([sample.cpu - sample.children for sample in side] for side in (theirs, ours))
        print_line("  less its programs", "cpu", "ms", *own)


def compare_cold(product: Path, node: Node, runs: int) -> None:
    # Puppet too reads the facts from a file, and gathers none.
    theirs = [PUPPET, "catalog", "compile", node.name, "--render-as=json", "--facts_terminus=json",
              f"--client_datadir={node.home}/data", f"--server_datadir={node.home}/data", *node.settings]
    # Puppet's command turns rich data, such as a Binary, into strings.
    ours = [str(product), "compile", node.name, f"--facts={node.facts}", "--no-rich_data", *node.settings]
    found = entries(perform(ours)[1])
    print(f"{node.name}: {sum(key.endswith('] is tagged') for key in found)} resources")
    puppet, empty, filled = [], [], []
    for number in range(runs):
        sample, output = perform(theirs)
        if number == 0:
            check_equal(node, entries(output), found, lambda: entries(perform(theirs)[1]))
        puppet.append(sample)
        empty.append(measure(ours, reset=lambda: shutil.rmtree(node.home / "var/ruby_cache", ignore_errors=True)))
        filled.append(measure(ours))
    check_equal(node, entries(output), entries(perform(ours)[1]), lambda: entries(perform(theirs)[1]))
    print_cold("cold, cache empty", puppet, empty)
    print_cold("cold, cache filled", puppet, filled)
    print_floor(ours, statistics.median(one.cpu for one in filled), statistics.median(one.children for one in filled))


def catalog_cost(pid: int, fetch: Callable[[], object]) -> float:
    """Milliseconds in the server's own processes. The site's programs have ended by the time of the answer."""
    def clocks() -> dict[str, float]:
        seconds = {}
        for member in family(pid):
            with suppress(OSError):
                seconds[member.name] = process_seconds(int(member.name))
        return seconds

    before = clocks()
    fetch()
    return sum(seconds - before.get(member, 0) for member, seconds in clocks().items()) * 1000


def share_in_ruby(pid: int, fetch: Callable[[], object]) -> float:
    def record(perf: list[str]) -> None:
        members = ",".join(member.name for member in family(pid))
        with subprocess.Popen([*perf, "--no-inherit", "--pid", members]) as recorder:
            spent = 0.0
            while spent < 1000:
                spent += catalog_cost(pid, fetch)
            recorder.send_signal(signal.SIGINT)
    return ruby_share(record)


def warm_puppet(node: Node, runs: int) -> tuple[float, Entries]:
    output = perform(["/usr/bin/ruby", str(HERE / "warm_puppet.rb"), node.name, str(node.facts), ENVIRONMENT_NAME,
                      str(runs), *node.settings])[1]
    return float(output.splitlines()[-2]) * 1000, entries(output)


def compare_warm(product: Path, node: Node, runs: int) -> None:
    shutil.rmtree(node.home / "var", ignore_errors=True)
    perform([str(product), "ca", "generate", f"--certname={node.name}", *node.settings])
    with started([str(product), "server", "--bindaddress=127.0.0.1", f"--serverport={PORT}", "--certname=localhost",
                  "--environment_timeout=unlimited", *node.settings]) as server:
        wait_for_port(server, PORT)
        connection = connect(node.name, node.home / "ssl")

        def fetch() -> bytes:
            return fetch_catalog(connection, ENVIRONMENT_NAME, node.name, node.facts)

        for _ in range(WARMING_CATALOGS):
            fetch()
        ours = [statistics.mean(catalog_cost(server.pid, fetch) for _ in range(CATALOGS_IN_A_ROUND))
                for _ in range(runs)]
        memory, found, in_ruby = resident_mebibytes(server.pid), fetch().decode(), share_in_ruby(server.pid, fetch)
    theirs, expected = warm_puppet(node, runs)
    check_equal(node, expected, entries(found), lambda: warm_puppet(node, 1)[1])
    print_line("warm, less its programs", "cpu", "ms", [theirs] * runs, ours)
    print_note("floor", f"{in_ruby * statistics.median(ours):.1f} ms in Ruby; the server holds {memory:.0f} MiB")


def compare_site(product: Path, runs: int, site: Path, facts: list[Path], settings: list[str]) -> None:
    print_heading("Puppet", runs)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        home.chmod(0o755)
        flags = [*site_settings(site, home), *(f"--{setting}" for setting in settings)]
        perform([str(product), "ca", "setup", "--certname=localhost", *flags])
        for file in facts:
            node = read_node(product, file, home, flags)
            compare_cold(product, node, runs)
            compare_warm(product, node, runs)


def write_webdb(environment: Path) -> None:
    shutil.copytree(debian_modules(), environment / "modules", ignore_dangling_symlinks=True)
    put(environment / "manifests/site.pp", (HERE / "webdb.pp").read_text())


PARTS = {"ruby": write_ruby_site, "no-ruby": write_site, "webdb": write_webdb}


def run(product: Path, runs: int, parts: list[str]) -> None:
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch).chmod(0o755)
            PARTS[part](Path(scratch, "site"))
            print(f"-- {part}")
            facts = put(Path(scratch, f"{NODE}.json"), FACTS.read_text())
            compare_site(product, runs, Path(scratch, "site"), [facts], [])
