"""PuppetDB's commands, and questions about what they leave. `record_commands` puts both to the real PuppetDB."""

import gzip
import io
import json
import tarfile
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

RECORDED = Path(__file__).resolve().parent / "commands.jsonl"
Data = dict[str, Any]
Command = tuple[str, int, Data]


def at(minute: int) -> str:
    return f"2024-03-01T10:{minute:02}:07.250Z"


def uuid(number: int) -> str:
    return f"00000000-0000-4000-8000-{number:012}"


def without(data: Data, *keys: str) -> Data:
    return {key: value for key, value in data.items() if key not in keys}


def facts(node: str, minute: int, packages: Any = None, **values: Any) -> Data:
    trusted = {"certname": node, "authenticated": "remote", "extensions": {"pp_role": "web"}}
    return {"certname": node, "environment": "production", "producer": "compiler1", "producer_timestamp": at(minute),
            "values": {"os": {"family": "Debian"}, "trusted": trusted, **values},
            **({"package_inventory": packages} if packages else {})}


def resource(kind: str, title: str, exported: bool = False, **parameters: Any) -> Data:
    return {"type": kind, "title": title, "exported": exported, "tags": [kind.lower()], "file": "/site.pp", "line": 3,
            "parameters": parameters}


def edge(source: Data, relationship: str, target: Data) -> Data:
    ends = [{"type": end["type"], "title": end["title"]} for end in (source, target)]
    return {"source": ends[0], "target": ends[1], "relationship": relationship}


def catalog(node: str, minute: int, content: str = "hello") -> Data:
    web = without(resource("Class", "Web"), "file", "line")
    conf = resource("File", "conf", path="/etc/conf", alias=["/etc/conf"], content=content, notify="Service[web]")
    service = resource("Service", "web", limits={"files": 1024, "ratio": 0.5}, enable=True)
    # No parameter says "before", so the edges must be taken as they are sent.
    edges = [edge(web, "contains", conf), edge(conf, "notifies", service), edge(web, "before", service)]
    return {"certname": node, "environment": "production", "version": str(minute), "transaction_uuid": uuid(minute),
            "catalog_uuid": uuid(100 + minute), "code_id": "abc", "job_id": "7", "producer": "compiler2",
            "producer_timestamp": at(minute), "edges": edges,
            "resources": [web, conf, service, resource("Notify", f"from {node}", True, message="Grüße")]}


def report(node: str, minute: int, status: str = "changed") -> Data:
    place = {"timestamp": at(minute), "file": "/site.pp", "line": 3, "corrective_change": None, "skipped": False,
             "containment_path": ["Stage[main]", "Web", "File[conf]"], "resource_type": "File", "events": []}
    event = {"status": "failure" if status == "failed" else "success", "timestamp": at(minute), "property": "mode",
             "name": "mode_changed", "old_value": "0600", "new_value": "0644", "message": "changed",
             "corrective_change": None}
    return {"certname": node, "environment": "production", "puppet_version": "7.23.0", "report_format": 12,
            "configuration_version": str(minute), "start_time": f"2024-03-01T11:{minute:02}:00.000+01:00",
            "end_time": f"2024-03-01T10:{minute:02}:05.000Z", "producer_timestamp": at(minute), "producer": "compiler1",
            "transaction_uuid": uuid(minute), "catalog_uuid": uuid(100 + minute), "code_id": None, "job_id": None,
            "status": status, "noop": False, "noop_pending": False, "corrective_change": None,
            "cached_catalog_status": "not_used", "metrics": [{"category": "time", "name": "total", "value": 5.5}],
            "logs": [{"file": None, "line": None, "level": "notice", "message": "Applied", "source": "Puppet",
                      "tags": ["notice"], "time": at(minute)}],
            "resources": [{**place, "resource_title": "conf", "events": [event]},
                          {**place, "resource_title": "in order"},
                          {**place, "resource_title": "passed over", "skipped": True}]}


def older_report(node: str, minute: int, version: int) -> Data:
    made = without(report(node, minute), "producer", "noop_pending", "corrective_change", "job_id")
    made["resources"] = [{**without(one, "corrective_change"),
                          "events": [without(event, "corrective_change", "name") for event in one["events"]]}
                         for one in made["resources"]]
    if version < 7:
        made = without(made, "catalog_uuid", "cached_catalog_status", "code_id")
    if version < 6:
        made["resource_events"] = [{**without(one, "events", "skipped"), **event}
                                   for one in made.pop("resources") for event in one["events"]]
    return made


