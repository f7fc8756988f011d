"""Dresses a throwaway machine as other distributions, and asks a Facter what it is."""

import json
import platform
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from rig import TESTS, require_throwaway, run, write

RECORDED = TESTS / "data/distributions.json"
# The Facter of each profile.
FACTERS = {"7": "4.3.0", "8": "4.10.0", "9": "6.0.0"}
QUERIES = ["os", "operatingsystem", "operatingsystemrelease", "operatingsystemmajrelease", "osfamily", "architecture",
           "hardwaremodel", "lsbdistid", "lsbdistcodename", "lsbdistdescription", "lsbdistrelease", "lsbmajdistrelease",
           "lsbminordistrelease", "lsbrelease"]
LSB_RELEASE = Path("/usr/bin/lsb_release")
DEBIAN_LSB_RELEASE = """#!/bin/sh
. /etc/os-release
printf 'Distributor ID:\\t%s\\nDescription:\\t%s\\n' "${NAME%% *}" "$PRETTY_NAME"
printf 'Release:\\t%s\\nCodename:\\t%s\\n' "$VERSION_ID" "$VERSION_CODENAME"
"""


def model_systems() -> dict[str, Any]:
    return yaml.safe_load((TESTS.parent / "fact_sets/systems.yaml").read_text())["systems"]


def descriptions() -> Iterator[tuple[str, dict[str, str], str | None]]:
    """Each system's name, its release files, and its lsb_release if it has one."""
    for name, system in model_systems().items():
        files = {path: text for path, text in system["files"].items() if re.search(r"[-_](release|version)$", path)}
        printed = system.get("programs", {}).get("lsb_release", "").replace(": ", ":\t")
        script = f"#!/bin/sh\nprintf %s {shlex.quote(printed)}\n" if printed else None
        yield name, files, DEBIAN_LSB_RELEASE if system.get("base") == "debian" else script
    for root in sorted((TESTS / "data/distributions").iterdir()):
        paths = [path for path in root.rglob("*") if path.is_file()]
        yield f"sample/{root.name}", {f"/{path.relative_to(root)}": path.read_text() for path in paths}, None


def each_system() -> Iterator[str]:
    """Gives this machine the release files of one system after another."""
    require_throwaway()
    for name, files, lsb_release in descriptions():
        etc = Path("/etc")
        for old in [*etc.glob("*[-_]release"), *etc.glob("*_version"), *etc.glob("linuxmint/*"), LSB_RELEASE]:
            old.unlink(missing_ok=True)
        for path, text in files.items():
            write(Path(path), text)
        if lsb_release:
            write(LSB_RELEASE, lsb_release, 0o755)
        yield name


def comparable(facts: dict[str, Any], kernel: str) -> dict[str, Any]:
    """The facts that release files decide. A release that repeats the kernel's is replaced by a word for that."""
    kept = {name: facts[name] for name in QUERIES if facts.get(name) is not None}
    kept["os"] = {name: value for name, value in kept["os"].items() if name != "selinux"}
    if kept["os"].get("release") == dict(zip(["full", "major", "minor"], [kernel, *kernel.split(".")])):
        kept["os"]["release"] = "the kernel's"
    return kept


def ask(facter: list[object]) -> dict[str, Any]:
    return comparable(json.loads(run([*facter, "--json", *QUERIES], None).stdout), platform.release())


def recorded(system: str, compat: str) -> dict[str, Any]:
    """An answer is kept only for the first Facter that gives it."""
    answers = json.loads(RECORDED.read_text())[system]
    return [answers[version] for profile, version in FACTERS.items() if profile <= compat and version in answers][-1]
