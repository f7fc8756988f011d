"""Cloud facts, from a stand-in for the metadata services on loopback, on a machine with made-up firmware."""
# needs: throwaway

import gzip
import json
import time
import unittest
from pathlib import Path
from typing import Any

from rig import PROGRAM, bare_environment, output_of, require_throwaway, run, scratch_directory, write
from rig.servers import Handler, private_port, stand_in, start_server, stop_server

FIRMWARE = {
    "aws": {"bios_vendor": "Amazon EC2", "sys_vendor": "Amazon EC2"},
    "xen": {"bios_version": "4.11.amazon", "product_name": "HVM domU"},
    "gce": {"bios_vendor": "Google"},
    "azure": {"product_name": "Virtual Machine", "chassis_asset_tag": "7783-7084-3265-9085-8269-3286-77"},
    "hyperv": {"product_name": "Virtual Machine"},
    "kvm": {"product_name": "KVM"},
    "physical": {"product_name": "PowerEdge"},
}
META = "/latest/meta-data/"
EC2 = {
    META: "instance-id\niam/\nidentity-credentials/\nplacement/\npublic-keys/\ngone\niam/security-credentials/web\n../",
    META + "instance-id": "i-1\n",
    META + "iam/": "info\nsecurity-credentials/",
    META + "iam/info": "{}",
    META + "iam/security-credentials/": "web",
    META + "iam/security-credentials/web": "SECRET",
    META + "identity-credentials/": "security-credentials",
    META + "identity-credentials/security-credentials": "SECRET",
    META + "placement/": "region",
    META + "placement/region": "eu-west-1",
    META + "public-keys/": "0=mine",
    META + "public-keys/0/": "openssh-key",
    META + "public-keys/0/openssh-key": "ssh-rsa AAAA",
    "/latest/user-data/": "password=SECRET\n",
}
EC2_METADATA = {"instance-id": "i-1", "iam": {"info": "{}"}, "identity-credentials": {}, "gone": "",
                "placement": {"region": "eu-west-1"}, "public-keys": {"0": {"openssh-key": "ssh-rsa AAAA"}}}
GCE = {"/computeMetadata/v1/?recursive=true&alt=json": json.dumps({
    "instance": {"zone": "projects/1/zones/europe-west1-b", "machineType": "projects/1/machineTypes/e2-small", "id": 7,
                 "attributes": {"role": "web", "startup-script": "SECRET", "kube-env": "SECRET"},
                 "networkInterfaces": [{"network": "projects/1/networks/default"}],
                 "serviceAccounts": {"a@example.com": {"email": "a@example.com", "token": "SECRET"}}},
    "project": {"attributes": {"ssh-keys": "a:ssh-rsa A\nb:ssh-rsa B\n"}}})}
AZURE = {"/metadata/instance?api-version=2020-09-01":
         json.dumps({"compute": {"location": "westeurope", "customData": "SECRET"}})}
CLOUD_FACTS = ["az_metadata", "cloud", "ec2_metadata", "ec2_userdata", "gce"]
UNRESOLVED = "bunraku_unresolved_facts"
REFUSAL = "needs a cloud's metadata service"


class Service(Handler):
    """A page is a body, a status, or a function that takes the handler."""
    server: Any

    def do_PUT(self) -> None:
        self.server.asked.append(self.path)
        wanted = self.path == "/latest/api/token" and "X-aws-ec2-metadata-token-ttl-seconds" in self.headers
        self.reply(*((200, b"token==") if wanted and self.server.tokens else (403, b"")))

    def do_GET(self) -> None:
        self.server.asked.append(self.path)
        name, value = {"latest": ("X-aws-ec2-metadata-token", "token==" if self.server.tokens else None),
                       "computeMetadata": ("Metadata-Flavor", "Google"),
                       "metadata": ("Metadata", "true")}[self.path.split("/")[1]]
        page = self.server.pages.get(self.path, self.server.other) if self.headers.get(name) == value else 401
        if callable(page):
            page(self)
        else:
            self.reply(*((page, b"") if isinstance(page, int) else (200, page.encode("latin-1"))))


