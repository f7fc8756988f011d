"""examples/inventory through every tool that can read it. This applies catalogs, so it needs a throwaway machine."""
# needs: throwaway puppet ansible

import json
import os
import re
from pathlib import Path

import yaml

from rig import PROGRAM, PROJECT, require_throwaway
from scripts.classify.fixtures import InventoryCase

EXAMPLE = PROJECT / "examples/inventory"
POOLS = {f"{name}.example.com": pool for name, pool in {
    "red": "debian.pool.ntp.org", "blue": "fedora.pool.ntp.org", "green": "de.pool.ntp.org",
    "yellow": "ch.pool.ntp.org", "white": "time.example.com", "black": None}.items()}
IN_ZURICH = {"yellow.example.com", "white.example.com"}
MANAGED = ["/etc/ntp.conf", "/etc/motd", "/etc/issue.net"]


def expected_files(host: str) -> dict[str, str]:
    files = {"/etc/motd": f"Welcome to {host.split('.')[0]}\n"}
    if pool := POOLS[host]:
        files["/etc/ntp.conf"] = f"server 0.{pool} iburst\nserver 1.{pool} iburst\n"
    if host in IN_ZURICH:
        files["/etc/issue.net"] = "Grüezi\n"
    return files


class Example(InventoryCase):
    def setUp(self) -> None:
        require_throwaway()
        super().setUp()
        (self.directory / "bunraku").symlink_to(PROGRAM)
        os.environ.update(PATH=f"{self.directory}:{os.environ['PATH']}", LC_ALL="C.UTF-8")
        self.put("codedir/environments/production/environment.conf", f"modulepath = {EXAMPLE}/modules\n")
        self.settings[-1] = f"--inventory={EXAMPLE}"

    def puppet(self, host: str, inventory: Path, code: str) -> list[str]:
        return ["/usr/bin/puppet", "apply", *self.settings[:-1], f"--certname={host}", "--node_terminus=exec",
                f"--external_nodes={PROGRAM} classify --inventory {inventory}", "-e", code]

    def applied_files(self, command: list[str]) -> dict[str, str]:
        for path in MANAGED:
            Path(path).unlink(missing_ok=True)
        self.start(command)
        return {path: Path(path).read_text(encoding="utf-8") for path in MANAGED if Path(path).exists()}

    def test_classify(self) -> None:
        for host, pool in POOLS.items():
            classes = yaml.safe_load(self.bunraku("classify", host).stdout)["classes"]
            self.assertEqual(classes.get("ntp"), pool and {"servers": [f"0.{pool}", f"1.{pool}"]})
            self.assertEqual("motd::zurich" in classes, host in IN_ZURICH)

    def test_compile_and_apply(self) -> None:
        for host in POOLS:
            resources = json.loads(self.bunraku("compile", host, "--node_terminus=inventory").stdout)["resources"]
            files = {entry["title"]: entry["parameters"]["content"] for entry in resources if entry["type"] == "File"}
            self.assertEqual(files, expected_files(host))
            command = [
                PROGRAM,
                "apply",
                *self.settings,
                f"--certname={host}",
                "--node_terminus=inventory",
                "-e",
                "",
            ]
            self.assertEqual(self.applied_files(command), expected_files(host))

    def test_ansible(self) -> None:
        clients = {host: pool for host, pool in POOLS.items() if pool}
        groups = json.loads(self.start(["ansible-inventory", "-i", f"{EXAMPLE}/ansible-hosts", "--list"]).stdout)
        self.assertEqual(sorted(groups["unix"]["hosts"]), sorted(POOLS))
        self.assertEqual(
            {host: groups["_meta"]["hostvars"][host]["ntp_pool"] for host in groups["ntp_hosts"]["hosts"]}, clients
        )
        played = self.start(["ansible-playbook", "-i", f"{EXAMPLE}/ansible-hosts", f"{EXAMPLE}/playbook.yml"]).stdout
        self.assertEqual(dict(re.findall(r'"(\S+) takes the time from (\S+)"', played)), clients)

    def test_real_puppet(self) -> None:
        for host in POOLS:
            self.assertEqual(self.applied_files(self.puppet(host, EXAMPLE, "")), expected_files(host))

    def test_real_puppet_reads_what_python_meant(self) -> None:
        texts = "80,443 oFf nULL 2031-04-05 2031-4-5 :sym ::1 1_000 0o17 0890 1e3 1. 2222:22 02:11:22 .5 -.iNf ~ << = y"
        values = [*texts.split(), "", "a\nb\n", " x ", "Zürich", "1,0.5", "0x_",
                  488, 133342, 1e20, 1e-7, 3.1, False, None, [], {}, {"<<": {"a": 1}, "80": ["no"]}]
        self.nodes(web=yaml.safe_dump({"parameters": {"values": values}}, sort_keys=False))
        code = f"file {{ '{self.directory}/out.json': content => inline_template('<%= @values.to_json %>') }}"
        self.start(self.puppet("web", self.directory, code))
        self.assertEqual(repr(json.loads((self.directory / "out.json").read_text(encoding="utf-8"))), repr(values))