def inputs(node: str, minute: int, *keys: str) -> Data:
    return {"certname": node, "catalog_uuid": uuid(minute), "producer_timestamp": at(minute),
            "inputs": [["hiera", key] for key in keys]}


def deactivation(node: str, minute: int) -> Command:
    return "deactivate node", 3, {"certname": node, "producer_timestamp": at(minute)}


def commands() -> list[Command]:
    """Each is accepted."""
    return [
        # What is older replaces nothing, and a report is kept once.
        ("replace facts", 5, facts("a", 10, [["zsh", "5", "apt"], ["rake", "13", "gem"]], city="Zürich", cpus=4)),
        ("replace_facts", 5, facts("a", 9, stale=True)),
        ("replace_catalog", 9, catalog("a", 11)),
        ("replace catalog", 9, catalog("a", 8, "stale")),
        *[("store_report", 8, report("a", minute, status))
          for minute, status in ((12, "changed"), (30, "failed"), (20, "changed"), (12, "changed"))],
        ("replace_catalog_inputs", 1, inputs("a", 11, "port", "classes", "port")),
        ("replace catalog inputs", 1, inputs("a", 8, "stale")),
        ("configure expiration", 1, {"certname": "a", "expire": {"facts": False}, "producer_timestamp": at(13)}),
        # The older versions.
        ("replace facts", 4, without(facts("v4", 1), "producer")),
        ("replace catalog", 8, without(catalog("v8", 1), "producer", "job_id")),
        ("replace catalog", 7, without(catalog("v7", 1), "producer", "job_id", "catalog_uuid")),
        ("replace catalog", 6, without(catalog("v6", 1), "producer", "job_id", "catalog_uuid", "code_id")),
        *[("store report", version, older_report(f"v{version}", 2, version)) for version in (5, 6, 7)],
        # Only what is made after a deactivation undoes it, and a deactivation is void after anything later.
        *[("replace facts", 5, facts(node, 10)) for node in ("gone", "back", "alive")],
        ("replace catalog", 9, catalog("gone", 11)), ("store report", 8, report("gone", 12)),
        deactivation("gone", 20), deactivation("back", 20), deactivation("alive", 5),
        ("store report", 8, report("gone", 15)), ("replace facts", 5, facts("back", 25)),
    ]


def target(name: str, version: object, node: str, **more: object) -> str:
    return "/pdb/cmd/v1?" + urlencode({"command": name, "version": version, "certname": node, **more})


QUERIES = [
    "nodes[certname, facts_environment, catalog_environment, report_timestamp, latest_report_status, "
    "latest_report_hash, cached_catalog_status] {}",
    "facts {}",
    "resources[certname, type, title, exported, file, line, tags, parameters, resource] {}",
    "reports[certname, hash, status, start_time, end_time, producer_timestamp, producer, transaction_uuid, "
    "catalog_uuid, noop, noop_pending, configuration_version, report_format, metrics, logs] {}",
    "events[certname, report, status, timestamp, resource_title, property, name, old_value, new_value, message, "
    "containing_class, containment_path, file, line] {}",
    "catalogs[certname, version, transaction_uuid, catalog_uuid, code_id, job_id, producer, producer_timestamp] {}",
    "edges {}",
    "factsets[certname, environment, producer, producer_timestamp, hash] {}",
    "package_inventory {}",
    '["from", "catalog_inputs"]',
]


def in_order(rows: list[Any]) -> list[Any]:
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


def recorded(kind: str) -> dict[str, Any]:
    """PuppetDB's "answer" to each query, or each "member" of its archive."""
    lines = map(json.loads, RECORDED.read_text().splitlines())
    return {name: data for found, name, data in lines if found == kind}


def archive_of(members: dict[str, Any]) -> bytes:
    """A member is data, or its very bytes."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in members.items():
            content = data if isinstance(data, bytes) else json.dumps(data, indent=2, ensure_ascii=False).encode()
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), 1)
