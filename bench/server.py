"""`bunraku server` against a warmed puppetserver over TLS, and against Puppet's compiler kept warm in CRuby."""

import gzip
import http.client
import json
import os
import shutil
import signal
import ssl
import statistics
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from floors import ruby_share
from generated_site import write_site
from measuring import ENVIRONMENT, FACTS, HERE, perform
from rig import debian_modules, wait_for
from rig.servers import listens

NODE = "foo.example.com"
SSL = Path("/var/lib/puppet/ssl")
CONFIGURATION = Path("/etc/puppet/puppetserver")
LOG = Path("/tmp/server.log")
ENVIRONMENTS = Path("/etc/puppet/code/environments")
SITES = ("webdb", "generated")
PORT = 8140
# A server is warm when a round of catalogs is less than a twentieth cheaper than the cheapest before it.
ROUND_SECONDS = 25
LEVEL = 0.95
MOST_ROUNDS = 12
START_SECONDS = 900

# Debian's own heap and number of JRubies.
PUPPETSERVER = ["setpriv", "--reuid", "puppet", "--regid", "puppet", "--init-groups", "env",
                "HOME=/var/lib/puppetserver", "java", "-Xms1g", "-Xmx1g",
                "-Djruby.logger.class=com.puppetlabs.jruby_utils.jruby.Slf4jLogger", "-Djruby.lib=/usr/share/jruby/lib",
                "-jar", "/usr/share/puppetserver/puppetserver.jar", "--config", f"{CONFIGURATION}/conf.d",
                "--bootstrap-config", f"{CONFIGURATION}/services.d"]


@dataclass(frozen=True)
class Result:
    catalogs: int
    wall: float
    cpu: float
    jit: float
    memory: float
    catalog: dict[str, Any]


@dataclass(frozen=True)
class Served:
    first: float  # Seconds from the start to the first catalog.
    rounds: dict[str, list[Result]]
    ruby: dict[str, float]


def prepare() -> None:
    write_site(ENVIRONMENTS / "generated")
    (ENVIRONMENTS / "production").mkdir(exist_ok=True)
    environment = ENVIRONMENTS / "webdb"
    shutil.copytree(debian_modules(), environment / "modules", ignore_dangling_symlinks=True)
    (environment / "manifests").mkdir()
    shutil.copy(HERE / "webdb.pp", environment / "manifests/site.pp")
    Path("/etc/puppet/puppet.conf").write_text("[server]\nenvironment_timeout = unlimited\n")
    (CONFIGURATION / "conf.d/bench.conf").write_text(
        "product: { check-for-updates: false }\ndropsonde: { enabled: false }\n")
    subprocess.run(["sed", "-i", "/analytics/d", CONFIGURATION / "services.d/bootstrap.cfg"], check=True)
    subprocess.run(["sed", "-i", "s/0.0.0.0/127.0.0.1/", CONFIGURATION / "conf.d/webserver.conf"], check=True)
    subprocess.run(["install", "-d", "-o", "puppet", "-g", "puppet", "/run/puppetserver"], check=True)
    subprocess.run(["puppetserver", "ca", "setup"], check=True, env=ENVIRONMENT, stdout=subprocess.DEVNULL)


