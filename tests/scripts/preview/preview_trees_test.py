"""Where a preview finds its code and its nodes, and that it leaves both alone."""

import signal
import subprocess
import time
import unittest

from preview_support import RepositoryTest, files_in, hosts

SITE = "manifests/site.pp"


def messages(report):
    return [
        (a["old"], a["new"]) for entry in report["resources"] for a in entry["attributes"] if a["name"] == "message"
    ]


class Trees(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a", "b")

    def test_revisions_and_ranges(self):
        self.commit({SITE: "notify { n: message => one }"})
        self.git("checkout", "-q", "-b", "topic")
        self.commit({SITE: "notify { n: message => topic }"})
        self.git("checkout", "-q", "production")
        self.commit({SITE: "notify { n: message => two }"})
        self.write({SITE: "notify { n: message => edited }"})
        before = files_in(self.repo)
        for revisions, expected in (
            ([], ("two", "edited")),
            (["HEAD~"], ("one", "edited")),
            (["topic", "HEAD"], ("topic", "two")),
            (["..topic"], ("two", "topic")),
            (["production...topic"], ("one", "topic")),
        ):
            self.assertEqual(messages(self.data(2, "diff", *revisions, folder=self.repo / "manifests")), [expected])
        self.assertEqual(files_in(self.repo), before)
        self.assertFalse((self.scratch / "var").exists())
        self.bunraku(1, "diff", "nowhere")
        self.assertIn("no commit named 'nowhere'", self.errors)

    def test_the_path_of_the_checkout_is_no_difference(self):
        self.write({"shared/far/manifests/init.pp": "class far {}"}, self.scratch)
        self.commit(
            {
                "puppet/environment.conf": "modulepath = site:../../shared\nconfig_version = scripts/absent.sh\n",
                "puppet/" + SITE: """
                include far
                notify { $settings::manifest: message => [$settings::modulepath, $settings::environmentpath] }
                notify { module_directory(m): }
                file { '/f': content => template('m/t.erb') }
                notify { 'key': message => file('m/key') }
                """,
                "puppet/site/m/templates/t.erb": "<%= file %> <%= __FILE__ %>",
                "puppet/site/m/files/.keep": "",
                ".gitignore": "key\n",
                "puppet/site/m/files/key": "ignored by git",
                ".gitattributes": "*.erb export-ignore\n",
            }
        )
        self.bunraku(0, "diff", folder=self.repo / "puppet")

    def test_paths_and_links_that_lead_out_of_the_checkout_lead_to_the_same_place_on_both_sides(self):
        inner = self.scratch / "environments/production"
        inner.parent.mkdir()
        self.repo = self.repo.rename(inner)
        self.write(
            {
                "modules/far/manifests/init.pp": "class far {}",
                "linked/manifests/init.pp": "class linked {}",
                "environments/production.index": "not git's",
            },
            self.scratch,
        )
        self.write({"environment.conf": "modulepath = site:../../modules", "site/.keep": ""})
        (self.repo / "site/linked").symlink_to("../../../linked")
        self.commit({SITE: "include far, linked"})
        before = files_in(self.scratch)
        self.assertIn("No differences", self.bunraku(0, "diff"))
        self.assertEqual(files_in(self.scratch), before)

    def test_a_fault_in_a_revisions_inventory_names_the_revision_and_the_file(self):
        self.commit({SITE: "", "inventory/nodes/a.example.com.yml": "classes: [", "inventory/classes/c.yml": "{}"})
        self.write({"inventory/nodes/a.example.com.yml": "classes: [c]"})
        self.bunraku(1, "diff", "--class=c")
        self.assertRegex(self.errors, r"in HEAD .*file: inventory/nodes/a.example.com.yml")

    def test_compile_and_lookup_take_the_same_folder_of_facts(self):
        self.use_example(1)
        flags = [f"--environmentpath={self.scratch}", "--environment=fleet"]
        (self.scratch / "fleet").symlink_to(self.repo)
        self.assertIn('"Role::Web"', self.bunraku(0, "compile", "web0001.example.com", *flags))
        lookup = ["lookup", "profile::base::time::servers", "--node=web0001.example.com", *flags]
        self.assertIn("ntp1.ams", self.bunraku(0, *lookup))
        self.assertIn("ntp1.ams", self.bunraku(0, *lookup, "--facts=../facts/web0001.example.com.json", facts=False))
        self.bunraku(1, "compile", "web0002.example.com", *flags)
        self.assertIn("has no facts for web0002.example.com", self.errors)

    def test_slips_on_the_command_line_get_advice(self):
        self.commit({SITE: ""})
        for arguments, advice in (
            (["diff", "a*"], "--node GLOB"),
            (["diff", "--class=role::web"], "--class knows only"),
            (["check", SITE], "its arguments are nodes' names"),
            (["why", "a", "key"], "did you mean 'a.example.com'"),
        ):
            self.bunraku(1, *arguments)
            self.assertIn(advice, self.errors)

    def module(self, name, *versions):
        folder = self.scratch / name
        folder.mkdir()
        self.git("init", "-q", folder=folder)
        for version in versions:
            self.commit(
                {
                    "manifests/init.pp": f"class {name} {{ notify {{ {name}: message => {name}::version() }} }}",
                    f"lib/puppet/functions/{name}/version.rb": f"""
                    Puppet::Functions.create_function(:'{name}::version') {{ def version = '{version}' }}
                    """,
                },
                folder,
            )
            self.git("tag", version, folder=folder)
        return folder

    def test_each_side_has_its_own_pinned_modules_and_their_ruby(self):
        source = self.module("pinned", "v1", "v2")
        self.commit(
            {
                "Puppetfile": f"mod 'pinned', git: '{source}', tag: 'v1'\n",
                ".gitignore": "modules/*\n!modules/own\n",
                SITE: "include pinned, own\nif defined(stale) { fail('left by an earlier deploy') }",
                "modules/own/manifests/init.pp": "class own {}",
                "modules/stale/manifests/init.pp": "class stale {}",
                "modules/pinned/manifests/init.pp": "class pinned { fail('the copy in the checkout') }",
            }
        )
        self.edit("Puppetfile", "v1", "v2")
        before = files_in(self.repo)
        self.assertEqual(messages(self.data(2, "diff")), [("v1", "v2")])
        self.assertEqual(self.data(0, "check")["findings"], [])
        self.assertIn("modules/pinned/manifests/init.pp:1", self.bunraku(0, "why", "a.example.com", "Notify[pinned]"))
        self.assertEqual(files_in(self.repo), before)
        self.assertIn("the copy in the checkout", self.bunraku(1, "diff", "--installed-modules"))

    def test_submodules(self):
        self.git(
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "--quiet",
            "add",
            self.module("sub", "v1", "v2"),
            "modules/sub",
        )
        self.commit({SITE: "include sub"})
        self.git("checkout", "-q", "v1", folder=self.repo / "modules/sub")
        self.assertEqual(messages(self.data(2, "diff")), [("v2", "v1")])

    def test_the_inventory_is_part_of_each_revision(self):
        self.commit(
            {
                "modules/m/manifests/init.pp": "class m ($word) { notify { n: message => $word } }",
                "inventory/classes/talker.yml": "applications: [m]\nparameters:\n  m::word: old\n",
                "inventory/nodes/a.example.com.yml": "classes: [talker]\n",
                "inventory/nodes/b.example.com.yml": "classes: [talker]\n",
            }
        )
        self.edit("inventory/classes/talker.yml", "old", "new")
        for flags in ([], ["--node_terminus=inventory", "--inventory=inventory"]):
            self.assertEqual(messages(self.data(2, "diff", *flags)), [("old", "new")])
        self.write({"inventory/nodes/b.example.com.yml": "classes: []\n"})
        self.assertEqual(self.data(2, "diff", "--class=talker")["node_count"], 2)

    def test_selectors_and_yaml_facts(self):
        self.write(
            {"c.example.com.yaml": "--- !ruby/object:Puppet::Node::Facts\nname: c.example.com\nvalues:\n  number: 7\n"},
            self.facts,
        )
        self.commit({SITE: ""})
        self.write({SITE: "notify { n: }"})
        for flags, expected in (([], "abc"), (["--node=a*"], "a"), (["--not=a*"], "bc"), (["--fact=number=7"], "c")):
            self.assertEqual(hosts(self.data(2, "diff", *flags)["resources"][0]), list(expected))
        self.bunraku(1, "diff", "--node=z*")
        self.write({"broken.json": "{\n]"}, self.facts)
        report = self.data(1, "diff")
        self.assertEqual([(e["nodes"], e["line"]) for e in report["failures"]], [(["broken"], 2)])
        self.assertEqual(hosts(report["resources"][0]), list("abc"))

    def test_the_store_gives_nodes_and_exports_and_is_not_written(self):
        self.commit({SITE: ""})
        self.bunraku(1, "diff", facts=False)
        self.assertIn("--facts DIR", self.errors)
        self.bunraku(0, "facts", "import", self.facts, facts=False)
        self.write({SITE: """
            @@notify { "from ${hostname}": }
            Notify <<| |>>
            notify { 'count': message => puppetdb_query('nodes[certname] {}').length }
            """})

        def contents():
            files = files_in(self.scratch / "var")
            return {path: data for path, (_, data) in files.items() if not path.name.endswith(("-shm", "-wal"))}

        before = contents()
        self.assertEqual(messages(self.data(2, "diff", "--storeconfigs", facts=False)), [(None, 2)])
        self.bunraku(0, "check", "--storeconfigs", facts=False)
        self.bunraku(0, "why", "a.example.com", "Notify[count]", "--storeconfigs", facts=False)
        self.assertEqual(contents(), before)

    def test_an_interrupt_leaves_nothing_behind(self):
        started = self.scratch / "started"
        self.commit(
            {SITE: f"generate('/bin/sh', '-c', 'echo $$ >{started}.$$; mv {started}.$$ {started}; exec sleep 600')"}
        )
        for arguments in (["diff"], ["check"], ["why", "a.example.com", "key"]):
            started.unlink(missing_ok=True)
            with subprocess.Popen(
                self.command(*arguments), cwd=self.repo, env=self.environment, stderr=subprocess.PIPE
            ) as process:
                while not started.exists():
                    self.assertIsNone(process.poll())
                    time.sleep(0.02)
                process.send_signal(signal.SIGTERM)
                self.assertIn(b"interrupted", process.communicate(timeout=120)[1])
            self.assertEqual(list((self.scratch / "tmp").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
