"""Which nodes a preview compiles again, what it keeps between runs, and the commands that name a change's nodes."""

import os
import shutil
import subprocess

from rig import fake_clock, write
from rig.needs import needs
from scripts.preview.fixtures import RepositoryTest, files_in, hosts

SITE = "manifests/site.pp"
ASK = "modules/db/lib/puppet/functions/ask.rb"
ROLES = "node /^web/ { include web }\nnode /^db/ { include db }\n"


def ruby_function(body):
    return f"Puppet::Functions.create_function(:ask) do\n  def ask\n    {body}\n  end\nend\n"


class ReachTest(RepositoryTest):
    """Two web nodes and a database node, whose classes share nothing."""

    def setUp(self):
        super().setUp()
        self.nodes("db", "web1", "web2")
        self.cache = self.scratch / ".cache/bunraku/previews/records"
        self.commit({
            SITE: ROLES,
            "hiera.yaml": "version: 5\nhierarchy: [{name: common, path: common.yaml}]\n",
            "data/common.yaml": "web::word: w\ndb::word: d\n",
            "modules/web/manifests/init.pp": "class web ($word) { notify { web: message => $word } }",
            "modules/db/manifests/init.pp": "class db ($word) { notify { db: message => $word } }",
        })

    def db_does(self, code, files=None):
        self.commit({"modules/db/manifests/init.pp": f"class db ($word) {{ {code} }}", **(files or {})})

    def compiled(self, status, *arguments, **options):
        return self.data(status, *arguments, **options)["compiled_nodes"]


