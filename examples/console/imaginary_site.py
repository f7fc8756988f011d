"""A server and its agents in one scratch directory, on loopback, with a clock that can be set back."""

import getpass
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
FLEET = HERE.parent / "fleet"
FAKETIME = next((path for pattern in ("lib/*/faketime", "lib*/faketime", "local/lib/faketime")
                 for path in Path("/usr").glob(f"{pattern}/libfaketimeMT.so.1")), None)
STAND_INS = {"Package", "Service", "User", "Group"}
# A rollout's local transport does not say which node it means, but it takes them one at a time and in order.
NEXT_AGENT = """#!/bin/sh
read -r node < {queue} && sed -i 1d {queue} || exit 1
exec {program} "$@" --confdir {nodes}/"$node"
"""


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)


def write_settings(directory: Path, **settings: object) -> None:
    """Every directory is named, since root's defaults are the machine's own."""
    names = ("codedir", "vardir", "ssldir", "logdir", "rundir", "publicdir")
    everything = {name: directory / name.removesuffix("dir") for name in names} | {
        "key_type": "ec", "include_legacy_facts": "false", "basemodulepath": "", "vendormoduledir": directory / "vendor"
    } | settings
    write(directory / "puppet.conf", "[main]\n" + "".join(f"{name} = {value}\n" for name, value in everything.items()))


class Node:
    def __init__(self, directory: Path, facts: dict[str, Any]):
        self.directory = directory
        self.facts = facts
        self.name = directory.name
        self.role = self.name.split(".")[0].rstrip("0123456789")
        self.root = directory / "root"
        self.flags: list[str] = []
        write(directory / "facts.json", json.dumps(facts))
        write(directory / "machine.json", "{}")

    def set_state(self, reference: str, **state: object) -> None:
        """Changes a package, service or user behind its agent's back."""
        machine = json.loads((self.directory / "machine.json").read_text(encoding="utf-8"))
        machine.setdefault(reference, {}).update(state)
        write(self.directory / "machine.json", json.dumps(machine))

    def put_program(self, name: str, script: str = "") -> None:
        write(self.root / "bin" / name, f"#!/bin/sh\n{script}\n", 0o755)


