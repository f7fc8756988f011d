"""What it costs each of our databases to keep a large node."""

import json
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from large_fleet import ROLES, Document, files, fleet, node_name, postgresql_store, psql, write_lines
from measuring import FACTS, perform

LARGE_NODES = 100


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