class WhatIsCompiled(ReachTest):
    def test_a_second_run_compiles_nothing_unless_it_is_full(self):
        for command in ("diff", "check"):
            self.assertEqual([self.compiled(0, command), self.compiled(0, command)], [3, 0])
            self.assertEqual(self.compiled(0, command, "--full"), 3)

    def test_an_edit_reaches_only_those_that_read_it(self):
        self.db_does("file { '/a': content => epp('db/a.epp') } file { '/b': source => 'puppet:///modules/db/b' } "
                     "notify { c: message => [db::c(), $word =~ Db::D] }",
                     {"modules/db/templates/a.epp": "one", "modules/db/files/b": "one",
                      "modules/db/functions/c.pp": "function db::c() { one }",
                      "modules/db/types/d.pp": "type Db::D = Enum[d, one]"})
        self.compiled(0, "diff")
        for name, old, new in [("modules/db/templates/a.epp", "one", "two"), ("modules/db/files/b", "one", "two"),
                               ("modules/db/functions/c.pp", "one", "two"), ("modules/db/types/d.pp", "[d,", "["),
                               ("modules/db/manifests/init.pp", "'/a", "'/z"), ("data/common.yaml", ": d", ": e")]:
            with self.subTest(name):
                self.edit(name, old, new)
                self.assertEqual(self.compiled(2, "diff"), 1)
                self.git("checkout", "-q", ".")
        self.write({"data/common.yaml": "# In another order.\nunread: 1\ndb::word: d\nweb::word: 'w'\n", "README": ""})
        self.assertEqual(self.compiled(0, "diff"), 0)

    def test_facts_and_settings_count(self):
        self.compiled(0, "diff")
        (self.facts / "db.example.com.json").write_text('{"other": 1}')
        self.assertEqual(self.compiled(0, "diff"), 1)
        self.assertEqual(self.compiled(0, "diff", "--strict=error"), 3)

    def test_a_failure_is_remembered_with_its_words(self):
        self.db_does("fail('no disk')")
        first = self.data(0, "diff")
        self.assertEqual(self.data(0, "diff"), first | {"compiled_nodes": 0})
        self.assertEqual(first["failures"][0]["message"], "no disk")

    def test_a_change_of_the_store_reaches_the_nodes_that_ask_it(self):
        self.db_does("if puppetdb_query('nodes[certname] {}').length > 3 { include late }",
                     {"modules/late/manifests/init.pp": "class late { notify { one: } }"})
        self.bunraku(0, "facts", "import", self.facts, facts=False)
        self.edit("modules/late/manifests/init.pp", "one", "two")
        self.assertEqual([self.compiled(0, "diff"), self.compiled(0, "diff")], [3, 0])
        write(self.scratch / "more/new.example.com.json", "{}")
        self.bunraku(0, "facts", "import", self.scratch / "more", facts=False)
        self.assertEqual(self.compiled(2, "diff"), 1)

    def test_so_does_it_those_whose_ruby_asks_puppetdb(self):
        self.db_does("if db::count() > 3 { include late }", {
            "modules/late/manifests/init.pp": "class late { notify { one: } }",
            "modules/db/lib/puppet/functions/db/count.rb": """require 'puppet/util/puppetdb'
                Puppet::Functions.create_function(:'db::count') do
                  def count
                    url = Puppet::Util::Puppetdb.config.server_urls.first + '/pdb/query/v4?query=nodes%7B%7D'
                    JSON.parse(Puppet.runtime[:http].get(url).body).size
                  end
                end"""})
        self.bunraku(0, "facts", "import", self.facts, facts=False)
        self.edit("modules/late/manifests/init.pp", "one", "two")
        self.assertEqual([self.compiled(0, "diff"), self.compiled(0, "diff")], [3, 0])
        write(self.scratch / "more/new.example.com.json", "{}")
        self.bunraku(0, "facts", "import", self.scratch / "more", facts=False)
        self.assertEqual(self.compiled(2, "diff"), 1)

    def test_a_program_that_is_led_into_the_code_may_read_anything(self):
        self.db_does("notify { db: message => generate('/bin/sh', '-c', \"cat '${module_directory(db)}/../../x'\") }",
                     {"x": "one"})
        self.assertEqual([self.compiled(0, "diff"), self.compiled(0, "diff")], [3, 1])
        self.edit("x", "one", "two")
        self.assertEqual(self.compiled(2, "diff"), 1)

    def test_a_program_of_the_sites_own_is_always_run_and_a_file_that_a_system_one_names_counts(self):
        script, outside = self.scratch / "script", self.scratch / "outside"
        write(script, "#!/bin/sh\necho steady\n", 0o755)
        self.db_does(f"generate('{script}')")
        self.assertEqual([self.compiled(0, "check"), self.compiled(0, "check")], [3, 1])
        self.db_does(f"generate('/bin/sh', '{script}')")
        self.assertEqual([self.compiled(0, "check"), self.compiled(0, "check")], [1, 1])
        write(outside, "good")
        self.db_does(f"if generate('/bin/cat', '{outside}') != good {{ fail(bad) }}")
        self.assertEqual([self.compiled(0, "check"), self.compiled(0, "check")], [1, 0])
        write(outside, "bad")
        self.assertEqual(self.compiled(1, "check"), 1)

    def test_a_node_that_is_unstable_stays_so(self):
        self.db_does("notify { db: message => generate('/bin/date', '+%N') }")
        for compiled in (3, 1):
            document = self.data(0, "diff")
            self.assertEqual((document["compiled_nodes"], hosts(document["unstable"][0])), (compiled, ["db"]))

    def test_no_belief_that_chance_is_harmless_hides_an_unstable_node(self):
        self.nodes(*(f"web{number}" for number in range(3, 20)), "zdb")
        self.commit({SITE: "node /^web/ { $unused = Timestamp() } node default { include db }"})
        self.db_does("notify { db: message => Timestamp().strftime('%N') }")
        self.compiled(0, "diff", "--ignore=Notify")
        self.assertEqual(hosts(self.data(0, "diff", "--jobs=2")["unstable"][0]), ["db", "zdb"])

    def test_a_random_value_that_ruby_keeps_differs_as_in_a_full_run(self):
        self.commit({SITE: "notify { n: message => ask() }", ASK: ruby_function("$kept ||= rand(1 << 60).to_s")})
        for _ in range(2):
            self.assertEqual(len(self.data(2, "diff", "--jobs=2")["changed_nodes"]), 3)

    def test_what_ruby_reads_counts_however_it_reads_it(self):
        readers = ["open(PATH, &:read)", "Pathname(PATH).read", "Pathname(PATH).size.to_s", "IO.readlines(PATH).join",
                   "Dir.chdir(File.dirname(PATH)) { File.read('x') }", "`cat '#{PATH}'`",
                   "Puppet::Util::Execution.execute(['/bin/cat', PATH]).to_s", "load(PATH) && $word.to_s",
                   "File.read(PATH, 1000)", "File.open(PATH, 'a+', &:read)", "File::Stat.new(PATH).size.to_s",
                   "test('s', PATH).to_s", "OpenSSL::Config.load(PATH + '.cnf').to_s"]
        for reader in readers:
            with self.subTest(reader):
                body = reader.replace("PATH", "File.expand_path('../../../x', __dir__)")
                self.db_does("notify { db: message => ask() }",
                             {"modules/db/x": "$word = 1", "modules/db/x.cnf": "a = 1", ASK: ruby_function(body)})
                self.compiled(0, "diff")
                self.write({"modules/db/x": "$word = 22", "modules/db/x.cnf": "a = 2"})
                self.assertEqual(hosts(self.data(2, "diff")["resources"][0]), ["db"])

    def test_a_variable_that_ruby_reads_counts(self):
        for reader in ("ENV['FLAG']", "ENV.values_at('FLAG').first", "ENV.to_h['FLAG']"):
            with self.subTest(reader):
                self.db_does("ask()", {ASK: ruby_function(f"raise 'set' if {reader}")})
                self.compiled(0, "check")
                self.environment["FLAG"] = "1"
                self.compiled(1, "check")
                del self.environment["FLAG"]

    def test_a_backend_depends_on_its_own_files_alone_unless_it_can_keep_them(self):
        backend = """
            Puppet::Functions.create_function(:shelf) do
              def shelf(key, options, context)
                context.not_found unless key.end_with?('::shelved')
                KEEP context.cached_file_data("#{options['path']}/#{key[0]}")
              end
            end
            """
        self.nodes("web3", "web4")
        self.commit({"hiera.yaml": "version: 5\nhierarchy: [{name: a, path: shelf, lookup_key: shelf}]",
                     "data/shelf/d": "one", "data/shelf/w": "one",
                     SITE: "notify { n: message => lookup(\"${facts[hostname]}::shelved\") }"})
        for keep, edited, compiled in (("", "d", 1), ("($kept ||= {})[key[0]] ||=", "w", 4)):
            self.commit({"lib/puppet/functions/shelf.rb": backend.replace("KEEP", keep)})
            self.compiled(0, "diff", "--jobs=2")
            self.write({f"data/shelf/{edited}": "two"})
            document = self.data(2, "diff", "--jobs=2")
            self.assertEqual((document["compiled_nodes"], len(document["changed_nodes"])), (compiled, compiled))

    def test_a_path_into_the_checkout_within_a_command_means_each_sides_own(self):
        command = f"cd '{self.repo}' && cat x | tr a-z A-Z"
        for code in (f'generate("/bin/sh", "-c", "{command}")', "ask()"):
            self.db_does(f"notify {{ n: message => {code} }}", {"x": "one", ASK: ruby_function(f"`{command}`")})
            self.write({"x": "two"})
            for flags in ([], ["--full"]):
                self.assertIn('"ONE" -> "TWO"', self.bunraku(2, "diff", *flags))

    def test_what_a_source_gives_only_when_asked(self):
        self.db_does("file { '/d': source => 'puppet:///modules/db/d', recurse => true, links => follow } "
                     "file { '/s': source => 'puppet:///modules/db/d/s', source_permissions => use }",
                     {"shared/a": "one\n", "modules/db/files/d/s": ""})
        (self.repo / "modules/db/files/d/link").symlink_to("../../../../shared")
        self.commit()
        self.compiled(0, "diff")
        self.write({"shared/a": "two\n"})
        self.assertIn("+two", self.bunraku(2, "diff"))
        self.assertEqual(hosts(self.data(0, "why", "--file", "shared/a")), ["db"])
        self.commit()
        (self.repo / "modules/db/files/d/s").chmod(0o755)
        self.assertEqual([entry["resource"] for entry in self.data(2, "diff")["resources"]], ["File[/s]"])

    def test_bytes_differ_from_the_same_text(self):
        self.db_does("notify { n: message => $word.length }", {"data/common.yaml": "web::word: w\ndb::word: é\n"})
        self.edit("data/common.yaml", "é", "!!binary w6k=")
        self.compiled(2, "diff")

    def test_a_warning_about_data_does_not_depend_on_which_node_read_it_first(self):
        self.compiled(0, "check")
        self.write({"data/common.yaml": "web::word: w\ndb::word: d\nother: \u00a0a\n"})
        self.assertEqual(self.data(0, "check")["findings"], self.data(0, "check", "--full")["findings"])

    def test_a_preview_leaves_ruby_an_open_file_as_it_is(self):
        body = "t = Tempfile.new; t.write('head body'); t.seek(5); IO.copy_stream(t, out = StringIO.new); " \
               "t.close!; out.string"
        self.db_does("if ask() != body { fail(ask()) }", {ASK: ruby_function(body)})
        self.compiled(0, "check")

    def test_no_node_sees_what_a_manifest_defined_for_another(self):
        self.commit({"modules/db/manifests/init.pp": "class db ($word) { include db::a }",
                     "modules/db/manifests/a.pp": "class db::a { } class db::a::b { }",
                     "modules/db/manifests/a/b.pp": "class db::a::b { notify { own_file: } }",
                     "modules/web/manifests/init.pp": "class web ($word) { include db::a::b }"})
        self.edit("modules/db/manifests/a/b.pp", "own_file", "changed")
        for flags in (["--full"], []):
            self.assertEqual(hosts(self.data(2, "diff", "--jobs=2", *flags)["resources"][0]), ["web1", "web2"])


