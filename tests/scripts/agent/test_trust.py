"""Revocation reaches agents, a wrong clock locks nobody out, and the server keeps its own certificate."""
# needs: throwaway faketime

import os
import shutil
import time
from pathlib import Path
from unittest import mock

from rig import fake_clock, put, wait_for
from scripts.agent.fixtures import HOST, Server, SiteTest


def clock(**variables):
    """Programs that start meanwhile see another time of day."""
    return mock.patch.dict(os.environ, fake_clock(**variables))


def age(path, days):
    then = time.time() - days * 86400
    os.utime(path, (then, then))


class Revocation(SiteTest):
    def setUp(self):
        self.serve()
        self.node.agent()
        self.server.run("ca", "generate", "old.example.com", "--subject-alt-names", "localhost")
        self.retired = Server(ca="false", certname="old.example.com")
        self.addCleanup(self.retired.stop)
        shutil.copytree(self.server.ssl, self.retired.ssl)
        self.retired.manifest("notify { 'from the retired server': }")
        self.retired.put("modules/m/files/f", "from the retired server")
        self.retired.serve()
        self.server.run("ca", "revoke", "old.example.com")
        self.node.configure(serverport=self.retired.port, ca_port=self.server.port)

    def test_a_list_is_refreshed_once_it_is_a_day_old_or_from_the_future(self):
        held = self.node.ssl / "crl.pem"
        before = held.read_text()
        age(held, 0.9)
        self.node.agent(status=2)
        for days in 1.1, -2:
            age(put(held, before), days)
            self.said(self.node.agent(status=1), "Refreshing CRL", "revoked")

    def test_apply_heeds_it_for_a_source_on_a_server(self):
        age(self.node.ssl / "crl.pem", 2)
        code = f"file {{ '{self.target}/f': source => 'puppet://localhost:{self.retired.port}/modules/m/f' }}"
        self.said(self.node.run("apply", "--detailed-exitcodes", "-e", code, status=4), "revoked")

    def test_the_server_reads_its_files_again_after_it_failed_to(self):
        # The key is read along with the lists, and a change to it alone is not noticed.
        put(self.server.key, "junk")
        put(self.server.certificate, (self.server.ssl / "certs/old.example.com.pem").read_text())
        wait_for(lambda: "Going on with the certificates as they were" in self.server.output(), "the read fails")
        put(self.server.key, (self.server.ssl / "private_keys/old.example.com.pem").read_text())
        wait_for(lambda: "Can read the certificates again" in self.server.output(), "the read is tried again")
        self.assertEqual(self.server.output().count("Going on with"), 1)


class Clocks(SiteTest):
    def test_a_revocation_while_the_clock_is_ahead_locks_nobody_else_out(self):
        self.serve()
        gone = self.machine("gone.example.com")
        for machine in self.node, gone:
            machine.agent()
        with clock(FAKETIME="+400d"):
            self.server.run("ca", "clean", gone.name)
        self.node.agent("--crl_refresh_interval", "0")
        self.machine("new.example.com").agent()
        gone.agent(status=1)

    def test_what_was_signed_while_the_clock_was_ahead_is_signed_again_at_the_next_start(self):
        with clock(FAKETIME="+400d"):
            self.serve()
            self.node.agent()
        self.server.stop()
        self.server.serve()
        self.said(self.server.output(), f"Signing the certificate of {HOST} again")
        self.node.agent()
        self.machine("new.example.com").agent()

    def test_a_running_server_recovers_when_its_clock_is_put_right(self):
        offset = put(Path("/tmp/offset"), "+400d")
        with clock(FAKETIME_TIMESTAMP_FILE=str(offset), FAKETIME_NO_CACHE="1"):
            self.serve()
        postdated = self.server.certificate.read_text()
        put(offset, "+0")
        wait_for(lambda: self.server.certificate.read_text() != postdated, "the server has a new certificate")
        self.node.agent()

    def test_a_clock_that_is_behind_shortens_no_certificate(self):
        self.serve()
        self.node.agent()
        self.server.stop()
        with clock(FAKETIME="-2000d"):
            self.server.serve()
        self.server.stop()
        with clock(FAKETIME="+1000d"):
            self.server.serve()
            self.node.certificate.unlink()
            self.node.agent()


class OwnName(SiteTest):
    def test_the_servers_own_certificate_goes_only_with_force(self):
        self.serve()
        for command in "ca clean", "ca revoke", "node clean":
            self.said(self.server.run(*command.split(), HOST, status=1), "own name", "--force")
        self.server.configure(certname="given-as-a-flag.example.com")
        self.said(self.server.run("ca", "clean", HOST, status=1), "own name")
        self.node.agent()
        self.server.run("ca", "clean", "--force", HOST)
        self.machine("new.example.com").agent(status=1)
