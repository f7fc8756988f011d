"""The store against Debian's PuppetDB at 10,000 nodes, and what it costs to keep a large node."""

import http.client
import importlib
import json
import resource
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from measuring import ENVIRONMENT, FACTS, perform

# These have no types, so mypy must not follow them.
fleet = importlib.import_module("scripts.query.query_fleet")
peer = importlib.import_module("scripts.query.real_puppetdb")

NODES = 10_000
ROLES = 20
LARGE_NODES = 100
WARMING_REQUESTS = 30

STATUS = ("nodes[certname, catalog_environment, latest_report_status, latest_report_noop_pending, report_timestamp, "
          "facts_timestamp, catalog_timestamp] {}")
WITH_CLASS = 'resources[certname] {{ type = "Class" and title = "{}" }}'
# Each row's query, and the command of ours that asks the same.
ROWS = {
    "status page": (STATUS, ["nodes", "--status"]),
    "class of 5%": (WITH_CLASS.format("Role::R7"), ["nodes", "--class", "role::r7"]),
    "class of all": (WITH_CLASS.format("Base"), ["nodes", "--class", "base"]),
    "fact of 25%": ('inventory[certname] { facts.os.release.major = "11" }',
                    ["nodes", "--fact", "os.release.major=11"]),
}

Document = dict[str, Any]


def node_name(number: int) -> str:
    return f"node{number:05}.example.com"


def files(count: int, owner: str) -> list[Document]:
    return [fleet.resource("File", f"/etc/{owner}/{n}.conf", n + 1, ["base", "profile", "profile::base"], ensure="file",
                           owner="root", mode="0644", content=f"setting = {owner} {n}\n" * 12) for n in range(count)]


def small_node(number: int) -> list[Document]:
    """Nodes of one role differ only in name. Each has 100 resources."""
    role = number % ROLES
    model = node_name(role)
    documents = [fleet.facts(model, "production", "Debian", str(10 + role % 4), 4),
                 fleet.catalog(model, "production", role, f"r{role}", files(71, "base") + files(20, f"r{role}")),
                 fleet.report(model, "production", role, {0: "failed", 1: "changed"}.get(role, "unchanged"))]
    return [{**one, "host" if "host" in one else "name": node_name(number)} for one in documents]


def write_lines(path: Path, documents: Iterable[Document]) -> str:
    with path.open("w") as file:
        file.writelines(json.dumps(one) + "\n" for one in documents)
    return str(path)


def psql(statement: str, database: str = "puppetdb") -> list[str]:
    return subprocess.check_output(["psql", "-qAt", "-h", "127.0.0.1", "-p", str(peer.DATABASE_PORT), "-U", "postgres",
                                    "-c", statement, database], text=True).splitlines()


def copy_rows(table: str, link: str, changes: dict[str, str]) -> None:
    columns = psql("SELECT column_name FROM information_schema.columns "
                   f"WHERE table_name = '{table}' AND column_name <> 'id'")
    values = ", ".join(changes.get(column, f't."{column}"') for column in columns)
    psql(f"INSERT INTO {table} ({', '.join(map(json.dumps, columns))}) "
         f"SELECT {values} FROM {table} t JOIN copies c ON {link}")


