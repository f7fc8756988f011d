"""One fleet of 10,000 nodes with 50 reports each, in Debian's PuppetDB and in both of our databases."""

import importlib
import json
import os
import subprocess
import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from measuring import FACTS, perform

# These have no types, so mypy must not follow them.
fleet = importlib.import_module("scripts.query.query_fleet")
peer = importlib.import_module("scripts.query.real_puppetdb")

NODES = 10_000
ROLES = 20
RUNS = 50
RUN_INTERVAL = 1800
# Each node's runs start this much before those of the node before it.
STAGGER_MILLISECONDS = 150
LAST_RUN = int(time.time()) - 60

METRICS = {
    "resources": "total skipped failed failed_to_restart restarted changed out_of_sync scheduled corrective_change",
    "time": "plugin_sync fact_generation convert_catalog config_retrieval file package service exec user schedule "
            "filebucket transaction_evaluation catalog_application total",
    "changes": "total",
    "events": "total failure success",
}
LOGS = ["Using environment 'production'", "Retrieving pluginfacts", "Retrieving plugin", "Loading facts",
        "Caching catalog", "Applying configuration version"]

Document = dict[str, Any]


def host_name(number: int) -> str:
    return f"node{number:05}"


def node_name(number: int) -> str:
    return f"{host_name(number)}.example.com"


def environment(role: int) -> str:
    return "staging" if role >= ROLES - 2 else "production"


def run_time(run: int) -> int:
    return LAST_RUN - (RUNS - 1 - run) * RUN_INTERVAL


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def files(count: int, owner: str) -> list[Document]:
    return [fleet.resource("File", f"/etc/{owner}/{n}.conf", n + 1, ["base", "profile", "profile::base"], ensure="file",
                           owner="root", mode="0644", content=f"setting = {owner} {n}\n" * 12) for n in range(count)]


def write_lines(path: Path, documents: Iterable[Document]) -> str:
    with path.open("w") as file:
        file.writelines(json.dumps(one) + "\n" for one in documents)
    return str(path)


def facts(role: int) -> Document:
    """Those of a real machine, 12 KB of them."""
    values = json.loads(FACTS.read_text().replace("foo", "@HOST@"))
    values = {name: value for name, value in values.items() if value != {}}  # PuppetDB's `fact-names` omits these.
    values["os"]["release"]["major"] = str(10 + role % 4)
    values.update(role=f"r{role}", puppetversion="7.23.0",
                  trusted={"authenticated": "remote", "certname": "@HOST@.example.com", "hostname": "@HOST@"})
    return {"name": "@HOST@.example.com", "environment": environment(role), "values": values}


def catalog(role: int) -> Document:
    """100 resources."""
    own = files(71, "base") + files(20, f"r{role}")
    return {**fleet.catalog(node_name(role), environment(role), role, f"r{role}", own), "name": "@HOST@.example.com"}


def outcome(role: int, run: int) -> str:
    """One role has been failing for ten hours, one changes in every run, and the others do each now and then."""
    if (role == 0 and run >= RUNS - 20) or (role * 7 + run) % 33 == 0:
        return "failed"
    return "changed" if role == 1 or (role + run) % 19 == 0 else "unchanged"


def report(role: int, run: int) -> Document:
    """With as many metrics and log lines as a real agent's."""
    document = fleet.report("@HOST@.example.com", environment(role), run, outcome(role, run))
    at = iso_time(run_time(run))
    line = {**document["logs"][0], "time": at}
    document["logs"] = [{**line, "level": "info", "tags": ["info"], "message": text} for text in LOGS] + [line]
    for status in document["resource_statuses"].values():
        for part in status, *status["events"]:
            part["time"] = at
        for event in status["events"]:
            document["logs"].append({**line, "level": "err" if status["failed"] else "notice", "file": status["file"],
                                     "line": status["line"], "message": event["message"],
                                     "source": "/" + "/".join(status["containment_path"])})
    document["metrics"] = {group: {"name": group, "values": [[name, name, 4.5 if group == "time" else 1]
                                                             for name in names.split()]}
                           for group, names in METRICS.items()}
    return {**document, "time": "@TIME@", "cached_catalog_status": "not_used"}


def fleet_files(path: Path, nodes: int) -> Iterator[str]:
    """Writes the facts and catalogs, and then each run, for `store import`. Nodes of a role differ only in name."""
    def write(models: list[str], seconds: int) -> str:
        with path.open("w") as file:
            for number in range(nodes):
                start = iso_time(seconds - 5 - number * STAGGER_MILLISECONDS / 1000)
                file.write(models[number % ROLES].replace("@HOST@", host_name(number)).replace("@TIME@", start))
        os.utime(path, (seconds, seconds))
        return str(path)

    yield write([f"{json.dumps(facts(role))}\n{json.dumps(catalog(role))}\n" for role in range(ROLES)], LAST_RUN)
    for run in range(RUNS):
        yield write([json.dumps(report(role, run)) + "\n" for role in range(ROLES)], run_time(run))
    path.unlink()