class Site:
    def __init__(self, program: Path, directory: Path, silent_after: int):
        self.program = program
        self.directory = directory
        self.confdir = directory / "server"
        self.code = self.confdir / "code/environments/production"
        self.nodes: list[Node] = []
        self.server: subprocess.Popen[bytes] | None = None
        self.seconds_ago = 0
        self.variables = {name: value for name, value in os.environ.items()
                          if name in ("PATH", "TZ", "TMPDIR") or name.startswith("BUNRAKU_") or "SAN_OPT" in name}
        self.variables |= {"HOME": str(directory), "XDG_CACHE_HOME": str(directory / "cache"), "LC_ALL": "C.UTF-8"}
        account = {"user": getpass.getuser()} if os.geteuid() == 0 else {}
        write_settings(self.confdir, certname="puppet.example.com", dns_alt_names="localhost", autosign="true",
                       cadir=self.confdir / "ca", reports="none", bindaddress="127.0.0.1", serverport=0,
                       server_workers=2, node_terminus="inventory", inventory=self.code / "inventory",
                       silent_after=silent_after, **account)
        shutil.copytree(FLEET, self.code)
        shutil.copytree(HERE / "sandbox", self.code / "modules/sandbox")
        nodes = json.dumps(f"{directory}/nodes/").replace("$", "\\$")[:-1]
        write(self.code / "manifests/zz_sandbox.pp", f"sandbox {{ {nodes}${{trusted['certname']}}/root\": }}\n")
        self.git("init", "--initial-branch=production")

    def set_clock(self, seconds_ago: int) -> None:
        self.seconds_ago = seconds_ago
        write(self.directory / "clock.new", f"-{seconds_ago}\n")
        (self.directory / "clock.new").replace(self.directory / "clock")

    def in_the_past(self, **faketime: str) -> dict[str, str]:
        sanitizer = self.variables.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return self.variables | {"LD_PRELOAD": str(FAKETIME), "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1",
                                 "ASAN_OPTIONS": sanitizer} | (faketime or {"FAKETIME": f"-{self.seconds_ago}"})

    def git(self, *words: str) -> None:
        date = f"{int(time.time()) - self.seconds_ago} +0000"
        subprocess.run(["git", "-C", self.code, "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *words],
                       env=self.variables | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date},
                       check=True, stdout=subprocess.DEVNULL)

    def bunraku(self, *words: object, confdir: Path | None = None) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.program, *map(str, words), "--confdir", confdir or self.confdir], check=False,
                              env=self.in_the_past(), stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def add_node(self, facts: dict[str, Any]) -> Node:
        node = Node(self.directory / "nodes" / facts["clientcert"], facts)
        classes = [f"role.{node.role}", f"site.{facts['site']}"]
        write(self.code / f"inventory/nodes/{node.name}.yml", f"classes: [{', '.join(classes)}]\n")
        for name, parents in ((classes[0], "server"), (classes[1], ""), ("server", "")):
            write(self.code / f"inventory/classes/{name.replace('.', '/')}.yml", f"classes: [{parents}]\n")
        self.nodes.append(node)
        return node

    def edit(self, path: str, old: str, new: str) -> None:
        """With no `old`, it appends."""
        text = (self.code / path).read_text(encoding="utf-8") if (self.code / path).exists() else ""
        assert old in text, f"examples/fleet/{path} no longer has {old!r}"
        write(self.code / path, text.replace(old, new, 1) if old else text + new)

    def commit(self, subject: str) -> None:
        self.git("add", "--all")
        self.git("commit", "--message", subject)
        for node in {(node.role, node.facts["os"]["name"]): node for node in self.nodes}.values():
            self.check_and_prepare(node)

    def check_and_prepare(self, example: Node) -> None:
        """Stops unless all that such nodes manage is in the sandbox, and makes the directories that packages would."""
        compiled = self.bunraku("compile", example.name, "--facts", example.directory / "facts.json")
        if compiled.returncode != 0:
            assert self.server, compiled.stderr
            return
        paths = set()
        for resource in json.loads(compiled.stdout)["resources"]:
            kind, parameters = resource["type"], resource.get("parameters", {})
            if kind in ("File", "Exec"):
                confined = Path(parameters.get("path", "/")).is_relative_to(example.root)
            else:
                confined = parameters.get("provider") == "sandbox" if kind in STAND_INS else (
                    kind in ("Stage", "Class", "Node", "Sandbox") or "::" in kind)
            if not confined:
                sys.exit(f"{kind}[{resource['title']}] would change this machine, so the demo stops")
            if kind == "File":
                paths.add(Path(resource["title"]).relative_to("/"))
        parents = {path.parent for path in paths} - paths
        for node in self.nodes:
            for parent in parents:
                (node.root / parent).mkdir(parents=True, exist_ok=True)

    def start_server(self) -> None:
        log = self.directory / "server.log"
        clock = self.in_the_past(FAKETIME_TIMESTAMP_FILE=str(self.directory / "clock"), FAKETIME_NO_CACHE="1")
        with log.open("wb") as output:
            self.server = subprocess.Popen([self.program, "server", "--confdir", self.confdir], env=clock,
                                           stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        while not (port := re.search(r"Listening on \S+:(\d+)\s", log.read_text(encoding="utf-8"))):
            if self.server.poll() is not None:
                sys.exit(log.read_text(encoding="utf-8"))
            time.sleep(0.02)
        for node in self.nodes:
            write_settings(node.directory, certname=node.name, server="localhost", serverport=port[1])

    def stop_server(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.wait()

    def run_agents(self, nodes: Iterable[Node]) -> None:
        def run(node: Node) -> None:
            done = self.bunraku("agent", "--onetime", "--no-daemonize", "--no-splay", "--waitforcert=0",
                                "--logdest=console", *node.flags, confdir=node.directory)
            write(node.directory / "last_run.log", done.stdout + done.stderr)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(run, nodes))

    def roll_out(self, name: str, stages: dict[str, list[Node]]) -> None:
        stages = {stage: sorted(nodes, key=lambda node: node.name) for stage, nodes in stages.items() if nodes}
        write(self.directory / "queue", "".join(f"{node.name}\n" for nodes in stages.values() for node in nodes))
        places = {"queue": self.directory / "queue", "program": self.program, "nodes": self.directory / "nodes"}
        write(self.directory / "next-agent",
              NEXT_AGENT.format_map({key: shlex.quote(str(path)) for key, path in places.items()}), 0o755)
        plan = {"mode": "agent", "transport": "local", "concurrency": 1, "program": str(self.directory / "next-agent"),
                "stages": [{"name": stage, "nodes": [node.name for node in nodes], "canary": 1}
                           for stage, nodes in stages.items()]}
        write(self.directory / f"{name}.yaml", json.dumps(plan, indent=2))
        done = self.bunraku("rollout", self.directory / f"{name}.yaml")
        write(self.directory / f"{name}.log", done.stdout + done.stderr)
