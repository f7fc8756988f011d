"""The requests behind the main pages of Puppetboard 7.0.4, as it sends them, and those that select by a fact."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from large_fleet import LAST_RUN, host_name, iso_time, node_name

DAY = 86400
# A node that is failing, and whose edges PuppetDB has.
NODE = node_name(0)


@dataclass(frozen=True)
class Question:
    path: str
    query: Any = None
    paging: dict[str, Any] = field(default_factory=dict)
    command: tuple[str, ...] = ()  # Of ours, that lists the same nodes.

    def url(self, latest_report: Callable[[], str]) -> str:
        """Each store has its own hashes of reports."""
        fields = dict(self.paging)
        if self.query:
            text = self.query if isinstance(self.query, str) else json.dumps(self.query)
            fields["query"] = text.replace("@HASH@", latest_report()) if "@HASH@" in text else text
        path = self.path if self.path.startswith("/") else f"/pdb/query/v4/{self.path}".rstrip("/")
        return f"{path}?{urlencode(fields)}".rstrip("?")


def page(field_name: str, order: str, limit: int) -> dict[str, Any]:
    return {"order_by": json.dumps([{"field": field_name, "order": order}]), "limit": limit, "offset": 0,
            "include_total": "true"}


def runs_of_day(days_ago: int, *more: Any) -> Question:
    start = ((LAST_RUN - DAY // 2) // DAY - days_ago) * DAY
    return Question("reports", ["extract", [["function", "count"], "status"],
                                ["and", [">=", "producer_timestamp", iso_time(start)],
                                 ["<", "producer_timestamp", iso_time(start + DAY)], *more, PRODUCTION],
                                ["group_by", "status"]])


PRODUCTION = ["=", "environment", "production"]
COMPILED_IN_PRODUCTION = ["=", "catalog_environment", "production"]
OF_NODE = ["=", "certname", NODE]
COUNT = [["function", "count"]]
ANY_STATUS = ["or", *(["and", ["=", "status", status], ["=", "noop", False]]
                      for status in ("failed", "changed", "unchanged")),
              *(["and", ["=", "noop", True], ["=", "noop_pending", pending]] for pending in (False, True))]
INVENTORY = ["or", *(["=", "name", name] for name in ("trusted", "networking", "os", "kernelrelease", "puppetversion"))]
POPULATION = "/metrics/v2/read/puppetlabs.puppetdb.population:name="

QUESTIONS = {
    "every page: environments": Question("environments"),
    "overview: count nodes": Question("nodes", ["extract", COUNT, ["and", COMPILED_IN_PRODUCTION]]),
    "overview: count resources": Question("resources", ["extract", COUNT, PRODUCTION]),
    "overview: all resources": Question(POPULATION + "num-resources"),
    "overview: nodes": Question("nodes", ["and", COMPILED_IN_PRODUCTION]),
    "overview: event counts": Question("event-counts", ["=", "latest_report?", True], {"summarize_by": "certname"}),
    "overview: a day's runs": runs_of_day(0),
    "overview: a day with none": runs_of_day(5),
    "node": Question(f"nodes/{NODE}"),
    "node: facts": Question("facts", ["and", OF_NODE, PRODUCTION]),
    "node: reports": Question("reports", ["and", PRODUCTION, OF_NODE], page("end_time", "desc", 10)),
    "node: a day's runs": runs_of_day(0, OF_NODE),
    "reports": Question("reports", ["and", PRODUCTION, ANY_STATUS], page("end_time", "desc", 100)),
    "report": Question("reports", ["and", PRODUCTION, OF_NODE,
                                   ["or", ["=", "hash", "@HASH@"], ["=", "configuration_version", "@HASH@"]]]),
    "report: events": Question("events", ["=", "report", "@HASH@"]),
    "failures: nodes": Question("nodes", ["and", ["=", "latest_report_status", "failed"], COMPILED_IN_PRODUCTION]),
    "failures: a report": Question("reports", ["and", ["=", "hash", "@HASH@"]]),
    "facts: names": Question("fact-names"),
    "facts: all": Question("facts", ["and", PRODUCTION]),
    "fact": Question("facts/kernelrelease", ["and", PRODUCTION]),
    "fact: one value": Question("facts/role", ["and", PRODUCTION, ["=", "value", "r7"]]),
    "inventory": Question("facts", ["and", INVENTORY, PRODUCTION]),
    "catalogs": Question("nodes", ["and", COMPILED_IN_PRODUCTION, ["null?", "catalog_timestamp", False]],
                         page("certname", "asc", 100)),
    "catalog": Question(f"catalogs/{NODE}"),
    "by fact: 25% of nodes": Question("", 'inventory[certname] { facts.os.release.major = "11" }',
                                      command=("nodes", "--fact", "os.release.major=11")),
    "by fact: 5%, as AST": Question("nodes", ["=", ["fact", "role"], "r7"], command=("nodes", "--fact", "role=r7")),
    "by fact: one node": Question("", f'inventory[certname] {{ facts.networking.hostname = "{host_name(4321)}" }}',
                                  command=("nodes", "--fact", f"networking.hostname={host_name(4321)}")),
}