class TheCache(ReachTest):
    def test_it_serves_another_checkout_and_holds_no_value(self):
        self.commit({"data/common.yaml": "web::word: hunter2-of-web\ndb::word: d\n"})
        self.compiled(0, "diff", f"--preview_cache={self.scratch}/first")
        self.git("clone", "-q", self.repo, self.scratch / "clone")
        shutil.copytree(self.scratch / "first", self.scratch / "second")
        self.assertEqual(self.compiled(0, "diff", f"--preview_cache={self.scratch}/second",
                                       directory=self.scratch / "clone"), 0)
        stored = b"".join(content for _, content in files_in(self.scratch / "second").values())
        self.assertIn(b"web::word", stored)
        self.assertNotIn(b"hunter2", stored)

    def test_a_node_whose_questions_hold_a_secret_is_not_remembered(self):
        self.bunraku(0, "facts", "import", self.facts, facts=False)
        for code in ('puppetdb_query("nodes { certname = \'${secret}\' }")', 'lookup("a::${secret}", Any, first, 1)'):
            self.db_does(f"$secret = Sensitive('hunter2').unwrap {code}")
            for command in ("diff", "check"):
                self.compiled(0, command)
                self.assertEqual(self.compiled(0, command), 1)
        self.assertNotIn(b"hunter2", b"".join(content for _, content in files_in(self.cache).values()))

    def test_a_damaged_one_is_made_again(self):
        self.compiled(0, "diff")
        (entry,) = self.cache.iterdir()
        for damage in (lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda _: b""):
            entry.write_bytes(damage(entry.read_bytes()))
            self.assertEqual([self.compiled(0, "diff"), self.compiled(0, "diff")], [3, 0])

    def test_one_that_others_could_write_is_not_trusted(self):
        self.compiled(0, "diff")
        self.cache.chmod(0o777)
        self.assertEqual(self.compiled(0, "diff", f"--preview_cache={self.cache.parent}"), 3)
        self.assertIn("mode 0700", self.errors)

    def test_an_empty_setting_keeps_nothing(self):
        self.assertEqual([self.compiled(0, "diff", "--preview_cache=") for _ in range(2)], [3, 3])
        self.assertFalse(self.cache.exists())

    @needs("faketime")
    def test_a_record_lasts_for_a_day(self):
        self.compiled(0, "diff")
        for hours, compiled in ((23, 0), (25, 3)):
            self.environment |= fake_clock(FAKETIME=f"+{hours}h")
            self.assertEqual(self.compiled(0, "diff"), compiled)

    def test_a_file_that_is_edited_during_a_run_is_not_remembered(self):
        inside, gate = self.repo / "modules/db/files/x", self.scratch / "gate"
        os.mkfifo(gate)
        self.db_does(f"if file('db/x') == bad {{ fail(bad) }} generate('/bin/cat', '{gate}')",
                     {"modules/db/files/x": "good"})
        with subprocess.Popen(self.command("check"), cwd=self.repo, env=self.environment,
                              stdout=subprocess.DEVNULL) as process:
            # This opens once the compile has read the file and is waiting.
            with open(gate, "wb"):
                inside.write_text("bad")
            self.assertEqual(process.wait(), 0)
        self.assertEqual(self.compiled(1, "check"), 1)


