"""Where `bunraku rspec` gets the modules that a suite needs."""
# needs: rspec

import json
import os
import shutil

from rig import PROGRAM, run
from scripts.deploy.fixtures import SiteTest, snapshot, write
from scripts.deploy.loopback_forge import manifest, metadata

SPEC = """require 'rspec-puppet'
describe 'own', type: :class do
  let(:pre_condition) { ENV['INCLUDED'].split.map { |name| "include #{name}" } }
  it { puts catalogue.resources.select { |one| one.type == 'Notify' }.map { |one| "said #{one.title}" } }
end
"""


class FixtureTest(SiteTest):
    def setUp(self):
        super().setUp()
        self.project = self.top / "puppet-own"
        self.fixtures = self.project / "spec/fixtures/modules"
        write(self.project, {"spec/classes/own_spec.rb": SPEC})

    def own_module(self, needs=None):
        write(self.project, {"metadata.json": json.dumps(metadata("me-own", "1.0.0", needs)),
                             "manifests/init.pp": manifest("own", "here")})

    def declare(self, text):
        write(self.project, {".fixtures.yml": text})

    def rspec(self, included="", *flags, status=0, **variables):
        """What the included classes say."""
        done = run([PROGRAM, "rspec", "--forge", self.forge.url, *flags], status, cwd=self.project,
                   env={**self.variables, "INCLUDED": included, **variables})
        self.said = done.stdout + done.stderr
        said = [line.partition("said ")[2] for line in done.stdout.splitlines() if "said " in line]
        return sorted(set(said) - {"own here"})

    def go_offline(self):
        self.forge.reachable = False
        shutil.rmtree(self.top / ".cache/bunraku")
        shutil.rmtree(self.top / "git", ignore_errors=True)


