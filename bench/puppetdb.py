"""The store and the console against Debian's PuppetDB and Puppetboard, at 10,000 nodes with 50 reports each."""

import http.client
import json
import resource
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from console_pages import compare_pages
from large_fleet import NODES, RUNS, fill_puppetdb, fill_stores, peer
from measuring import ENVIRONMENT, perform
from puppetboard_queries import NODE, QUESTIONS, Question
from store_costs import print_costs

PARTS = ["queries", "console", "costs"]
# A request is warmed up, and then timed, this often or for this long.
WARMING_REQUESTS = 30
MOST_SECONDS = 3
# These are digests, depend on when a store was filled, or are answered only by us.
UNLIKE_FIELDS = {"hash", "report", "resource", "latest_report_hash", "href", "facts_timestamp", "catalog_timestamp",
                 "receive_time", "report_receive_time", "corrective_change", "latest_report_corrective_change"}


@dataclass
class Service:
    """A PuppetDB, or a server of ours."""
    pid: int
    connection: http.client.HTTPSConnection
    store: str = ""

    def get(self, url: str) -> tuple[bytes, str | None]:
        self.connection.request("GET", url)
        reply = self.connection.getresponse()
        body = reply.read()
        if reply.status != 200:
            sys.exit(f"{url} was refused with {reply.status}: {body[:2000]!r}")
        return body, reply.getheader("X-Records")

    def url(self, question: Question) -> str:
        self.connection.close()  # It may have been cut off while idle.
        return question.url(lambda: str(json.loads(self.get(f"/pdb/query/v4/nodes/{NODE}")[0])["latest_report_hash"]))


def connect(port: int, ssldir: Path) -> http.client.HTTPSConnection:
    context = ssl.create_default_context(cafile=ssldir / "certs/ca.pem")
    context.load_cert_chain(ssldir / "certs/localhost.pem", ssldir / "private_keys/localhost.pem")
    return http.client.HTTPSConnection("localhost", port, context=context)


@contextmanager
def serving(product: str, store: str, directory: Path) -> Iterator[Service]:
    command = [product, "server", f"--store={store}", f"--confdir={directory}", f"--vardir={directory}",
               f"--ssldir={directory}/ssl", f"--cadir={directory}/ca", "--certname=localhost",
               "--query_allowlist=localhost", "--bindaddress=127.0.0.1", "--serverport=0", "--access_log=none"]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr or [] if "Listening on" in line)
            port = int(said.rpartition(":")[2].split()[0].strip("/,"))
            yield Service(server.pid, connect(port, directory / "ssl"), store)
        finally:
            server.terminate()


def running_seconds() -> dict[Path, float]:
    """The CPU time of every thread on this throwaway machine, but ours."""
    found = {}
    for task in Path("/proc").glob("[0-9]*/task/*"):
        with suppress(OSError):
            if task.parent.parent != Path("/proc/self").resolve():
                found[task] = int((task / "schedstat").read_text().split()[0]) / 1e9
    return found


def timed(action: Callable[[], object], times: int) -> tuple[float, float]:
    """The median wall time and the mean CPU time, in ms, of the commands and of every server."""
    def commands() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, commands_before = running_seconds(), commands()
    walls: list[float] = []
    while len(walls) < times and sum(walls) < MOST_SECONDS:
        start = time.perf_counter()
        action()
        walls.append(time.perf_counter() - start)
    servers = sum(seconds - before.get(task, 0) for task, seconds in running_seconds().items())
    return statistics.median(walls) * 1000, (servers + commands() - commands_before) * 1000 / len(walls)


def peak_memory(pid: int) -> float:
    """In MiB, summed over a process and its descendants, so that what they share counts several times."""
    status = Path(f"/proc/{pid}/status").read_text()
    children = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024 + sum(peak_memory(int(one)) for one in children.split())