class NamingNodes(ReachTest):
    def test_nodes_affected_by_a_revision(self):
        self.assertEqual(self.bunraku(0, "nodes", "--affected-by", "HEAD"), "")
        self.edit("data/common.yaml", ": w", ": x")
        self.edit("modules/db/manifests/init.pp", "class", "# Reached, but not altered.\nclass")
        self.write({".bunraku-diff-ignore": "Notify\nClass\n"})
        self.assertEqual(self.bunraku(0, "nodes", "--affected-by", "HEAD"), "web1.example.com\nweb2.example.com\n")
        self.assertEqual(self.bunraku(0, "nodes", "--affected-by=HEAD", "--not=web1*", "-C", self.repo,
                                      directory=self.scratch), "web2.example.com\n")
        self.bunraku(1, "nodes", "--affected-by", "nonesuch")
        self.assertIn("no commit named 'nonesuch'", self.errors)

    def test_it_selects_for_run_and_for_a_rollout(self):
        self.bunraku(0, "facts", "import", self.facts, facts=False)
        (self.scratch / "code/environments").mkdir(parents=True)
        (self.scratch / "code/environments/production").symlink_to(self.repo)
        self.edit("data/common.yaml", ": d", ": e")
        plan = write(self.scratch / "plan.yaml", "stages:\n- {name: a, nodes: 'web*'}\n- {name: b, nodes: '*'}\n")

        def planned(*arguments):
            output = self.bunraku(0, *arguments, "--plan", "--transport=local", facts=False)
            return [host for host in ("db", "web1", "web2") if f"{host}.example.com" in output]

        self.assertEqual(planned("run", "--affected-by=HEAD"), ["db"])
        self.assertEqual(planned("rollout", plan, "--affected-by=HEAD"), ["db"])
        write(plan, "stages:\n- {name: a, nodes: {name: 'web*', affected_by: HEAD}}\n")
        self.assertEqual(planned("rollout", plan), [])
        self.bunraku(0, "rollout", plan, "--transport=local", facts=False)
        self.bunraku(1, "run", "nonesuch", "--affected-by=HEAD", facts=False)
        self.assertIn("no node matches nonesuch", self.errors)

    def test_why_lists_the_nodes_that_use_a_file(self):
        self.db_does("file { '/b': source => 'puppet:///modules/db/tree', recurse => true } defined('db::later')",
                     {"modules/db/files/tree/leaf": "", "modules/db/files/unused": ""})
        everyone = ["db", "web1", "web2"]
        for path, expected in [("modules/web/manifests/init.pp", everyone[1:]), ("modules/web/", everyone[1:]),
                               ("modules/db/files/tree/leaf", ["db"]), ("modules/db/manifests/later.pp", ["db"]),
                               (self.repo / "data/common.yaml", everyone), (SITE, everyone)]:
            with self.subTest(path):
                self.assertEqual(hosts(self.data(0, "why", "--file", path)), expected)
        self.assertEqual(self.bunraku(0, "why", "--file", "manifests", directory=self.repo / "modules/db"),
                         "db.example.com\n")
        self.assertEqual(self.bunraku(1, "why", "--file", "modules/db/files/unused"), "")
        self.assertIn("none of 3 nodes uses modules/db/files/unused", self.errors)
        self.assertEqual(len(self.bunraku(0, "why", "--file", "environment.conf").split()), 3)
        self.assertIn("some of these may not need it", self.errors)