def fill_puppetdb(product: str, root: Path) -> None:
    """Its commands are slow, so one node of each role is sent, and its rows are copied for the rest."""
    (root / "puppetdb.conf").write_text(f"[main]\nserver_urls = {peer.SECURE}\n")
    models = write_lines(root / "models", (one for number in range(ROLES) for one in small_node(number)))
    perform([product, "store", "import", models, f"--confdir={root}", f"--ssldir={root}/ssl", "--certname=localhost"])
    peer.wait_for_queue()
    name = "'node' || lpad(({})::text, 5, '0') || '.example.com'"
    psql(f"INSERT INTO certnames (certname) SELECT {name.format('n')} FROM generate_series({ROLES}, {NODES - 1}) n;"
         "CREATE TABLE copies AS SELECT c.id, c.certname, m.id AS model_id, m.certname AS model FROM certnames c "
         f"JOIN certnames m ON m.certname = {name.format(f'substr(c.certname, 5, 5)::int % {ROLES}')} AND m.id <> c.id")
    renamed = {"certname": "c.certname", "hash": "substr(sha256(c.certname::bytea), 1, 20)"}
    for table in ["factsets", "catalogs", *psql("SELECT DISTINCT tableoid::regclass FROM reports")]:
        copy_rows(table, "t.certname = c.model", renamed)
    copy_rows("catalog_resources", "t.certname_id = c.model_id", {"certname_id": "c.id"})
    psql("UPDATE certnames n SET latest_report_id = r.id, latest_report_timestamp = r.producer_timestamp "
         "FROM reports r WHERE r.certname = n.certname; DROP TABLE copies")
    psql("VACUUM ANALYZE")


def postgresql_store(name: str) -> str:
    psql(f"CREATE DATABASE {name}", "postgres")
    return f"postgresql://postgres@127.0.0.1:{peer.DATABASE_PORT}/{name}"


def fill_stores(product: str, root: Path) -> dict[str, str]:
    stores = {"SQLite": f"{root}/store/fleet.db", "PostgreSQL": postgresql_store("fleet")}
    documents = write_lines(root / "fleet", (one for number in range(NODES) for one in small_node(number)))
    perform([product, "store", "import", documents, f"--store={stores['SQLite']}"])
    Path(documents).unlink()
    perform([product, "store", "migrate", *stores.values()])
    psql("VACUUM ANALYZE", "fleet")
    return stores


def connect(port: int, ssldir: Path) -> http.client.HTTPSConnection:
    context = ssl.create_default_context(cafile=ssldir / "certs/ca.pem")
    context.load_cert_chain(ssldir / "certs/localhost.pem", ssldir / "private_keys/localhost.pem")
    return http.client.HTTPSConnection("localhost", port, context=context)


@contextmanager
def serving(product: str, store: str, directory: Path) -> Iterator[http.client.HTTPSConnection]:
    command = [product, "server", f"--store={store}", f"--confdir={directory}", f"--vardir={directory}",
               f"--ssldir={directory}/ssl", f"--cadir={directory}/ca", "--certname=localhost",
               "--query_allowlist=localhost", "--bindaddress=127.0.0.1", "--serverport=0", "--access_log=none"]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr or [] if "Listening on" in line)
            yield connect(int(said.rpartition(":")[2].split()[0].strip("/,")), directory / "ssl")
        finally:
            server.terminate()


def ask(connection: http.client.HTTPSConnection, query: str) -> bytes:
    connection.request("POST", "/pdb/query/v4", json.dumps({"query": query}).encode(),
                       {"Content-Type": "application/json"})
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        sys.exit(f"{query} was refused with {reply.status}: {body[:2000]!r}")
    return body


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
    walls = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        walls.append(time.perf_counter() - start)
    servers = sum(seconds - before.get(task, 0) for task, seconds in running_seconds().items())
    return statistics.median(walls) * 1000, (servers + commands() - commands_before) * 1000 / times


def steady_rows(body: bytes) -> list[Document]:
    rows = [{key: value for key, value in row.items() if key not in ("facts_timestamp", "catalog_timestamp")}
            for row in json.loads(body)]
    return sorted(rows, key=lambda row: str(row["certname"]))