class CloudTest(unittest.TestCase):
    maxDiff = None
    firmware: Path

    @classmethod
    def setUpClass(cls) -> None:
        require_throwaway()
        classes = scratch_directory()
        cls.firmware = classes / "dmi/id"
        run(["mount", "--bind", classes, "/sys/class"])
        cls.addClassCleanup(run, ["umount", "/sys/class"])
        # A container's first process would tell the platform, and so would virt-what.
        write(Path("/opt/puppetlabs/puppet/bin/virt-what"), "#!/bin/sh\n", 0o755)
        for name in ("environ", "cgroup"):
            run(["mount", "--bind", "/dev/null", f"/proc/1/{name}"])
            cls.addClassCleanup(run, ["umount", f"/proc/1/{name}"])

    def setUp(self) -> None:
        self.scratch = scratch_directory()
        self.service: Any = stand_in(self, Service, pages=EC2 | GCE | AZURE, other=404, tokens=True, asked=[])
        self.environment = bare_environment(HOME=self.scratch)
        self.block()
        self.become("aws")

    def become(self, machine: str, **settings: object) -> None:
        for old in self.firmware.glob("*"):
            old.unlink()
        for name, text in FIRMWARE[machine].items():
            write(self.firmware / name, text + "\n")
        settings = {"cloud_metadata_url": f"http://127.0.0.1:{self.service.server_port}", "vendormoduledir": "",
                    "vardir": self.scratch / "var", "codedir": self.scratch / "code", **settings}
        for directory in ("/etc/puppet", "/etc/puppetlabs/puppet"):
            write(Path(directory) / "puppet.conf", "".join(f"{name} = {value}\n" for name, value in settings.items()))
        self.service.asked.clear()

    def block(self, *names: str) -> None:
        write(Path("/etc/puppetlabs/facter/facter.conf"), f"facts: {{ blocklist: {json.dumps(names)} }}")

    def bunraku(self, *arguments: object, status: int | None = 0) -> str:
        return output_of([PROGRAM, *arguments], status, env=self.environment)

    def facts(self, *flags: str, warning: str = "") -> dict[str, Any]:
        result = run([PROGRAM, "facts", *flags], env=self.environment)
        self.assertIn(warning, result.stderr) if warning else self.assertEqual(result.stderr, "")
        return {name: value for name, value in json.loads(result.stdout).items() if name in [*CLOUD_FACTS, UNRESOLVED]}


