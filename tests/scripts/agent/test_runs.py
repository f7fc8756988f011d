"""Our agent's runs against our server."""
# needs: throwaway

import hashlib
import json
import os
import shutil
import signal

from rig import put, wait_for
from rig.servers import private_port
from scripts.agent.fixtures import SAMPLE_ATTRIBUTES, SAMPLE_MANIFEST, SAMPLE_RESULT, SiteTest, files_in, install_sample


def fact_file(name, value):
    return f"Facter.add(:{name}) {{ setcode {{ {value} }} }}\n"


class Runs(SiteTest):
    def setUp(self):
        self.serve()

    def classify_into(self, environment):
        self.server.stop()
        program = put(self.server.root / "enc", f"#!/bin/sh\necho 'environment: {environment}'\n", 0o755)
        self.server.configure(node_terminus="exec", external_nodes=program)
        self.server.serve()

    def test_enrols_and_converges(self):
        install_sample(self.server.environments / "production")
        self.manifest(SAMPLE_MANIFEST)
        put(self.node.root / "csr_attributes.yaml", SAMPLE_ATTRIBUTES)
        put(self.target / "tree/stray", "")
        put(self.target / "motd", "old\n")
        output = self.node.agent("--job-id", "job7", status=2)
        self.assertEqual(files_in(self.target), SAMPLE_RESULT)
        self.said(output, "Info: Caching catalog for web1.example.com",
                  "/lib/facter/colour.rb]/ensure: defined content",
                  "Notice: Applied catalog in")
        self.assertNotIn("hunter2", output + str(self.node.report()))
        self.assertEqual(self.node.report()["job_id"], "job7")
        self.assertIn(f"file[{self.target}/facts]", (self.node.state / "resources.txt").read_text())
        self.assertIn("changed", self.server.run("reports", self.node.name))
        self.assertEqual(self.node.run("filebucket", "get", hashlib.sha256(b"old\n").hexdigest()), "old\n")

        self.assertNotIn("File[", self.node.agent())
        self.assertEqual(self.node.summary()["application"]["run_mode"], "agent")
        self.assertEqual(self.node.run("agent", "--onetime", "--no-daemonize"), "")

    def test_the_synced_copy_wins_and_what_the_server_drops_is_removed(self):
        host_type = ("Puppet::Type.newtype(:host) do\n  newparam(:name)\n  newproperty(:flavour) do\n"
                     "    def retrieve\n      'none'\n    end\n    def sync; end\n  end\nend\n")
        self.server.put("modules/mine/lib/puppet/type/host.rb", host_type)
        self.server.put("modules/mine/lib/facter/origin.rb", fact_file("origin", "'server'"))
        old = self.server.put("modules/mine/lib/facter/old.rb", fact_file("old", "'old'"))
        local = self.node.root / "code/environments/production/modules/mine/lib"
        put(local / "facter/origin.rb", fact_file("origin", "'local'"))
        put(local / "facter/extra.rb", fact_file("extra", "'local'"))
        vendored = self.node.root / "vendored/host_core/lib"
        put(vendored / "puppet/type/host.rb", "raise 'the vendored type'")
        put(vendored / "puppet/provider/host/parsed.rb", "raise 'the vendored provider'")
        self.node.configure(vendormoduledir=self.node.root / "vendored")
        self.manifest("""host { 'h': flavour => "<${facts['origin']} ${facts['extra']} ${facts['old']}>" }""")
        self.said(self.node.agent(status=2), "<server  old>")
        old.unlink()
        put(self.node.var / "lib/facter/origin.rb", fact_file("origin", "'tampered'"))
        self.said(self.node.agent(status=2), "<server  >", "old.rb]/ensure: removed")

    def test_the_server_chooses_the_environment(self):
        for name in ("production", "staging"):
            fact = "require 'where_helper'\n" + fact_file("where", "WHERE")
            self.server.put("modules/m/lib/facter/where.rb", fact, name)
            self.server.put("modules/m/lib/where_helper.rb", f"WHERE = '{name}'\n", name)
            self.manifest('file { "$t/where": content => "${facts[where]} $environment" }', name)
        self.node.agent(status=2)
        self.classify_into("staging")
        self.said(self.node.agent("--strict_environment_mode", status=1), "strict_environment_mode is set")
        self.said(self.node.agent(status=2), "restarting agent run with environment 'staging'")
        self.assertEqual((self.target / "where").read_text(), "staging staging")
        self.assertIn("restarting agent run", str(self.node.report()["logs"]))
        self.assertNotIn("restarting", self.node.agent())
        self.said(self.machine("web2.example.com").agent(), "switching agent to 'staging'")
        self.server.stop()
        self.said(self.node.cautious_agent(), "Using cached catalog from environment 'staging'")
        self.said(self.node.cautious_agent("--environment", "other", status=1), "Not using cached catalog because")

    def test_the_cached_catalog(self):
        self.manifest('file { "$t/a": content => Sensitive("one") }')
        self.node.agent(status=2)
        self.assertEqual((self.node.var / "client_data").stat().st_mode & 0o007, 0)
        self.manifest('file { "$t/a": content => "two" }')
        self.said(self.node.agent("--noop"), "(noop)")
        self.node.agent("--use_cached_catalog")
        self.assertEqual(self.node.report()["cached_catalog_status"], "explicitly_requested")

        self.manifest("fail('no luck')")
        self.said(self.node.agent(status=1), "Could not retrieve catalog from remote server: Error 500 on SERVER",
                  "no luck", "Not using cache on failed catalog", "Could not retrieve catalog; skipping run")
        self.assertEqual(self.node.report()["status"], "failed")
        self.server.stop()
        (self.target / "a").unlink()
        self.said(self.node.cautious_agent(status=2), "Using cached catalog", "Could not send report")
        self.assertEqual((self.target / "a").read_text(), "one")
        self.assertEqual(self.node.report()["cached_catalog_status"], "on_failure")

    def test_server_list(self):
        dead, live = f"localhost:{private_port()}", f"localhost:{self.server.port}"
        self.node.configure(server="unused.invalid", serverport=1, server_list=f"{dead},{live}")
        self.server.put("modules/m/files/a", "a")
        self.manifest('file { "$t/a": source => "puppet:///modules/m/a" }')
        self.said(self.node.agent(status=2), "Unable to connect to server from server_list setting")
        self.assertEqual(self.node.report()["server_used"], live)
        self.server.stop()
        # A file whose source is out of reach fails, and is left as it is.
        self.said(self.node.cautious_agent(status=4), "Could not select a functional puppet server", "Using cached")
        self.assertEqual((self.target / "a").read_text(), "a")

    def test_exit_codes_and_hooks(self):
        self.manifest('file { "$t/a": content => "a" } exec { "/bin/false": }')
        self.node.agent(status=6)
        self.said(self.node.agent("--summarize", status=4), "Failure: 1")
        self.node.run("agent", "--onetime", "--no-daemonize")
        (self.target / "a").unlink()
        self.node.agent("--prerun_command", "/bin/false", "--postrun_command", f"/bin/touch {self.target}/b", status=1)
        self.assertEqual(list(files_in(self.target)), ["b"])
        self.node.agent("stray", status=1)

    def test_a_refresh_outlasts_a_failed_dependency_and_its_source(self):
        subscriber = 'exec { "load": command => "/bin/touch $t/loaded", refreshonly => true }'
        self.manifest(f'{subscriber} file {{ "$t/a": content => "a" }} ~> Exec[load] <- exec {{ "/bin/false": }}')
        self.node.agent(status=6)
        self.manifest(subscriber)
        self.node.run("apply", "-e", "notify { 'unrelated': }")
        self.node.agent("--noop")
        self.assertEqual(list(files_in(self.target)), ["a"])
        self.said(self.node.agent(status=2), "Exec[load]: Triggered 'refresh'")
        self.node.agent()

    def test_a_drift_is_told_from_a_new_wish(self):
        self.manifest('file { "$t/a": content => "one" } notify { "always": }')
        self.assertNotIn("corrective", self.node.agent(status=2))
        put(self.target / "a", "edited")
        self.assertEqual(self.node.agent(status=2).count("(corrective)"), 1)
        self.assertTrue(self.node.report()["corrective_change"])
        self.manifest('file { "$t/a": content => "two" }')
        self.assertNotIn("corrective", self.node.agent("--noop") + self.node.agent(status=2))

    def test_trees_links_and_permissions(self):
        self.server.put("modules/m/files/first/run", "first", mode=0o754)
        self.server.put("modules/m/files/second/run", "second")
        self.server.put("modules/m/files/second/sub/more", "more")
        (self.server.environments / "production/modules/m/files/first/link").symlink_to("run")
        put(self.target / "missing/precious", "kept")
        self.manifest("""
            $s = 'puppet:///modules/m'
            file { "$t/all": source => ["$s/first", "$s/second"], recurse => remote, sourceselect => all,
                             source_permissions => use }
            file { "$t/flat": source => "$s/second", recurse => true, recurselimit => 1, checksum => mtime }
            file { "$t/followed": source => "$s/first", recurse => true, links => follow, checksum => md5 }
            file { "$t/named": source => "puppet://localhost:%d/modules/m/first/run" }
            file { "$t/missing": source => "$s/absent", recurse => true, purge => true, force => true }
            """ % self.server.port)
        self.said(self.node.agent(status=6), "Could not retrieve information from environment production")
        self.assertEqual(files_in(self.target), {
            "all/run": b"first", "all/link": b"first", "all/sub/more": b"more", "flat/run": b"second",
            "followed/run": b"first", "followed/link": b"first", "named": b"first", "missing/precious": b"kept"})
        self.assertEqual(os.readlink(self.target / "all/link"), "run")
        self.assertFalse((self.target / "followed/link").is_symlink())
        self.assertEqual((self.target / "all/run").stat().st_mode & 0o777, 0o754)
        self.node.agent(status=4)

    def test_a_static_catalog_keeps_to_its_own_version_of_a_file(self):
        self.server.stop()
        self.server.put("modules/m/files/tree/a", "one")
        self.manifest('file { "$t/a": source => "puppet:///modules/m/tree/a" }'
                      'file { "$t/tree": source => "puppet:///modules/m/tree", recurse => true }')
        shutil.copytree(self.server.environments / "production", self.server.root / "v1")
        self.server.configure(
            code_id_command=put(self.server.root / "id", "#!/bin/sh\necho v1\n", 0o755),
            code_content_command=put(self.server.root / "content",
                                     f'#!/bin/sh\ncat "{self.server.root}/$2/$3"\n', 0o755))
        self.server.serve()
        self.node.agent(status=2)
        self.server.put("modules/m/files/tree/a", "two")
        (self.target / "a").unlink()
        (self.target / "tree/a").unlink()
        self.node.agent("--use_cached_catalog", status=2)
        self.assertEqual(files_in(self.target), {"a": b"one", "tree/a": b"one"})
        self.server.stop()
        self.node.cautious_agent()

    def test_the_filebucket_on_the_server(self):
        self.said(self.node.run("filebucket", "get", "0" * 64, status=1), "not enrolled")
        self.node.run("ssl", "bootstrap")
        digest = self.node.run("filebucket", "backup", put(self.target / "a", "one\n")).split()[-1]
        put(self.target / "a", "two\n")
        self.said(self.node.run("filebucket", "diff", digest, self.target / "a"), "-one\n+two")
        self.node.run("filebucket", "restore", self.target / "a", "0" * 64, status=1)
        self.node.run("filebucket", "restore", self.target / "a", digest)
        self.manifest('filebucket { "b": path => false } '
                      'file { "$t/b": content => "{sha256}%s", backup => b }' % digest)
        self.node.agent(status=2)
        self.assertEqual(files_in(self.target), {"a": b"one\n", "b": b"one\n"})

        put(self.target / "b", "precious")
        self.manifest('filebucket { "b": path => false, port => %d } file { "$t/b": content => "x", backup => b }'
                      % private_port())
        self.said(self.node.agent(status=4), "Could not back up")
        self.assertEqual((self.target / "b").read_text(), "precious")

    def test_facts_are_sent_again_after_the_run(self):
        self.server.put("modules/m/lib/facter/made.rb", fact_file("made", f"File.exist?('{self.target}/a').to_s"))
        self.manifest('file { "$t/a": content => "" }')
        self.node.agent("--resubmit_facts", status=2)
        found = self.server.run("query", 'facts[certname] { name = "made" and value = "true" }')
        self.assertIn("web1.example.com", found)

    def test_disable_and_enable(self):
        self.manifest('file { "$t/a": content => "" }')
        self.node.run("agent", "--disable", "first reason")
        self.node.run("agent", "--disable")
        self.assertEqual(json.loads((self.node.state / "agent_disabled.lock").read_text()),
                         {"disabled_message": "first reason"})
        self.said(self.node.agent(status=1), "administratively disabled (Reason: 'first reason')")
        self.node.run("agent", "--enable")
        self.node.agent(status=2)

    def start_held_run(self, *flags):
        self.manifest("""exec { "/bin/touch $t/started; until [ -e $t/go ]; do sleep 0.05; done": provider => shell }
                         -> file { "$t/after": content => '' }""")
        self.addCleanup(put, self.target / "go", "")
        process = self.node.start("agent", "--test", *flags)
        wait_for((self.target / "started").exists, "the run is under way")
        return process

    def test_one_run_at_a_time(self):
        first = self.start_held_run()
        self.said(self.node.agent(status=1), "already in progress")
        if shutil.which("puppet"):
            self.said(self.node.agent(status=1, program="puppet"), "already in progress")
        second = self.node.start("agent", "--test", "--waitforlock", "1", "--maxwaitforlock", "4m", log="second")
        wait_for(lambda: "Will try again" in self.node.output("second"), "the second run waits")
        put(self.target / "go", "")
        self.assertEqual((first.wait(), second.wait()), (2, 2))
        self.assertFalse((self.node.state / "agent_catalog_run.lock").exists())

    def test_a_killed_run_leaves_nothing_in_the_way(self):
        process = self.start_held_run()
        process.send_signal(signal.SIGKILL)
        process.wait()
        put(self.target / "go", "")
        self.said(self.node.agent(status=2), "/after]/ensure")

    def test_a_run_that_takes_too_long_or_dies_is_reported(self):
        self.server.put("modules/m/lib/facter/odd.rb", fact_file("odd", "sleep"))
        self.said(self.node.agent("--runtimeout", "1", status=1), "did not complete within 1 seconds")
        self.server.put("modules/m/lib/facter/odd.rb", fact_file("odd", "Process.kill('KILL', $$)"))
        self.node.agent(status=1)
        self.assertIn("died", str(self.node.report()["logs"]))
