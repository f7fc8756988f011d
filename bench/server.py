"""`bunraku server` against a warmed puppetserver: catalogs of webdb.pp over TLS, from the same CA and code."""

import gzip
import http.client
import json
import os
import shutil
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

from measuring import ENVIRONMENT, FACTS, HERE, debian_modules

NODE = "foo.example.com"
SSL = Path("/var/lib/puppet/ssl")
CONFIGURATION = Path("/etc/puppet/puppetserver")
LOG = Path("/tmp/server.log")
WARMING_CATALOGS = 60
WARMING_SECONDS = 420
START_SECONDS = 900

# Debian's own heap and number of JRubies.
PUPPETSERVER = ["setpriv", "--reuid", "puppet", "--regid", "puppet", "--init-groups", "env",
                "HOME=/var/lib/puppetserver", "java", "-Xms1g", "-Xmx1g",
                "-Djruby.logger.class=com.puppetlabs.jruby_utils.jruby.Slf4jLogger", "-Djruby.lib=/usr/share/jruby/lib",
                "-jar", "/usr/share/puppetserver/puppetserver.jar", "--config", f"{CONFIGURATION}/conf.d",
                "--bootstrap-config", f"{CONFIGURATION}/services.d"]


@dataclass(frozen=True)
class Result:
    first: float
    warmed_by: int
    wall: float
    cpu: float
    jit: float
    memory: float
    catalog: dict[str, Any]


def prepare() -> None:
    environment = Path("/etc/puppet/code/environments/production")
    shutil.copytree(debian_modules(), environment / "modules", ignore_dangling_symlinks=True)
    (environment / "manifests").mkdir()
    shutil.copy(HERE / "webdb.pp", environment / "manifests/site.pp")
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


def connect(server: "subprocess.Popen[bytes]") -> http.client.HTTPSConnection:
    context = ssl.create_default_context(cafile=SSL / "certs/ca.pem")
    context.load_cert_chain(SSL / f"certs/{NODE}.pem", SSL / f"private_keys/{NODE}.pem")
    connection = http.client.HTTPSConnection("localhost", 8140, context=context, timeout=START_SECONDS)
    context.check_hostname = False
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            connection.connect()
            return connection
        except ConnectionError:
            time.sleep(0.02)
    sys.exit(f"the server did not start:\n{LOG.read_text()[-2000:]}")


def fetch_catalog(connection: http.client.HTTPSConnection) -> bytes:
    """As an agent asks for it."""
    facts = json.dumps({"name": NODE, "values": json.loads(FACTS.read_text())})
    form = {"environment": "production", "facts_format": "application/json", "facts": urllib.parse.quote(facts),
            "static_catalog": "true", "checksum_type": "sha256"}
    headers = {"Accept": "application/vnd.puppet.rich+json, application/json", "Accept-Encoding": "gzip",
               "Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST", f"/puppet/v3/catalog/{NODE}?environment=production", urllib.parse.urlencode(form),
                       headers)
    reply = connection.getresponse()
    body = gzip.decompress(reply.read()) if reply.getheader("Content-Encoding") == "gzip" else reply.read()
    if reply.status != 200:
        sys.exit(f"the catalog was refused with {reply.status}: {body[:2000]!r}")
    return body


def family(pid: int) -> list[Path]:
    """A process and all that descend from it, as folders of /proc."""
    folder = Path(f"/proc/{pid}")
    children = [int(child) for task in folder.glob("task/*/children") for child in task.read_text().split()]
    return [folder, *(member for child in children for member in family(child))]


def cpu_seconds(folder: Path, with_ended_children: bool) -> float:
    fields = (folder / "stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15 if with_ended_children else 13])) / os.sysconf("SC_CLK_TCK")


def cpu_used(pid: int) -> tuple[float, float]:
    """The seconds of the whole family, and those of the JVM's compiler threads among them."""
    compilers = [task for task in Path(f"/proc/{pid}/task").iterdir() if "Compiler" in (task / "comm").read_text()]
    return sum(cpu_seconds(member, True) for member in family(pid)), sum(cpu_seconds(task, False) for task in compilers)


def resident_mebibytes(pid: int) -> float:
    """Shared pages count once for each process, which is to our disadvantage."""
    pages = sum(int((member / "statm").read_text().split()[1]) for member in family(pid))
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def measure_server(command: list[str], catalogs: int) -> Result:
    start = time.perf_counter()
    with started(command) as server:
        connection = connect(server)
        fetch_catalog(connection)
        first = time.perf_counter() - start
        warmed_by = 1
        while warmed_by < WARMING_CATALOGS and time.perf_counter() < start + first + WARMING_SECONDS:
            fetch_catalog(connection)
            warmed_by += 1
        before = cpu_used(server.pid)
        walls = []
        for _ in range(catalogs):
            asked = time.perf_counter()
            body = fetch_catalog(connection)
            walls.append(time.perf_counter() - asked)
        cpu, jit = ((after - earlier) / catalogs for after, earlier in zip(cpu_used(server.pid), before))
        return Result(first, warmed_by, statistics.median(walls), cpu, max(jit, 0), resident_mebibytes(server.pid),
                      json.loads(body))


def measure_puppetserver(runs: int) -> Result:
    Path("/etc/puppet/puppet.conf").write_text("[server]\nenvironment_timeout = unlimited\n")
    return measure_server(PUPPETSERVER, 2 * runs)


def measure_product(product: Path, runs: int) -> Result:
    """With its defaults: it looks for edits before each compile, and keeps facts and catalogs in its store."""
    Path("/etc/puppet/puppet.conf").write_text("")
    return measure_server([str(product), "server", "--bindaddress", "127.0.0.1"], 40 * runs)


def check_agreement(theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    left, right = ({(item["type"], item["title"]): item.get("parameters") for item in catalog["resources"]}
                   for catalog in (theirs, ours))
    if differing := sorted(key for key in left.keys() | right.keys() if left.get(key, 0) != right.get(key, 0)):
        sys.exit(f"the catalogs differ in {len(differing)} resources, such as {differing[:5]}")


def print_results(theirs: Result, ours: Result) -> None:
    print(f"{len(ours.catalog['resources'])} resources; warmed by {theirs.warmed_by} and {ours.warmed_by} catalogs.")
    print(f"{'':<36}{'puppetserver':>14}{'bunraku':>12}{'ratio':>10}")
    for name, left, right in (("start to first catalog, ms", theirs.first * 1000, ours.first * 1000),
                              ("wall time of a catalog, ms", theirs.wall * 1000, ours.wall * 1000),
                              ("CPU time of a catalog, ms", theirs.cpu * 1000, ours.cpu * 1000),
                              ("  without the JVM's compilers", (theirs.cpu - theirs.jit) * 1000, ours.cpu * 1000),
                              ("resident memory, MiB", theirs.memory, ours.memory)):
        print(f"{name:<36}{left:>14.1f}{right:>12.1f}{left / right:>9.1f}x")


def run(product: Path, runs: int) -> None:
    prepare()
    ours = measure_product(product, runs)
    theirs = measure_puppetserver(runs)
    print_results(theirs, ours)
    check_agreement(theirs.catalog, ours.catalog)