class FromFixturesFile(FixtureTest):
    def setUp(self):
        super().setUp()
        self.own_module()

    def test_every_kind_of_entry(self):
        self.module("plain", "main", branch="main")
        self.module("tagged", "v1", tag="v1")
        self.module("tagged", "later")
        self.module("branched", "master")
        self.module("branched", "next", branch="next")
        self.git(self.top / "git/branched.git", "switch", "master")
        self.commit("many", {"dist/part/manifests/init.pp": manifest("part", "inside")})
        for version in ("1.0.0", "2.0.0"):
            self.forge.publish("a-pinned", version, {"a/unwanted": ">= 1.0.0"})
            self.forge.publish("a-newest", version)
        write(self.project, {"spec/site/manifests/init.pp": manifest("site", "linked")})
        self.declare(f"""fixtures:
          repositories:
            plain: {self.url('plain')}
            tagged: {{repo: '{self.url('tagged')}', ref: v1}}
            branched: {{repo: '{self.url('branched')}', branch: next}}
            part: {{repo: "#{{ENV['HOME']}}/git/many.git", subdir: dist/part}}
            obsolete: {{repo: '{self.url('absent')}', puppet_version: '< 6.0.0'}}
          forge_modules:
            pinned: {{repo: a/pinned, ref: 1.0.0}}
            newest: a-newest
          symlinks:
            site: "#{{File.join(source_dir, 'spec')}}/site"
        """)
        names = "branched newest part pinned plain site tagged"
        expected = ["branched next", "newest 2.0.0", "part inside", "pinned 1.0.0", "plain main", "site linked",
                    "tagged v1"]
        self.assertEqual(self.rspec(names), expected)
        self.assertEqual(sorted(os.listdir(self.fixtures)), sorted([".repositories", "own", *names.split()]))

        self.go_offline()
        self.project = self.project.rename(self.top / "moved")
        before = snapshot(self.project, skipped=())
        self.assertEqual(self.rspec(names), expected)
        self.assertNotIn("fixture", self.said)
        self.assertEqual(snapshot(self.project, skipped=()), before)

    def test_versions_stay_until_the_entry_changes_or_an_update(self):
        self.module("moving", "one")
        self.forge.publish("a-open", "1.0.0")
        entries = f"fixtures:\n  repositories: {{moving: '{self.url('moving')}'}}\n  forge_modules:\n    open: "
        self.declare(entries + "a/open")
        self.rspec()
        self.module("moving", "two")
        self.forge.publish("a-open", "2.0.0")
        self.assertEqual(self.rspec("moving open"), ["moving one", "open 1.0.0"])
        self.assertEqual(self.rspec("moving open", "--update-fixtures"), ["moving two", "open 2.0.0"])
        self.declare(entries + "{repo: a/open, ref: 1.0.0}")
        self.assertEqual(self.rspec("moving open"), ["moving two", "open 1.0.0"])
        self.declare("")
        self.rspec()
        self.assertEqual(os.listdir(self.fixtures), ["own"])

    def test_a_subdirectory_can_come_and_go(self):
        self.commit("lib", {"manifests/init.pp": manifest("lib", "top"), "in/manifests/init.pp": manifest("lib", "in")})
        for options, said in (("", "lib top"), ("subdir: in", "lib in"), ("", "lib top")):
            self.declare(f"fixtures: {{repositories: {{lib: {{repo: ../git/lib.git, {options}}}}}}}")
            self.assertEqual(self.rspec("lib"), [said])
        self.declare("fixtures: {repositories: {lib: {repo: ../git/lib.git, subdir: out}}}")
        self.rspec(status=1)
        self.assert_said("has no directory out")

    def test_edits_are_never_lost(self):
        for version in ("1.0.0", "2.0.0"):
            self.forge.publish("a-lib", version)
        self.declare("fixtures: {forge_modules: {lib: {repo: a/lib, ref: 1.0.0}}}")
        self.rspec()
        write(self.fixtures, {"lib/manifests/init.pp": manifest("lib", "edited")})
        self.assertEqual(self.rspec("lib"), ["lib edited"])
        self.declare("fixtures: {forge_modules: {lib: {repo: a/lib, ref: 2.0.0}}}")
        self.rspec(status=1)
        self.assert_said("has local changes: manifests/init.pp", "or remove it")
        self.declare("fixtures:")
        self.assertEqual(self.rspec("lib"), ["lib edited"])
        self.assert_said("keeping a fixture")

    def test_a_commit_in_a_fixture_does_not_freeze_it_in_silence(self):
        self.module("lib", "v1", tag="v1")
        self.module("lib", "v2", tag="v2")
        entry = f"fixtures: {{repositories: {{lib: {{repo: '{self.top}/git/lib.git', ref: v1}}}}}}"
        self.declare(entry)
        self.rspec()
        self.git(self.fixtures / "lib", "commit", "--allow-empty", "--message=Mine")
        self.assertEqual(self.rspec("lib"), ["lib v1"])
        self.declare(entry.replace("v1", "v2"))
        self.rspec(status=1)
        self.assert_said("is no longer what was fetched")

    def test_a_misspelt_section_is_named(self):
        self.declare("fixtures: {repository: {lib: /absent}}")
        self.rspec()
        self.assert_said("ignoring 'repository'")

    def test_a_target_cannot_leave_by_a_link(self):
        (self.project / "out").symlink_to(self.top)
        self.declare("fixtures: {forge_modules: {lib: {repo: a/lib, target: out/modules}}}")
        self.rspec(status=1)
        self.assert_said("its target is outside")

    def test_a_directory_that_others_filled_is_used_as_it_is(self):
        self.forge.publish("a-lib", "1.0.0")
        self.forge.publish("a-more", "1.0.0")
        write(self.fixtures, {"lib/manifests/init.pp": manifest("lib", "mine")})
        self.declare("fixtures: {forge_modules: {lib: a/lib, more: a/more}}")
        self.assertEqual(self.rspec("lib"), ["lib mine"])
        self.assert_said("lacks more")
        self.assertEqual(self.forge.requests, [])
        self.assertEqual(self.rspec("lib more", "--update-fixtures"), ["lib mine", "more 1.0.0"])

    def test_a_link_to_another_copy_is_reported(self):
        write(self.top, {"other/manifests/init.pp": manifest("own", "elsewhere")})
        self.fixtures.mkdir(parents=True)
        (self.fixtures / "own").symlink_to(self.top / "other")
        self.assertEqual(self.rspec(), ["own elsewhere"])
        self.assert_said(f"does not lead to {self.project}")

    def test_another_file_with_defaults_and_a_key(self):
        self.forge.publish("a-lib", "1.0.0")
        self.forge.token = "Bearer key"
        self.declare("fixtures: {forge_modules: {lib: a/absent}}")
        write(self.project, {"ci.yml": f"defaults: {{forge_modules: {{flags: --module_repository={self.forge.url}}}}}\n"
                                       "fixtures: {forge_modules: {any_name: a/lib}}"})
        done = run([PROGRAM, "rspec"], cwd=self.project,
                   env={**self.variables, "INCLUDED": "lib", "FIXTURES_YML": "ci.yml", "FORGE_API_KEY": "key"})
        self.assertIn("said lib 1.0.0", done.stdout)

    def test_mistakes_are_named_with_their_line_and_fetch_nothing(self):
        for entry, words in (
                ("repositories:\n    ../up: x", "plain file name"),
                ("repositories:\n    lib: --upload-pack=x", "start with '-'"),
                ("repositories:\n    lib: {ref: v1}", "needs the key 'repo'"),
                ("repositories:\n    lib: {repo: x, scm: hg}", "only git"),
                ("repositories:\n    lib: {repo: x, subdir: ../..}", "a directory of the repository"),
                ("repositories:\n    lib: {repo: x, target: ../out}", "outside this directory"),
                ("symlinks:\n    lib: '#{`pwd`}'", "the only Ruby"),
                ("forge_modules:\n    lib: lib", "such as puppetlabs/stdlib"),
                ("forge_modules:\n    lib: {repo: a/lib, ref: main}", "a version or a range")):
            with self.subTest(entry):
                self.declare(f"fixtures:\n  {entry}\n")
                self.rspec(status=1)
                self.assert_said(words, ".fixtures.yml, line: 3")
        self.assertEqual(self.forge.requests, [])


