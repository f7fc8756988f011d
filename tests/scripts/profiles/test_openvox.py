"""What OpenVox 8 added and 9 changed. No OpenVox was run for these: they follow its source."""
# needs: throwaway

import hashlib
import json
import os
import unittest

from rig import output_of, scratch_directory, write
from rig.servers import Handler, stand_in
from scripts.agent.fixtures import Machine, SiteTest
from scripts.profiles.fixtures import install


class Tagged(Handler):
    def do_HEAD(self):
        self.send_response_only(200)
        self.send_header("ETag", self.server.tag)
        self.end_headers()

    def do_GET(self):
        self.server.downloads += 1
        self.do_HEAD()
        self.wfile.write(self.server.body)


class Applying(unittest.TestCase):
    def setUp(self):
        self.node = Machine("web1.example.com")
        self.file = scratch_directory() / "file"

    def apply(self, code, *flags, status):
        return self.node.run("apply", "--detailed-exitcodes", *flags, "-e", code, status=status)

    def test_an_etag_that_is_a_digest_spares_the_download(self):
        server = stand_in(self, Tagged)
        code = f"file {{ '{self.file}': source => 'http://127.0.0.1:{server.server_port}/f', checksum => etag }}"
        for name in "md5", "sha1", "sha256":
            digest = hashlib.new(name, name.encode()).hexdigest()
            server.body, server.tag, server.downloads = name.encode(), f'"{digest.upper()}"', 0
            self.assertIn(f"{{{name}}}{digest}", self.apply(code, status=2))
            self.apply(code, status=0)
            self.assertEqual((self.file.read_text(), server.downloads), (name, 1))

        server.body, server.tag = b"changed under a weak tag", "W/" + server.tag
        self.apply(code, status=2)
        server.body, server.tag = b"not what the tag says", "0" * 32
        self.apply(code, status=4)
        self.assertEqual(self.file.read_text(), "changed under a weak tag")
        self.apply(code.replace(", checksum => etag", ""), status=2)

    def test_without_a_web_server_etag_means_md5(self):
        self.assertIn("{md5}" + hashlib.md5(b"x").hexdigest(),
                      self.apply(f"file {{ '{self.file}': content => 'x', checksum => etag }}", status=2))

    def test_in_9_content_is_never_a_checksum(self):
        content = "{md5}" + "0" * 32
        code = f"file {{ '{self.file}': content => '{content}' }}"
        self.apply(code, "--compat=8", status=4)
        self.apply(code, "--compat=9", status=2)
        self.assertEqual(self.file.read_text(), content)

    def test_the_defaults_and_removals_of_9(self):
        self.node.configure(compat=9, data_binding_terminus="none")
        lines = self.node.run("config", "print").splitlines()
        self.assertLessEqual({"preprocess_deferred = true", "reports = none", "strict = error"}, set(lines))
        self.assertEqual([line for line in lines if line.startswith(("data_binding", "pluginsync", "configp"))], [])
        self.assertIn("no --configprint in profile 9", self.apply("", "--configprint=ssldir", status=1))

    def test_openvox_takes_rundir_from_systemd(self):
        self.node.configure(rundir=None)
        for openvox in False, True:
            install(self, "8.24.2", openvox)
            rundir = output_of(self.node.command("config", "print", "rundir"),
                               env=os.environ | {"RUNTIME_DIRECTORY": "/run/unit"})
            self.assertEqual(rundir == "/run/unit\n", openvox)

    def test_lookup_has_server_facts_from_8_on(self):
        environment = self.node.root / "code/environments/production"
        write(environment / "hiera.yaml", "version: 5\nhierarchy: [{name: all, path: all.yaml}]\n")
        write(environment / "data/all.yaml", "by: '[%{server_facts.serverversion}]'\n")
        self.assertIn("[8.10.0]", self.node.run("lookup", "by", "--compat=8"))
        self.assertIn("[]", self.node.run("lookup", "by", "--compat=7"))


class Served(SiteTest):
    def test_renew_cert(self):
        self.serve(auto_renewal_cert_ttl="60d")
        self.node.agent()
        first = self.node.certificate.read_text()
        self.node.run("ssl", "renew_cert", "--if-expiring-in", "59d")
        self.said(self.node.run("ssl", "renew_cert", "--if-expiring-in", "soon", status=1), "--if-expiring-in")
        self.assertEqual(self.node.certificate.read_text(), first)
        self.said(self.node.run("ssl", "renew_cert", "--if-expiring-in", "61d"), "Downloaded certificate")
        second = self.node.certificate.read_text()
        self.node.run("ssl", "renew_cert")
        self.assertEqual(len({first, second, self.node.certificate.read_text()}), 3)
        self.node.agent()

        self.server.stop()
        self.server.configure(allow_auto_renewal="false")
        self.server.serve()
        self.said(self.node.run("ssl", "renew_cert", status=1), "does not renew")

    def test_in_9_another_nodes_cached_catalog_is_refused(self):
        self.serve()
        self.node.configure(compat=9)
        self.manifest('file { "${t}/made": ensure => file }')
        self.said(self.node.agent(status=2), f"Requesting catalog from localhost:{self.server.port}")
        (self.target / "made").unlink()
        cached = self.node.var / f"client_data/catalog/{self.node.name}.json"
        cached.write_text(json.dumps(json.loads(cached.read_text()) | {"name": "image.example.com"}))
        self.said(self.node.cautious_agent("--use_cached_catalog", status=1), "'image.example.com' does not match")
        self.assertFalse((self.target / "made").exists())
