"""Where a preview finds its code and its nodes, and that it leaves both alone."""

import json
import signal
import subprocess

from rig import wait_for
from scripts.preview.fixtures import RepositoryTest, files_in, hosts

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
            self.assertEqual(messages(self.data(2, "diff", *revisions, directory=self.repo / "manifests")), [expected])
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
        self.bunraku(0, "diff", directory=self.repo / "puppet")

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
        self.assertIn("No differences", self.bunraku(0, "diff", "--preview_cache="))
        self.assertEqual(files_in(self.scratch), before)

    def test_a_fault_in_a_revisions_inventory_names_the_revision_and_the_file(self):
        self.commit({SITE: "", "inventory/nodes/a.example.com.yml": "classes: [", "inventory/classes/c.yml": "{}"})
        self.write({"inventory/nodes/a.example.com.yml": "classes: [c]"})
        self.bunraku(1, "diff", "--class=c")
        self.assertRegex(self.errors, r"in HEAD .*file: inventory/nodes/a.example.com.yml")

    def test_compile_and_lookup_take_the_same_directory_of_facts(self):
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
        directory = self.scratch / name
        directory.mkdir()
        self.git("init", "-q", directory=directory)
        for version in versions:
            self.commit(
                {
                    "manifests/init.pp": f"class {name} {{ notify {{ {name}: message => {name}::version() }} }}",
                    f"lib/puppet/functions/{name}/version.rb": f"""
                    Puppet::Functions.create_function(:'{name}::version') {{ def version = '{version}' }}
                    """,
                },
                directory,
            )
            self.git("tag", version, directory=directory)
        return directory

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

    def test_a_branch_that_no_lock_holds_is_as_a_deploy_would_find_it(self):
        source = self.module("pinned", "v1")
        branch = self.git("branch", "--show-current", directory=source).strip()
        self.commit({"Puppetfile": f"mod 'pinned', git: '{source}', branch: '{branch}'\n", SITE: "include pinned"})
        self.bunraku(0, "check")
        self.commit({"manifests/init.pp": "class pinned { fail('pushed since') }"}, source)
        self.assertIn("pushed since", self.bunraku(1, "check"))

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
        self.git("checkout", "-q", "v1", directory=self.repo / "modules/sub")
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
        report = self.data(2, "diff")
        self.assertEqual([(e["nodes"], e["line"]) for e in report["failures"]], [(["broken"], 2)])
        self.assertEqual(hosts(report["resources"][0]), list("abc"))

    def test_facts_as_facter_writes_them_gain_what_an_agent_adds(self):
        self.write({"b.example.com.json": '{"puppetversion": "7.1.0"}',
                    "c.example.com.json": '{"clientversion": "7.2.0", "clientnoop": true}'}, self.facts)
        self.commit({SITE: ""})
        self.write({SITE: """
            notify { n: message => "${clientversion} ${puppetversion} ${clientnoop}" }
            concat { '/etc/motd': }
            concat::fragment { 'hello': target => '/etc/motd', content => 'Hello' }
            """})
        self.assertEqual(
            [e["attributes"][0]["new"] for e in self.data(2, "diff")["resources"] if e["resource"] == "Notify[n]"],
            ["7.23.0 7.23.0 false", "7.1.0 7.1.0 false", "7.2.0 7.2.0 true"],
        )
        self.bunraku(0, "check")
        self.assertIn("7.23.0 7.23.0 false", self.bunraku(0, "compile", "a.example.com", "--manifest", SITE))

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
                wait_for(lambda: started.exists() or process.poll() is not None, "the compile is under way")
                self.assertIsNone(process.poll())
                process.send_signal(signal.SIGTERM)
                self.assertIn(b"interrupted", process.communicate(timeout=120)[1])
            self.assertEqual(list((self.scratch / "tmp").iterdir()), [])