def psql(statement: str, database: str = "puppetdb") -> list[str]:
    return subprocess.check_output(["psql", "-qAt", "-h", "127.0.0.1", "-p", str(peer.DATABASE_PORT), "-U", "postgres",
                                    "-c", statement, database], text=True).splitlines()


def copy_rows(table: str, link: str, changes: dict[str, str], order: str = "c.id") -> None:
    """Gives each copy the rows of its model, in each partition of the table."""
    for part in psql(f"SELECT DISTINCT tableoid::regclass FROM {table}"):
        columns = psql(f"SELECT column_name FROM information_schema.columns WHERE table_name = '{part}'")
        columns = [column for column in columns if column != "id" or "id" in changes]
        values = ", ".join(changes.get(column, f't."{column}"') for column in columns)
        psql(f"INSERT INTO {part} ({', '.join(map(json.dumps, columns))}) "
             f"SELECT {values} FROM {part} t JOIN copies c ON {link} ORDER BY {order}")


def copy_models() -> None:
    name = "'node' || lpad(({})::text, 5, '0') || '.example.com'"
    number = "substr(c.certname, 5, 5)::int"
    psql(f"INSERT INTO certnames (certname) SELECT {name.format('n')} FROM generate_series({ROLES}, {NODES - 1}) n;"
         "CREATE TABLE copies AS SELECT c.id, c.certname, m.id AS model_id, m.certname AS model, "
         f"({number} / {ROLES} * {ROLES * STAGGER_MILLISECONDS}) * interval '1 ms' AS earlier FROM certnames c "
         f"JOIN certnames m ON m.certname = {name.format(f'{number} % {ROLES}')} AND m.id <> c.id")
    renamed = {"certname": "c.certname", "hash": "substr(sha256(c.certname::bytea || t.hash), 1, 20)"}
    own_facts = "replace(t.stable::text, left(c.model, 9), left(c.certname, 9))::jsonb"
    copy_rows("factsets", "t.certname = c.model", {**renamed, "stable": own_facts})
    copy_rows("catalogs", "t.certname = c.model", renamed)
    copy_rows("catalog_resources", "t.certname_id = c.model_id", {"certname_id": "c.id"})
    copy_rows("reports", "t.certname = c.model",
              {**renamed, "id": f"t.id * {10 * NODES} + c.id", "start_time": "t.start_time - c.earlier",
               "end_time": "t.end_time - c.earlier"}, "t.id, c.id")
    copy_rows("resource_events", "t.certname_id = c.model_id",
              {"certname_id": "c.id", "report_id": f"t.report_id * {10 * NODES} + c.id",
               "event_hash": "substr(sha256(c.certname::bytea || t.event_hash), 1, 20)"}, "t.report_id, c.id")
    psql(f"UPDATE certnames n SET latest_report_id = m.latest_report_id * {10 * NODES} + n.id, "
         "latest_report_timestamp = m.latest_report_timestamp FROM copies c JOIN certnames m ON m.id = c.model_id "
         "WHERE c.id = n.id; DROP TABLE copies")


def fill_puppetdb(product: str, root: Path) -> None:
    """Its commands are slow, so one node of each role is sent, and its rows are copied for the rest."""
    (root / "puppetdb.conf").write_text(f"[main]\nserver_urls = {peer.SECURE}\n")
    for path in fleet_files(root / "models", ROLES):
        perform([product, "store", "import", path, f"--confdir={root}", f"--ssldir={root}/ssl", "--certname=localhost"])
        peer.wait_for_queue()
    copy_models()
    psql("VACUUM ANALYZE")


def postgresql_store(name: str) -> str:
    psql(f"CREATE DATABASE {name}", "postgres")
    return f"postgresql://postgres@127.0.0.1:{peer.DATABASE_PORT}/{name}"


def fill_sqlite(product: str, root: Path) -> str:
    store = f"{root}/store/fleet.db"
    for path in fleet_files(root / "fleet", NODES):
        perform([product, "store", "import", path, f"--store={store}", "--certname=localhost"])
    return store


def fill_stores(product: str, root: Path) -> dict[str, str]:
    stores = {"SQLite": fill_sqlite(product, root), "PostgreSQL": postgresql_store("fleet")}
    perform([product, "store", "migrate", *stores.values()])
    psql("VACUUM ANALYZE", "fleet")
    return stores
