"""Requests for the routes that tools call. full/puppetserver_routes records puppetserver's answers to them."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rig import TESTS

ENVIRONMENTS = TESTS / "data/puppetserver/environments"
RECORDED = TESTS / "data/puppetserver/answers.json"
CLASSIFIER = """#!/bin/sh
echo 'parameters: {classified: true}'
case $1 in moved*) echo 'environment: staging' ;; lost*) echo 'environment: absent' ;; refused*) exit 1 ;; esac
"""
TRUSTED = {"certname": "other.example.com", "authenticated": "remote", "extensions": {"pp_role": "web"},
           "hostname": "other", "domain": "example.com", "external": {}}

# The method, the target and the body give the status and the body.
Ask = Callable[[str, str, str | None], tuple[int, bytes]]


def catalog_request(node: str = "web", keep: bool = False, **fields: Any) -> dict[str, Any]:
    """A field that is None is left out."""
    body = {"certname": f"{node}.example.com", "environment": "production",
            "persistence": {"facts": keep, "catalog": keep}, "facts": {"values": {"colour": "red"}},
            "trusted_facts": {"values": TRUSTED}, **fields}
    return {name: value for name, value in body.items() if value is not None}


def logged(**options: Any) -> dict[str, Any]:
    return catalog_request(facts={"values": {"logs": True}}, options=options)


LISTINGS = [
    *(f"environment_classes?environment={name}" for name in ("listed", "production", "unusual", "inverted", "absent")),
    "environment_classes", "environment_classes?environment=a-b", "environment_modules",
    *(f"environment_modules?environment={name}" for name in ("listed", "production", "absent", "a-b")),
]

# In order: some read what earlier ones have stored.
CATALOGS: dict[str, Any] = {
    "all given": catalog_request(transaction_uuid="aa5a0b0c-1111-4222-8333-444455556666", job_id="17"),
    "nothing was kept": catalog_request(facts=None),
    "kept": catalog_request(keep=True, facts={"values": {"colour": "blue"}}),
    "stored facts": catalog_request(facts=None),
    "a preview between": catalog_request(facts={"values": {"colour": "green"}}),
    "stored facts again": catalog_request(facts=None),
    "no facts": catalog_request(facts={"values": {}}),
    "trusted among the facts": catalog_request(facts={"values": {"trusted": TRUSTED}}, trusted_facts=None),
    "trusted in both": catalog_request(facts={"values": {"trusted": {**TRUSTED, "certname": "loses"}}}),
    "part of trusted": catalog_request(trusted_facts={"values": {"certname": "other.example.com"}}),
    "no trusted": catalog_request("unknown", trusted_facts=None),
    "another environment": catalog_request(environment="staging"),
    "moved": catalog_request("moved"),
    "moved with stored facts": catalog_request("moved", facts=None),
    "not moved": catalog_request("moved", options={"prefer_requested_environment": True}),
    "moved from nowhere": catalog_request("moved", environment="absent"),
    "moved to nowhere": catalog_request("lost"),
    "absent environment": catalog_request(environment="absent"),
    "absent environment preferred": catalog_request(environment="absent",
                                                    options={"prefer_requested_environment": True}),
    "the classifier fails": catalog_request("refused"),
    "the compile fails": catalog_request(facts={"values": {"fails": True}}, options={"capture_logs": True}),
    "rich values": catalog_request(facts={"values": {"rich": True}}),
    "logs not captured": logged(capture_logs=False, log_level="debug"),
    **{f"logs at {level}": logged(capture_logs=True, log_level=level) for level in ("debug", "info", "warning", "err")},
    "logs at notice": logged(capture_logs=True, log_level="notice"),
    "no certname": catalog_request(certname=None),
    "no environment": catalog_request(environment=None),
    "bad environment": catalog_request(environment="a-b"),
    "no persistence": catalog_request(persistence=None),
    "half of persistence": catalog_request(persistence={"facts": False}),
    "persistence in words": catalog_request(persistence={"facts": "false", "catalog": "false"}),
    "unknown key": catalog_request(colour="red"),
    "unknown option": catalog_request(options={"colour": "red"}),
    "facts without values": catalog_request(facts={"colour": "red"}),
    "facts with a name": catalog_request(facts={"name": "web.example.com", "values": {}}),
    "null facts": {**catalog_request(), "facts": None},
    "a number for a job": catalog_request(job_id=17),
    "a list": [],
    "not JSON": "{",
}


def steady_catalog(answer: dict[str, Any]) -> dict[str, Any]:
    """Without what varies, and with only those entries of the log that the manifest wrote."""
    answer["catalog"].update(version=0, catalog_uuid="")
    if "logs" in answer:
        answer["logs"] = [{**entry, "time": "", "tags": sorted(entry["tags"])}
                          for entry in answer["logs"] if entry["message"].startswith("At ")]
    return answer


def steady_listing(answer: Any) -> Any:
    """Errors are in our own words, and puppetserver lists modules in the order of the file system."""
    for environment in answer if isinstance(answer, list) else [answer]:
        environment.get("modules", []).sort(key=lambda module: module["name"])
        for file in environment.get("files", []):
            if "error" in file:
                file["error"] = bool(file["error"])
    return answer


def answers(ask: Ask, environments: Path) -> dict[str, Any]:
    """The body of each answer, or its status if that is not 200."""
    def observe(method: str, target: str, body: str | None, steady: Callable[[Any], Any]) -> Any:
        status, text = ask(method, target, body)
        return steady(json.loads(re.sub(re.escape(str(environments)), "", text.decode()))) if status == 200 else status

    found = {target: observe("GET", f"/puppet/v3/{target}", None, steady_listing) for target in LISTINGS}
    for name, body in CATALOGS.items():
        text = body if isinstance(body, str) else json.dumps(body)
        found[name] = observe("POST", "/puppet/v4/catalog", text, steady_catalog)
    return found