class Asking(CloudTest):
    def test_ec2_with_a_token_and_without(self) -> None:
        for machine, self.service.tokens in [("aws", True), ("xen", False), ("kvm", True)]:
            self.become(machine, cloud_facts=True, cloud_user_data=False)
            self.assertEqual(self.facts(), {"cloud": {"provider": "aws"}, "ec2_metadata": EC2_METADATA})
            self.assertEqual([path for path in self.service.asked if "security" in path or "user-data" in path], [])

    def test_user_data_needs_its_own_setting(self) -> None:
        self.become("aws", cloud_facts=True)
        self.assertEqual(self.facts()[UNRESOLVED], ["ec2_userdata"])
        self.assertIn("cloud_user_data", self.bunraku("apply", "-e", "notice($ec2_userdata)", status=1))
        self.assertEqual(self.facts("--cloud_user_data")["ec2_userdata"], "password=SECRET")
        self.service.pages["/latest/user-data/"] = 404
        self.assertEqual(sorted(self.facts("--cloud_user_data")), ["cloud", "ec2_metadata"])

    def test_user_data_that_is_not_text_is_unresolved(self) -> None:
        self.become("aws", cloud_facts=True, cloud_user_data=True)
        self.service.pages["/latest/user-data/"] = gzip.compress(b"hello", mtime=0).decode("latin-1")
        self.assertEqual(self.facts(warning="not UTF-8")[UNRESOLVED], ["ec2_userdata"])

    def test_the_advice_starts_with_the_likely_cause(self) -> None:
        self.become("aws", cloud_facts=True)
        self.assertRegex(self.bunraku("facter", "ec2_userdata", status=1), REFUSAL + ".*\n *if cloud_user_data")
        self.service.pages[META] = 500
        self.assertRegex(self.bunraku("facter", "ec2_metadata", status=1), REFUSAL + ".*\n.*log says")

    def test_user_data_is_blamed_only_if_it_is_the_cause(self) -> None:
        write(self.scratch / "code/environments/production/modules/m/lib/facter/role.rb",
              "Facter.add(:role) { setcode { Facter.value(:ec2_userdata) } }")
        self.become("aws", cloud_facts=True)
        self.assertEqual(self.facts(warning="cloud_user_data is not set to true or false: role\n")[UNRESOLVED],
                         ["ec2_userdata", "role"])
        for path, page, flags in [("/latest/user-data/", 500, ["--cloud_user_data"]),
                                  (META, lambda _: time.sleep(4), [])]:
            self.service.pages[path] = page
            log = run([PROGRAM, "facts", *flags], env=self.environment).stderr
            self.assertIn("cannot read the cloud's metadata service", log)
            self.assertNotIn("cloud_user_data", log)

    def test_gce(self) -> None:
        self.become("gce", cloud_facts=True, compat=8)
        self.assertEqual(self.facts(), {"cloud": {"provider": "gce"}, "gce": {
            "instance": {"zone": "europe-west1-b", "machineType": "e2-small", "id": 7, "attributes": {"role": "web"},
                         "networkInterfaces": [{"network": "default"}],
                         "serviceAccounts": {"a@example.com": {"email": "a@example.com"}}},
            "project": {"attributes": {"ssh-keys": ["a:ssh-rsa A", "b:ssh-rsa B"]}}}})
        older = self.facts("--cloud_user_data", "--compat=7")["gce"]
        self.assertEqual(older["instance"]["attributes"], {"role": "web", "startup-script": "SECRET"})
        self.assertEqual(older["project"]["attributes"]["ssh-keys"], "a:ssh-rsa A\nb:ssh-rsa B\n")

    def test_azure(self) -> None:
        self.become("azure", cloud_facts=True)
        self.assertEqual(self.facts(),
                         {"cloud": {"provider": "azure"}, "az_metadata": {"compute": {"location": "westeurope"}}})
        self.assertEqual(self.bunraku("facter", "az_metadata.compute.location"), "westeurope\n")

    def test_nothing_is_asked_unless_it_is_wanted(self) -> None:
        for machine, settings in [("aws", {"cloud_facts": False}), ("kvm", {}), ("hyperv", {}),
                                  ("physical", {"cloud_facts": True})]:
            self.become(machine, **settings)
            self.assertEqual((self.facts(), self.service.asked), ({}, []))
        self.become("aws", cloud_facts=True)
        self.bunraku("apply", "-e", "notice($facts['os'])")
        self.block("EC2", "cloud")
        self.assertEqual((self.facts(), self.service.asked), ({}, []))

    def test_no_proxy_and_no_redirect(self) -> None:
        proxy: Any = stand_in(self, Service, pages={}, other=404, tokens=False, asked=[])
        address = f"http://127.0.0.1:{proxy.server_port}"
        self.environment |= {"http_proxy": address, "no_proxy": "", "all_proxy": address}
        self.become("aws", cloud_facts=True, cloud_user_data=False)
        self.assertEqual(self.facts()["ec2_metadata"], EC2_METADATA)
        self.service.pages[META] = lambda handler: handler.reply(302, headers={"Location": address + META})
        self.assertIn(UNRESOLVED, self.facts(warning="answers 302"))
        self.assertEqual(proxy.asked, [])

    def test_an_answer_that_is_not_whole_leaves_the_facts_unresolved(self) -> None:
        self.become("aws", cloud_facts=True, cloud_user_data=False)
        for pages, other, warning in [({META + "placement/region": 500}, 404, "answers 500"),
                                      ({META + "instance-id": "x" * (5 << 20)}, 404, "cannot read"),
                                      ({META: "a\nb\nc"}, "x" * (3 << 20), "cannot read"),
                                      ({META: "deeper/"}, "deeper/", "levels deep"),
                                      ({META: lambda _: time.sleep(4)}, 404, "cannot read"),
                                      ({META: 404}, 404, "no metadata")]:
            self.service.pages, self.service.other = EC2 | pages, other
            self.assertEqual(self.facts(warning=warning), {UNRESOLVED: ["cloud", "ec2_metadata"]})

    def test_a_virtual_machine_in_no_cloud_has_no_such_facts(self) -> None:
        for machine in ("kvm", "hyperv"):
            self.become(machine, cloud_facts=True, cloud_metadata_url=f"http://127.0.0.1:{private_port()}")
            self.assertEqual(self.facts(), {})


READS = [
    "$facts['ec2_metadata']", "$::ec2_metadata", "$cloud", "$facts.dig('ec2_metadata', 'a')", "$facts.get('cloud.a')",
    "getvar('facts.cloud.provider')", "getvar('ec2_metadata')", "'ec2_metadata' in $facts", "defined('$cloud')",
    "$facts.then |$f| { $f['cloud'] }", "$facts['os', 'cloud']", "inline_epp('<%= $facts[cloud] %>')",
    "lookup('by_facts')", "lookup('by_variable')", "m::walk('cloud')",
    *(f'inline_template("<%= {code} %>")' for code in [
        "@ec2_metadata", "@facts['cloud']", "@facts.dig('cloud', 'a')", "@facts.key?('cloud')", "scope['cloud']",
        "Facter.value('ec2_metadata.placement')", "Facter.value(:cloud)"]),
]
CODE = {
    "hiera.yaml": "version: 5\nhierarchy: [{name: a, path: a.yaml}]\n",
    "data/a.yaml": "by_facts: '%{facts.cloud.provider}'\nby_variable: '%{::cloud.provider}'\n",
    # As stdlib's `fact` does.
    "modules/m/lib/puppet/functions/m/walk.rb":
        "Puppet::Functions.create_function(:'m::walk') { def walk(name) = closure_scope['facts'][name] }\n",
}


