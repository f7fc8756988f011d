"""A server with a varied fleet in its store, for PuppetDB's real clients."""

import json
from datetime import datetime, timedelta, timezone
from typing import NamedTuple
from unittest import mock

from rig import run
from scripts.query import query_fleet
from scripts.server.fixtures import ServerTest

READER = "client.example.com"
GONE = "gone.example.com"
ERROR = "'/bin/kill -HUP 1' returned 1 instead of one of [0]"


class Node(NamedTuple):
    environment: str
    family: str
    role: str
    outcomes: list[str]  # Of its runs, the latest last.

    @property
    def state(self):
        return self.outcomes[-1] if self.outcomes else "unreported"


FLEET = {
    "web1.example.com": Node("production", "Debian", "web", ["failed", "changed"]),
    "web2.example.com": Node("production", "Debian", "web", ["changed", "unchanged"]),
    "db1.example.com": Node("production", "RedHat", "db", ["unchanged", "failed"]),
    "new1.example.com": Node("production", "Suse", "db", []),
    "web3.example.com": Node("staging", "RedHat", "web", ["noop"]),
    "db2.example.com": Node("staging", "Debian", "db", ["changed", "changed", "failed"]),
}


def nodes_in(environment):
    return {name: node for name, node in FLEET.items() if environment in ("*", node.environment)}


def catalog_of(name):
    node = FLEET.get(name, FLEET["web1.example.com"])
    own = query_fleet.web(name, 80) if node.role == "web" else query_fleet.database(5432)
    return query_fleet.catalog(name, node.environment, 1, node.role, own)


def documents():
    runs = 0
    for name, node in {**FLEET, GONE: Node("production", "Debian", "web", [])}.items():
        # The padding makes an answer with every fact large enough to be streamed.
        yield query_fleet.facts(name, node.environment, node.family, "12", 4, role=node.role, padding="x " * 40_000)
        yield catalog_of(name)
        for outcome in node.outcomes:
            runs += 1
            report = query_fleet.report(name, node.environment, runs, outcome)
            if outcome == "failed":
                report["logs"].insert(0, report["logs"][0] | {"level": "err", "message": ERROR})
            yield report


class FleetTest(ServerTest):
    """`reader` has a certificate that may query. Every run was within the last 20 hours."""

    @classmethod
    def setUpClass(cls):
        site = cls.site = cls.unstarted_site(query_allowlist=READER, query_http_port=0)
        cls.addClassCleanup(site.close)
        with mock.patch.object(query_fleet, "START", datetime.now(timezone.utc) - timedelta(hours=20)):
            lines = "".join(json.dumps(document) + "\n" for document in documents())
        run(site.command("store", "import", "/dev/stdin"), input=lines)
        site.run("node", "deactivate", GONE)
        cls.reader = site.start().enrol(READER)
        cls.authority = site.path("ssl/certs/ca.pem")
