"""Certificates from the agent's side: `ssl`, waiting, verifying the server, renewal and revocation."""
# needs: throwaway

import hashlib
import os
import shutil

from rig import output_of, put, wait_for
from scripts.agent.fixtures import HOST, Machine, Server, SiteTest, openssl


class Enrolment(SiteTest):
    def test_signing_by_hand(self):
        self.serve(autosign="false")
        self.said(self.node.agent(status=1), "you might still need to sign", "waitforcert setting is set to 0")
        fingerprint = self.node.run("agent", "--fingerprint").split()[1]
        self.assertIn(fingerprint, self.server.run("ca", "list"))
        self.said(self.node.agent("-w", "1", "--maxwaitforcert", "1", status=1), "maxwaitforcert timeout")
        waiting = self.node.start("agent", "--test", "--waitforcert", "1")
        wait_for(lambda: "Will try again" in self.node.output(), "the agent waits")
        self.server.run("ca", "sign", self.node.name)
        self.assertEqual(waiting.wait(), 0)
        self.assertEqual(self.node.key.stat().st_mode & 0o007, 0)

    def test_the_actions_of_ssl(self):
        self.serve(autosign="false")
        self.node.configure(key_type="rsa", dns_alt_names="www,IP:127.0.0.9")
        put(self.node.ssl / "private/password", "open sesame")
        self.said(self.node.run("ssl", "verify", status=1), "not enrolled")
        self.said(self.node.run("ssl", "generate_request"), "Generated certificate request")
        self.assertIn("ENCRYPTED", self.node.key.read_text())
        self.said(self.node.run("ssl", "submit_request"), "Submitted certificate request for 'web1.example.com'")
        self.said(self.node.run("ssl", "submit_request", status=1), "conflict")
        self.said(self.node.run("ssl", "download_cert", status=1), "not yet been signed")
        self.server.run("ca", "sign", "--all", "--allow-subject-alt-names")
        self.said(self.node.run("ssl", "download_cert"), "Downloaded certificate")
        self.said(self.node.run("ssl", "verify"), "Verified CA certificate 'CN=Puppet Root CA",
                  "Verified client certificate 'CN=web1.example.com'")
        self.said(self.node.run("ssl", "show"), "DNS:www", "IP Address:127.0.0.9")
        self.node.agent()

        self.said(self.node.run("ssl", "clean"), "Removed private key", "Removed certificate")
        self.assertTrue((self.node.ssl / "certs/ca.pem").exists())
        self.said(self.node.agent(status=1), "does not match its private key")
        self.assertFalse(self.node.certificate.exists())
        self.node.run("ssl", "clean", "--localca")
        self.assertEqual(list(self.node.ssl.rglob("*.pem")), [])

    def test_a_server_that_cannot_prove_itself_is_refused(self):
        self.serve()
        self.node.agent()
        self.manifest('file { "$t/a": content => "" }')
        self.said(self.node.agent("--server", "127.0.0.1", status=1), "no secure connection")

        impostor = Server()
        self.addCleanup(impostor.stop)
        impostor.manifest(f"file {{ '{self.target}/a': content => '' }}")
        impostor.serve()
        for depth in ("chain", "leaf", "false"):
            self.said(self.node.agent("--serverport", impostor.port, "--certificate_revocation", depth, status=1),
                      "no secure connection")

        self.server.run("ca", "revoke", "--force", HOST)
        shutil.copy(self.server.root / "ca/ca_crl.pem", self.node.ssl / "crl.pem")
        for depth in ("chain", "leaf"):
            self.said(self.node.agent("--certificate_revocation", depth, status=1), "certificate revoked")
        self.assertFalse((self.target / "a").exists())

    def test_only_leaf_checking_does_without_the_root_list(self):
        self.serve()
        self.node.agent()
        lists = self.node.ssl / "crl.pem"
        put(lists, openssl("crl", "-in", lists))
        self.said(self.node.agent(status=1), "unable to get certificate CRL")
        self.node.agent("--certificate_revocation", "leaf")

    def test_the_ca_can_be_pinned(self):
        self.serve()
        self.said(self.node.agent("--ca_fingerprint", "ab" * 32, status=1), "did not match expected digest")
        self.assertEqual(list(self.node.ssl.rglob("*.pem")), [])
        authority = (self.server.root / "ca/ca_crt.pem").read_bytes()
        self.node.agent("--ca_fingerprint", hashlib.sha256(authority).hexdigest())

    def test_renewal_and_revocation(self):
        self.serve(auto_renewal_cert_ttl="20d")
        self.node.configure(hostcert_renewal_interval="10d")
        self.node.agent()
        first = self.node.certificate.read_text()
        output_of(["openssl", "x509", "-checkend", 21 * 86400, "-in", self.node.certificate], status=1)
        self.said(self.node.agent("--hostcert_renewal_interval", "30d"), "Renewed the certificate")
        self.assertNotEqual(self.node.certificate.read_text(), first)

        self.server.run("ca", "revoke", self.node.name)
        put(self.node.certificate, first)
        self.node.configure(crl_refresh_interval="1h", ca_refresh_interval="1h")
        self.assertNotIn("Refreshing", self.node.agent(status=1))
        os.utime(self.node.ssl / "crl.pem", (0, 0))
        os.utime(self.node.ssl / "certs/ca.pem", (0, 0))
        self.said(self.node.agent(status=1), "Refreshing CA", "Refreshing CRL", "certificate revoked")

    def test_an_older_list_is_not_taken(self):
        self.serve()
        older = (self.server.root / "ca/ca_crl.pem").read_text()
        self.server.run("ca", "generate", "gone")
        self.server.run("ca", "revoke", "gone")
        self.node.agent()
        put(self.server.root / "ca/ca_crl.pem", older)
        self.node.agent("--crl_refresh_interval", "0")
        self.assertNotEqual((self.node.ssl / "crl.pem").read_text(), older)

    def test_a_certname_that_no_ca_takes(self):
        self.said(Machine("../up", server="localhost", serverport=1).agent(status=1), "cannot be a certname")
