"""`bunraku ca` on a directory, with no server. OpenSSL's own program makes the requests and checks the results."""
# needs: throwaway

import json
import pwd
import re
import signal
import unittest

from rig import output_of, put, run, strace
from rig.needs import needs
from scripts.agent.fixtures import HOST, Machine, openssl


class Commands(unittest.TestCase):
    def setUp(self):
        self.machine = Machine(HOST, user="nobody")
        self.directory = self.machine.root / "ca"
        self.ca("setup", "--subject-alt-names", "puppet.example.com,IP:127.0.0.1")

    def ca(self, *words, status=0):
        return self.machine.run("ca", *words, status=status)

    def request(self, name, *extensions):
        openssl("req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj",
                f"/CN={name}", "-keyout", self.machine.root / "key", "-out", self.directory / f"requests/{name}.pem",
                *[word for extension in extensions for word in ("-addext", extension)])

    def show(self, name, *what):
        return openssl("x509", "-noout", "-in", self.directory / f"signed/{name}.pem", *what)

    def verify(self, path, status=0):
        return output_of(["openssl", "verify", "-x509_strict", "-crl_check_all", "-CAfile",
                          self.directory / "ca_crt.pem", "-CRLfile", self.directory / "ca_crl.pem", path], status)

    def names(self):
        listing = json.loads(self.ca("list", "--all", "--json"))
        return {state: [entry["name"] for entry in group] for state, group in listing.items()}

    def test_setup_makes_a_chain_once(self):
        self.verify(self.machine.certificate)
        self.assertIn("DNS:puppet.example.com, IP Address:127.0.0.1", self.show(HOST, "-ext", "subjectAltName"))
        self.assertIn("authorization extensions: [pp_cli_auth: true]", self.ca("list", "--all"))
        before = (self.directory / "ca_key.pem").read_text()
        self.assertIn("there is a CA", self.ca("setup", status=1))
        self.assertEqual((self.directory / "ca_key.pem").read_text(), before)

    def test_what_root_writes_belongs_to_the_service_account(self):
        self.ca("generate", "web1")
        self.ca("revoke", "web1")
        for path in [*self.directory.rglob("*"), *self.machine.ssl.rglob("*")]:
            self.assertEqual(path.stat().st_uid, pwd.getpwnam("nobody").pw_uid, path)
        for path in (self.directory / "ca_key.pem", self.directory / "root_key.pem", self.machine.key):
            self.assertEqual(path.stat().st_mode & 0o777, 0o640)

    def test_a_directory_that_lacks_a_part_is_never_replaced(self):
        (self.directory / "ca_key.pem").unlink()
        self.assertIn("lacks", self.ca("list", status=1))
        self.ca("setup", status=1)

    def test_from_request_to_clean(self):
        self.assertEqual(self.ca("list"), "No certificates to list\n")
        self.request("web1")
        self.assertRegex(self.ca("list"), r"^Requested Certificates:\n    web1 +\(SHA256\)  ([0-9A-F]{2}:){31}..\n$")
        self.assertIn("cannot be revoked", self.ca("revoke", "web1", status=1))
        self.assertIn("Could not find", self.ca("sign", "--certname", "ghost,web1", "--ttl", "2d", status=1))
        self.assertEqual(self.names(), {"requested": [], "signed": [HOST, "web1"], "revoked": []})
        kept = put(self.machine.root / "kept.pem", (self.directory / "signed/web1.pem").read_text())
        self.verify(kept)
        output_of(["openssl", "x509", "-checkend", 3 * 86400, "-in", kept], status=1)
        self.assertIn("has been revoked", self.ca("revoke", "web1"))
        self.assertIn("already revoked", self.ca("revoke", "web1"))
        self.assertEqual(self.names()["revoked"], ["web1"])
        self.ca("clean", "web1")
        self.assertIn("certificate revoked", self.verify(kept, status=2))
        self.assertIn("Missing Certificates:\n    web1", self.ca("list", "web1", status=1))
        self.ca("clean", "web1", status=1)
        self.ca("sign", "--all", status=1)

    def test_clean_revokes(self):
        self.ca("generate", "--certname", "web1", "--subject-alt-names", "www")
        self.assertIn("already has", self.ca("generate", "web1", status=1))
        self.verify(self.machine.ssl / "certs/web1.pem")
        self.ca("clean", "web1")
        self.verify(self.machine.ssl / "certs/web1.pem", status=2)

    def test_alt_names_and_authorization_need_leave(self):
        self.request("alias", "subjectAltName=DNS:puppet")
        self.request("admin", "1.3.6.1.4.1.34380.1.3.13=ASN1:UTF8String:root")
        self.assertIn('alt names: ["DNS:puppet"]', self.ca("list"))
        output = self.ca("sign", "--all", status=1)
        self.assertIn("allow_subject_alt_names", output)
        self.assertIn("pp_auth_role", output)
        self.ca("sign", "alias", "--allow-subject-alt-names")
        self.assertIn("DNS:alias, DNS:puppet", self.show("alias", "-ext", "subjectAltName"))
        put(self.machine.root / "puppetserver/conf.d/ca.conf",
            "certificate-authority: {\n  allow-authorization-extensions: true\n}\n")
        self.ca("sign", "admin")

    def test_some_requests_are_never_signed(self):
        refused = {"wild": "subjectAltName=DNS:*.example.com", "mail": "subjectAltName=email:a@example.com",
                   "issuer": "basicConstraints=CA:TRUE", "cli": "1.3.6.1.4.1.34380.1.3.39=ASN1:UTF8String:true"}
        for name, extension in refused.items():
            self.request(name, extension)
        self.ca("sign", "--all", "--allow-subject-alt-names", "--allow-authorization-extensions", status=1)
        self.assertEqual(self.names()["requested"], sorted(refused))
        for name in ("Upper", "../up", "ca"):
            self.ca("generate", name, status=1)

    def assert_serials_unique(self, names):
        serials = {self.show(name, "-serial") for name in [HOST, *names]}
        self.assertEqual(len(serials), len(names) + 1)
        listed = [line.split()[0] for line in (self.directory / "inventory.txt").read_text().splitlines()]
        self.assertEqual(len(listed), len(set(listed)))

    def test_concurrent_changes_lose_nothing(self):
        names = [f"node{number:02}" for number in range(16)]
        for name in names:
            self.request(name)
        for action in ("sign", "revoke"):
            for process in [self.machine.start("ca", action, name) for name in names]:
                self.assertEqual(process.wait(), 0)
        self.assert_serials_unique(names)
        self.assertEqual(self.names()["revoked"], names)

    @needs("strace")
    def test_signing_survives_being_killed(self):
        """Once at each system call by which signing changes a file."""
        trace, command = self.machine.root / "trace", self.machine.command("ca", "sign", "--all")
        self.request("node00")
        run([*strace("-o", trace, "-e", "trace=/^(write|f(data)?sync|ftruncate|rename|link|unlink)"), *command])
        calls = re.findall(r"^(\w+)\(", trace.read_text(), re.MULTILINE)
        self.assertGreater(len(calls), 5)
        names = [f"node{number:02}" for number in range(len(calls) + 1)]
        for number, call in enumerate(calls, 1):
            self.request(names[number])
            injection = f"inject={call}:signal=KILL:when={calls[:number].count(call)}"
            run([*strace("-o", trace, "-e", injection), *command], -signal.SIGKILL)
        run(command, None)
        self.assertEqual(self.names(), {"requested": [], "signed": [HOST, *names], "revoked": []})
        self.assert_serials_unique(names)

    def test_a_serial_file_from_an_old_backup_is_not_believed(self):
        self.ca("generate", "first")
        put(self.directory / "serial", "0001")
        self.ca("generate", "second")
        self.assert_serials_unique(["first", "second"])