class PathsIntoTheCheckout(RepositoryTest):
    """Each file says "old" in the commit and "new" in the working tree, and is reached by some other way than usual."""

    def setUp(self):
        super().setUp()
        self.nodes("a")
        # As a server's configuration would name it, without the spaces that lists and commands cannot have.
        self.repo = self.repo.rename(self.scratch / "checkout")
        (self.scratch / "current").symlink_to("checkout")
        (self.scratch / "above").symlink_to(self.scratch)
        self.names = [self.repo, self.scratch / "current", self.scratch / "above/current/../checkout",
                      self.scratch / "code/environments/production"]

    def change(self, files):
        self.commit({name: text.replace("WORD", "old") for name, text in files.items()})
        self.write({name: text.replace("WORD", "new") for name, text in files.items()})

    def assertChanged(self, titles, *flags):
        report = self.data(2, "diff", *flags)
        self.assertEqual(sorted(entry["resource"] for entry in report["resources"]), sorted(titles))
        for entry in report["resources"]:
            [attribute] = entry["attributes"]
            self.assertRegex(attribute.get("diff") or f"-{attribute['old']}\n+{attribute['new']}", r"(?s)-old.*\+new")
        self.commit()
        self.bunraku(0, "diff", *flags)

    def test_every_layer_of_hiera(self):
        def hierarchy(*levels):
            return json.dumps({"version": 5, "hierarchy": [{"name": str(n), **one} for n, one in enumerate(levels)]})

        for name in self.names:
            with self.subTest(name):
                self.write({"conf/hiera.yaml": hierarchy(
                    {"datadir": f"{name}/data", "path": "datadir.yaml"}, {"glob": f"{name}/data/gl*.yaml"},
                    {"path": f"{name}/data/custom.txt", "data_hash": "custom"})}, self.scratch)
                self.change({
                    "hiera.yaml": hierarchy({"path": f"{name}/data/environment.yaml"}),
                    "modules/m/hiera.yaml": hierarchy({"datadir": f"{name}/data", "path": "module.yaml"}),
                    "lib/puppet/functions/custom.rb": """
                        Puppet::Functions.create_function(:custom) do
                          def custom(options, _context) = { 'custom' => `cat #{options['path']}` }
                        end""",
                    "data/custom.txt": "WORD",
                    "data/module.yaml": "m::key: WORD",
                    **{f"data/{key}.yaml": f"{key}: WORD" for key in ("datadir", "glob", "environment")},
                    SITE: "[datadir, glob, environment, custom, m::key].each |$k| "
                          "{ notify { $k: message => lookup($k) } }",
                })
                self.assertChanged([f"Notify[{key}]" for key in ("datadir", "glob", "environment", "custom", "m::key")])

    def test_code_files_templates_programs_and_sources(self):
        readers = {
            "file": "file('{}/text')",
            "template": "template('{}/text')",
            "epp": "epp('{}/text.epp')",
            "ruby": "inline_template('<%= File.read(\"{}/text\") %>')",
            "generate": "generate('/bin/cat', '{}/text')",
            "found": "file(find_file('{}/text'))",
        }
        sources = {"path": "{}/text", "url": "file://{}/text", "mount": "puppet:///extra/text", "link": "{}/link",
                   "module": "puppet:///modules/m/text"}
        for name in self.names:
            with self.subTest(name):
                self.write({"conf/fileserver.conf": f"[extra]\npath {name}\n"}, self.scratch)
                (self.repo / "link").unlink(missing_ok=True)
                (self.repo / "link").symlink_to(name / "text")
                self.change({
                    "environment.conf": f"modulepath = {name}/site\nmanifest = {name}/main.pp\n",
                    "text": "WORD", "text.epp": "WORD", "site/m/files/text": "WORD",
                    "site/m/manifests/init.pp": "class m { notify { 'module': message => WORD } }",
                    "main.pp": "include m notify { 'main': message => WORD } notify { module_directory(m): }\n"
                    + "".join(f"notify {{ '{n}': message => {code.format(name)} }}\n" for n, code in readers.items())
                    + "".join(f"file {{ '/{n}': source => '{url.format(name)}' }}\n" for n, url in sources.items()),
                })
                self.assertChanged([f"Notify[{title}]" for title in (*readers, "module", "main")]
                                   + [f"File[/{title}]" for title in sources])

    def test_links_from_outside_and_settings(self):
        self.write({"code/modules/far/manifests/.keep": ""}, self.scratch)
        (self.scratch / "code/modules/m").symlink_to(self.scratch / "current/elsewhere/m")
        (self.scratch / "code/modules/far/manifests/init.pp").symlink_to(self.repo / "far.pp")
        self.change({
            SITE: "include far notify { 'ruby': message => m::word(); 'inventory': message => $word }",
            "far.pp": "class far { notify { 'far': message => WORD } }",
            "elsewhere/m/lib/puppet/functions/m/word.rb":
                "Puppet::Functions.create_function(:'m::word') { def word = 'WORD' }",
            "listed/nodes/a.example.com.yml": "parameters: {word: WORD}", "listed/classes/c.yml": "{}",
        })
        self.assertChanged(["Notify[far]", "Notify[ruby]", "Notify[inventory]"], f"--inventory={self.names[1]}/listed")

    def test_a_puppetfile(self):
        source = self.scratch / "source"
        source.mkdir()
        self.git("init", "-q", directory=source)
        for word in ("old", "new"):
            self.commit({"manifests/init.pp": f"class pinned {{ notify {{ pinned: message => {word} }} }}"}, source)
            self.git("tag", word, directory=source)
        self.change({
            "Puppetfile": f"moduledir '{self.names[1]}/vendor'\nmod 'pinned', git: '{source}', tag: 'WORD'\n",
            "environment.conf": f"modulepath = {self.repo}/vendor\n", "text": "WORD",
            SITE: f"include pinned notify {{ 'file': message => file('{self.repo}/text') }}",
        })
        self.assertChanged(["Notify[pinned]", "Notify[file]"])
        self.assertEqual(self.data(0, "check")["findings"], [])

    def test_what_is_in_no_revision_is_shared_and_a_file_that_one_side_lacks_is_absent(self):
        self.facts = self.facts.rename(self.repo / "facts")
        self.write({".gitignore": "ignored\n", "ignored": "unseen", SITE: f"""
            notify {{ 'added': message => file('{self.repo}/added', '{self.repo}/.gitignore') ?
              {{ 'new' => new, default => old }} }}
            notify {{ 'ignored': message => file('{self.repo}/ignored') }}
            """})
        self.git("add", ".gitignore", SITE)
        self.git("commit", "-q", "-m", "without the facts")
        self.write({"added": "new"})
        self.assertChanged(["Notify[added]"])
        self.write({SITE: f"file {{ '/k': source => '{self.repo}/ignored' }}"})
        self.assertNotIn("unseen", self.bunraku(2, "diff"))