class Undecided(CloudTest):
    def setUp(self) -> None:
        super().setUp()
        self.production = self.scratch / "code/environments/production"
        for name, text in CODE.items():
            write(self.production / name, text)

    def tearDown(self) -> None:
        self.assertEqual(self.service.asked, [])

    def test_all_facts_can_be_printed(self) -> None:
        for machine, names in [("aws", ["cloud", "ec2_metadata", "ec2_userdata"]), ("gce", ["cloud", "gce"]),
                               ("azure", ["az_metadata", "cloud"])]:
            self.become(machine)
            self.assertEqual(self.facts(warning="cloud_facts"), {UNRESOLVED: names})
        self.assertIn(REFUSAL, self.bunraku("facter", "cloud.provider", status=1))

    def test_each_way_of_reading_fails_by_name(self) -> None:
        saved = write(self.scratch / "saved.json", run([PROGRAM, "facts", "find"], env=self.environment).stdout)
        for read in READS:
            with self.subTest(read=read):
                manifest = write(self.production / "manifests/site.pp", f"notice({read})")
                self.assertIn(REFUSAL, self.bunraku("apply", manifest, status=1))
                self.assertIn(REFUSAL, self.bunraku("compile", "a", "--facts", saved, "--no-cloud_facts", status=1))
                self.bunraku("apply", manifest, "--no-cloud_facts")

    def test_what_reads_no_such_fact_goes_on(self) -> None:
        code = """$cloud = 'mine' notice($cloud, $facts['gce'], $facts.length > 9, $facts.dig('absent'),
                  inline_template('<%= Marshal.load(Marshal.dump(@facts))["kernel"] + @facts.to_yaml[0, 4] %>'))"""
        self.assertIn("mine  true  Linux---\n", self.bunraku("apply", "-e", code))

    def test_another_source_or_the_blocklist_settles_a_fact(self) -> None:
        self.block("EC2")
        self.environment["FACTER_cloud"] = "ours"
        self.assertEqual(self.facts(), {"cloud": "ours"})
        self.assertIn("[ours, ]", self.bunraku("apply", "-e", "notice([$cloud, $facts['ec2_metadata']])"))

    def test_a_custom_fact_that_reads_one_is_unresolved_too(self) -> None:
        write(self.production / "modules/m/lib/facter/site.rb", """
            Facter.add(:site) { setcode { Facter.value(:ec2_metadata) ? 'aws' : 'basement' } }
            Facter.add(:tier) { setcode { "tier of #{Facter.value(:site)}" } }
            Facter.add(:apart) { setcode { Facter.value(:kernel) } }""")
        self.assertEqual(self.facts(warning="site, tier")[UNRESOLVED][3:], ["site", "tier"])
        self.assertIn("the fact 'tier' " + REFUSAL, self.bunraku("apply", "-e", "notice($tier)", status=1))
        self.assertIn(": Linux", self.bunraku("apply", "-e", "notice($apart)"))

    def test_the_server_learns_it_from_the_agents_facts(self) -> None:
        own = [f"--confdir={self.scratch}/conf", f"--vardir={self.scratch}/server", f"--codedir={self.scratch}/code",
               f"--ssldir={self.scratch}/ssl", "--certname=foo.example.com", "--cloud_facts=false", "--autosign=true"]
        server, port = start_server([PROGRAM, "server", *own, "--serverport=0", "--bindaddress=127.0.1.1"],
                                    self.scratch / "log")
        self.addCleanup(stop_server, server)
        agent = ["agent", "--test", "--server=foo.example.com", f"--serverport={port}", "--certname=a.example.com",
                 f"--ssldir={self.scratch}/agent"]
        write(self.production / "manifests/site.pp", "if $facts['ec2_metadata'] { fail('no') }")
        self.assertIn(REFUSAL, self.bunraku(*agent, status=1))
        self.bunraku(*agent, "--no-cloud_facts")

    def test_doctor_reports_it(self) -> None:
        def reports(*flags: str) -> bool:
            return "this machine is in a cloud" in self.bunraku("doctor", *flags, status=None)

        self.assertEqual([reports(), reports("--cloud_facts"), reports("--no-cloud_facts")], [True, False, False])
        self.become("kvm")
        self.assertFalse(reports())

    def test_doctor_names_the_setting_for_user_data(self) -> None:
        for flags, named in [(["--cloud_facts"], True), (["--cloud_facts", "--no-cloud_user_data"], False),
                             (["--no-cloud_facts"], False)]:
            self.assertEqual("set cloud_user_data" in self.bunraku("doctor", *flags, status=None), named)