def steady(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(json.dumps(steady(item), sort_keys=True) for item in value)
    if not isinstance(value, dict):
        return value.replace("+00:00", ".000Z") if isinstance(value, str) else value
    if "request" in value:  # A metric.
        return value["value"]["Value"]
    unlike = UNLIKE_FIELDS | ({"producer_timestamp"} if "edges" in value else set())
    return {key: steady(item) for key, item in value.items() if key not in unlike}


def answer(service: Service, url: str) -> tuple[int, str | None, Any]:
    """The number of rows, the total, and the rows. Of a very long answer, only those about one node in a hundred."""
    body, total = service.get(url)
    rows = json.loads(body)
    if len(rows) > 10 * NODES:
        return len(rows), total, steady([row for row in rows if row["certname"].endswith("00.example.com")])
    return len(rows) if isinstance(rows, list) else 1, total, steady(rows)


def request_times(service: Service, url: str, times: int) -> tuple[float, float]:
    service.connection.close()
    timed(lambda: service.get(url), WARMING_REQUESTS)
    return timed(lambda: service.get(url), times)


def compare_row(name: str, product: str, theirs: Service, ours: dict[str, Service], times: int) -> dict[str, float]:
    """Gives how many times faster each of our servers is."""
    question = QUESTIONS[name]
    url = theirs.url(question)
    expected = answer(theirs, url)
    peer_wall, peer_cpu = request_times(theirs, url, times)
    print(f"{name:<27}{'PuppetDB':<22}{peer_wall:>9.1f}{peer_cpu:>9.1f}    {expected[0]} rows")
    ratios = {}
    for database, service in ours.items():
        url = service.url(question)
        if answer(service, url) != expected:
            sys.exit(f"{name}: the answers from {database} and from PuppetDB differ")
        ways = {"server": request_times(service, url, times)}
        if question.command:
            command = [product, *question.command, f"--store={service.store}"]
            if perform(command)[1].split() != sorted(json.loads(row)["certname"] for row in expected[2]):
                sys.exit(f"{name}: the command on {database} lists other nodes than PuppetDB")
            ways["command"] = timed(lambda: perform(command), times)
        for way, (wall, cpu) in ways.items():
            print(f"{'':<27}{database + ', ' + way:<22}{wall:>9.1f}{cpu:>9.1f}"
                  f"{peer_wall / wall:>9.1f}x{peer_cpu / cpu:>8.1f}x", flush=True)
        ratios[database] = peer_wall / ways["server"][0]
    return ratios


def compare_queries(product: str, theirs: Service, ours: dict[str, Service], times: int) -> None:
    print(f"{NODES} nodes with {RUNS} reports each; a figure is of {times} requests, or of {MOST_SECONDS} seconds.")
    print(f"{'':<49}{'wall ms':>9}{'CPU ms':>9}{'ratios':>14}")
    rows = [compare_row(name, product, theirs, ours, times) for name in QUESTIONS]
    peer_memory = peak_memory(theirs.pid)
    print(f"\nPuppetDB's peak memory, without PostgreSQL's: {peer_memory:.0f} MiB")
    for database, service in ours.items():
        ratios, memory = [row[database] for row in rows], peak_memory(service.pid)
        print(f"{database}: geometric mean {statistics.geometric_mean(ratios):.1f}x, lowest {min(ratios):.1f}x; "
              f"peak memory {memory:.0f} MiB, {peer_memory / memory:.1f}x less")


def run(product: Path, runs: int, parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with peer.running(root) as puppetdb:
            if parts != ["costs"]:
                fill_puppetdb(str(product), root)
                stores = fill_stores(str(product), root)
            if "queries" in parts:
                with ExitStack() as stack:
                    ours = {database: stack.enter_context(serving(str(product), store, root / database))
                            for database, store in stores.items()}
                    compare_queries(str(product), Service(puppetdb.pid, connect(8081, root / "ssl")), ours, 4 * runs)
            if "console" in parts:
                compare_pages(str(product), stores, root, runs)
            puppetdb.kill()
            if "costs" in parts:
                print_costs(str(product), root)