@contextmanager
def started(command: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    with LOG.open("w") as log, subprocess.Popen(command, env=ENVIRONMENT, stdout=log, stderr=log) as server:
        try:
            yield server
        finally:
            server.terminate()


def wait_for_port(server: "subprocess.Popen[bytes]", port: int) -> None:
    wait_for(lambda: server.poll() is not None or listens(port), "the server listens")
    if server.poll() is not None:
        sys.exit(f"the server did not start:\n{LOG.read_text()[-2000:]}")


def connect(node: str = NODE, ssldir: Path = SSL) -> http.client.HTTPSConnection:
    context = ssl.create_default_context(cafile=ssldir / "certs/ca.pem")
    context.load_cert_chain(ssldir / f"certs/{node}.pem", ssldir / f"private_keys/{node}.pem")
    context.check_hostname = False
    return http.client.HTTPSConnection("localhost", PORT, context=context, timeout=START_SECONDS)


def fetch_catalog(connection: http.client.HTTPSConnection, site: str, node: str = NODE, values: Path = FACTS) -> bytes:
    """As an agent asks for it."""
    facts = json.dumps({"name": node, "values": json.loads(values.read_text())})
    form = {"environment": site, "facts_format": "application/json", "facts": urllib.parse.quote(facts),
            "static_catalog": "true", "checksum_type": "sha256"}
    headers = {"Accept": "application/vnd.puppet.rich+json, application/json", "Accept-Encoding": "gzip",
               "Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST", f"/puppet/v3/catalog/{node}?environment={site}", urllib.parse.urlencode(form), headers)
    reply = connection.getresponse()
    body = gzip.decompress(reply.read()) if reply.getheader("Content-Encoding") == "gzip" else reply.read()
    if reply.status != 200:
        sys.exit(f"the catalog was refused with {reply.status}: {body[:2000]!r}")
    return body


def family(pid: int) -> list[Path]:
    """A process and all that descend from it, as directories of /proc."""
    directory = Path(f"/proc/{pid}")
    children = [int(child) for task in directory.glob("task/*/children") for child in task.read_text().split()]
    return [directory, *(member for child in children for member in family(child))]


def cpu_seconds(directory: Path, with_ended_children: bool) -> float:
    fields = (directory / "stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15 if with_ended_children else 13])) / os.sysconf("SC_CLK_TCK")


def cpu_used(pid: int) -> tuple[float, float]:
    """The seconds of the whole family, and those of the JVM's compiler threads among them."""
    compilers = [task for task in Path(f"/proc/{pid}/task").iterdir() if "Compiler" in (task / "comm").read_text()]
    return sum(cpu_seconds(member, True) for member in family(pid)), sum(cpu_seconds(task, False) for task in compilers)


def resident_mebibytes(pid: int) -> float:
    """Shared pages count once for each process, which is to our disadvantage."""
    pages = sum(int((member / "statm").read_text().split()[1]) for member in family(pid))
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def measure_round(pid: int, connection: http.client.HTTPSConnection, site: str, seconds: float) -> Result:
    before = cpu_used(pid)
    walls: list[float] = []
    while sum(walls) < seconds:
        asked = time.perf_counter()
        body = fetch_catalog(connection, site)
        walls.append(time.perf_counter() - asked)
    cpu, jit = ((after - earlier) / len(walls) for after, earlier in zip(cpu_used(pid), before))
    return Result(len(walls), statistics.median(walls), cpu, max(jit, 0), resident_mebibytes(pid), json.loads(body))


def warm_up(pid: int, connection: http.client.HTTPSConnection, site: str, seconds: float) -> list[Result]:
    """The rounds, up to the second in a row that was no cheaper than those before."""
    rounds = [measure_round(pid, connection, site, seconds) for _ in range(3)]
    while min(last.cpu for last in rounds[-2:]) < LEVEL * min(earlier.cpu for earlier in rounds[:-2]):
        if len(rounds) == MOST_ROUNDS:
            print(f"{site}: the times had not levelled off after {MOST_ROUNDS} rounds")
            break
        rounds.append(measure_round(pid, connection, site, seconds))
    return rounds


def server_ruby_share(pid: int, connection: http.client.HTTPSConnection, site: str) -> float:
    def record(perf: list[str]) -> None:
        with subprocess.Popen([*perf, "--pid", ",".join(member.name for member in family(pid))]) as recorder:
            measure_round(pid, connection, site, 2)
            recorder.send_signal(signal.SIGINT)
    return ruby_share(record)


def measure_server(command: list[str], seconds: float) -> Served:
    start = time.perf_counter()
    with started(command) as server:
        wait_for_port(server, PORT)
        connection = connect()
        fetch_catalog(connection, SITES[0])
        served = Served(time.perf_counter() - start, {}, {})
        for site in SITES:
            served.rounds[site] = warm_up(server.pid, connection, site, seconds)
            if command is not PUPPETSERVER:
                served.ruby[site] = server_ruby_share(server.pid, connection, site)
        return served


def measure_cruby(site: str, runs: int) -> tuple[float, dict[str, Any]]:
    output = perform(["/usr/bin/ruby", str(HERE / "warm_puppet.rb"), NODE, str(FACTS), site, str(runs)])[1]
    seconds, catalog = output.splitlines()[-2:]
    return float(seconds), json.loads(catalog)


def check_agreement(theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    left, right = ({(item["type"], item["title"]): item.get("parameters") for item in catalog["resources"]}
                   for catalog in (theirs, ours))
    if differing := sorted(key for key in left.keys() | right.keys() if left.get(key, 0) != right.get(key, 0)):
        sys.exit(f"the catalogs differ in {len(differing)} resources, such as {differing[:5]}")


def print_ratio(name: str, theirs: float, ours: float) -> None:
    print(f"  {name:<36}{theirs:>12.1f}{ours:>12.1f}{theirs / ours:>9.1f}x", flush=True)


def print_site(site: str, their_server: Served, our_server: Served, runs: int) -> None:
    cruby, cruby_catalog = measure_cruby(site, runs)
    # The peer gets its best round, and we our median one.
    theirs = min(their_server.rounds[site], key=lambda result: result.cpu)
    ours = sorted(our_server.rounds[site], key=lambda result: result.cpu)[len(our_server.rounds[site]) // 2]
    print(f"{site}, {len(ours.catalog['resources'])} resources. Milliseconds of CPU a catalog, round by round:")
    for name, served in (("puppetserver", their_server), ("bunraku", our_server)):
        curve = ", ".join(f"{result.cpu * 1000:.1f}" for result in served.rounds[site])
        print(f"  {name}: {curve} ({sum(result.catalogs for result in served.rounds[site])} catalogs)")
    print_ratio("puppetserver, wall ms", theirs.wall * 1000, ours.wall * 1000)
    print_ratio("puppetserver, CPU ms", theirs.cpu * 1000, ours.cpu * 1000)
    print_ratio("  without the JVM's compilers", (theirs.cpu - theirs.jit) * 1000, ours.cpu * 1000)
    print_ratio("puppetserver, resident MiB", theirs.memory, ours.memory)
    print_ratio("warm CRuby, CPU ms", cruby * 1000, ours.cpu * 1000)
    print(f"  floor: {our_server.ruby[site] * ours.cpu * 1000:.1f} ms in Ruby; nothing starts, and no code is read")
    for catalog in (theirs.catalog, cruby_catalog):
        check_agreement(catalog, ours.catalog)


def run(product: Path, runs: int) -> None:
    prepare()
    # Ours also keeps each node's facts and catalog in its store, which puppetserver leaves to PuppetDB.
    ours = measure_server([str(product), "server", "--bindaddress", "127.0.0.1"], ROUND_SECONDS / 10)
    theirs = measure_server(PUPPETSERVER, ROUND_SECONDS)
    print(f"{'':<38}{'peer':>12}{'bunraku':>12}{'ratio':>10}")
    print_ratio("start to first catalog, ms", theirs.first * 1000, ours.first * 1000)
    for site in SITES:
        print_site(site, theirs, ours, runs)