def compare_row(name: str, product: str, theirs: http.client.HTTPSConnection,
                ours: dict[str, tuple[str, http.client.HTTPSConnection]], times: int) -> None:
    query, words = ROWS[name]
    expected = steady_rows(ask(theirs, query))
    timed(lambda: ask(theirs, query), WARMING_REQUESTS)
    peer_wall, peer_cpu = timed(lambda: ask(theirs, query), times)
    print(f"{name:<14}{'PuppetDB':<22}{peer_wall:>9.1f}{peer_cpu:>9.1f}    {len(expected)} rows")
    for database, (store, connection) in ours.items():
        command = [product, *words, f"--store={store}"]
        listed = sorted(word for word in perform(command)[1].split() if word.endswith(".example.com"))
        connection.close()  # It may have been cut off while idle.
        if steady_rows(ask(connection, query)) != expected or listed != [row["certname"] for row in expected]:
            sys.exit(f"{name}: the answers from {database} and from PuppetDB differ")
        ways = {"server": timed(lambda: ask(connection, query), times),
                "command": timed(lambda: perform(command), times)}
        for way, (wall, cpu) in ways.items():
            print(f"{'':<14}{database + ', ' + way:<22}{wall:>9.1f}{cpu:>9.1f}"
                  f"{peer_wall / wall:>9.1f}x{peer_cpu / cpu:>8.1f}x", flush=True)


def large_catalog(number: int, edition: int) -> Document:
    """2,600 resources, of which one in twenty is the node's alone. One changes with the edition."""
    own = files(2190, "base") + files(270, f"r{number % ROLES}")
    own += files(130, f"n{number}") + files(1, f"n{number}e{edition}")
    return dict(fleet.catalog(node_name(number), "production", number, f"r{number % ROLES}", own))


def print_costs(product: str, root: Path) -> None:
    facts = json.loads(FACTS.read_text())
    numbers = range(LARGE_NODES)
    steps: dict[str, Iterable[Document]] = {
        "first facts": ({"name": node_name(n), "values": facts} for n in numbers),
        "later facts": ({"name": node_name(n), "values": {**facts, "uptime_seconds": n, "memoryfree_mb": n}}
                        for n in numbers),
        "first catalog": (large_catalog(n, 0) for n in numbers),
        "same catalog": (large_catalog(n, 0) for n in numbers),
        "one changed": (large_catalog(n, 1) for n in numbers),
        "report": (fleet.report(node_name(n % LARGE_NODES), "production", n, "changed")
                   for n in range(10 * LARGE_NODES)),
    }
    sqlite = root / "large.db"
    stores: dict[str, Callable[[], int]] = {
        str(sqlite): lambda: sqlite.stat().st_size,
        postgresql_store("large"): lambda: int(psql("SELECT pg_database_size('large')", "large")[0])}
    for store in stores:
        perform([product, "store", "sweep", f"--store={store}"])
    print("\nFor each         SQLite: CPU ms, KiB   PostgreSQL: CPU ms, KiB   its server's CPU ms")
    for step, documents in steps.items():
        path = Path(write_lines(root / "large", documents))
        count = path.read_bytes().count(b"\n")
        line = f"{step:<14}"
        spent = database_seconds()
        for store, size in stores.items():
            before = size()
            sample, _ = perform([product, "store", "import", str(path), f"--store={store}"])
            line += f"{sample.cpu / count:>16.2f}{(size() - before) / count / 1024:>8.1f}"
        print(f"{line}{(database_seconds() - spent) * 1000 / count:>20.2f}", flush=True)


def database_seconds() -> float:
    """The CPU time of PostgreSQL's sessions that have ended."""
    while psql("SELECT pid FROM pg_stat_activity WHERE application_name = 'bunraku'", "postgres"):
        time.sleep(0.01)
    directory = psql("SHOW data_directory", "postgres")[0]
    pid = Path(directory, "postmaster.pid").read_text().split()[0]
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15])) / 100


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with peer.running(root) as puppetdb:
            fill_puppetdb(str(product), root)
            with ExitStack() as stack:
                ours = {database: (store, stack.enter_context(serving(str(product), store, root / database)))
                        for database, store in fill_stores(str(product), root).items()}
                print(f"{NODES} nodes; each figure is of {4 * runs} requests.")
                print(f"{'':<36}{'wall ms':>9}{'CPU ms':>9}{'ratios':>14}")
                for row in ROWS:
                    compare_row(row, str(product), connect(8081, root / "ssl"), ours, 4 * runs)
            puppetdb.kill()
            print_costs(str(product), root)