class FromMetadata(FixtureTest):
    def test_dependencies_are_resolved_once(self):
        self.forge.publish("a-base", "1.0.0")
        self.forge.publish("a-base", "2.0.0")
        self.forge.publish("a-lib", "1.0.0", {"a/base": "< 2.0.0"})
        self.forge.publish("a-lib", "3.0.0")
        self.own_module({"a/lib": ">= 1.0.0 < 3.0.0"})
        self.assertEqual(self.rspec("lib base"), ["base 1.0.0", "lib 1.0.0"])
        self.go_offline()
        self.assertEqual(self.rspec("lib base"), ["base 1.0.0", "lib 1.0.0"])
        self.forge.reachable = True
        self.own_module({"a/lib": ">= 3.0.0"})
        self.assertEqual(self.rspec("lib"), ["lib 3.0.0"])
        self.assertEqual(sorted(os.listdir(self.fixtures)), ["lib", "own"])


class FromPuppetfile(FixtureTest):
    def setUp(self):
        super().setUp()
        self.module("moving", "one")
        self.forge.publish("a-lib", "1.0.0")
        write(self.project, {"environment.conf": "modulepath = site:modules:$basemodulepath\n",
                             "site/own/manifests/init.pp": manifest("own", "here"),
                             "Puppetfile": f"forge '{self.forge.url}'\nmod 'a/lib', '1.0.0'\n" + self.mod("moving")})

    def test_modules_go_to_the_fixtures_and_not_to_the_code(self):
        self.assertEqual(self.rspec("lib moving"), ["lib 1.0.0", "moving one"])
        self.assertEqual(sorted(os.listdir(self.project)), ["Puppetfile", "environment.conf", "site", "spec"])
        self.assertEqual(sorted(os.listdir(self.fixtures)), ["lib", "moving"])

    def test_deployed_modules_serve_and_the_lock_outranks_an_update(self):
        self.bunraku("deploy", directory=self.project)
        self.module("moving", "two")
        self.assertEqual(self.rspec("lib moving"), ["lib 1.0.0", "moving one"])
        self.assertFalse(self.fixtures.exists())
        shutil.rmtree(self.project / "modules")
        self.assertEqual(self.rspec("lib moving", "--update-fixtures"), ["lib 1.0.0", "moving one"])
