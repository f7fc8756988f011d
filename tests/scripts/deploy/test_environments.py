"""`bunraku r10k`."""

import json
import os
import shutil

from scripts.deploy.fixtures import SiteTest, snapshot, write


class ControlSite(SiteTest):
    def setUp(self):
        super().setUp()
        self.site.rmdir()
        self.forge.publish("acme-clock", "1.0.0")
        self.module("web", "main", branch="main")
        self.module("web", "feature", branch="feature-x")
        self.declarations = ("mod 'acme/clock', '1.0.0'\n"
                             + self.mod("web", "branch: :control_branch, default_branch: 'main'"))
        self.commit("control", {"Puppetfile": self.declarations, "data/common.yaml": "a: 1\n", "data/old/x": "",
                                "modules/own/manifests/init.pp": "class own {}"}, branch="production")
        self.commit("control", {}, branch="feature-x")
        self.configure()

    def configure(self, source=None, **settings):
        source = {"remote": self.url("control"), "basedir": str(self.environments), **(source or {})}
        settings = {"sources": {"main": source}, "forge": {"baseurl": self.forge.url}, **settings}
        write(self.top, {"r10k.yaml": json.dumps(settings, indent=1)})

    def r10k(self, line, status=0):
        return self.bunraku("r10k", *line.split(), status=status, directory=self.top)

    def push(self, files):
        return self.commit("control", files, branch="production")


class Environments(ControlSite):
    def test_a_default_ref_serves_a_module_that_names_none(self):
        self.module("web", "old", branch="master")
        self.push({"Puppetfile": self.mod("web")})
        self.configure(git={"default_ref": "feature-x"})
        self.r10k("deploy environment production")
        self.assertEqual(self.served("web"), ["web feature"])

    def test_a_branch_is_an_environment(self):
        self.r10k("deploy environment -v info")
        self.assert_said("installed clock")
        self.assertEqual(sorted(os.listdir(self.environments)), ["feature_x", "production"])
        self.assertEqual(self.served("clock, web"), ["clock 1.0.0", "web main"])
        self.assertEqual(self.served("web", "--environment=feature_x"), ["web feature"])
        shown = json.loads(self.r10k("deploy display production --modules --format json"))["sources"][0]
        self.assertEqual([(each["status"], each["modules"]) for each in shown["environments"]],
                         [("insync", ["acme-clock", "web"])])
        commit = self.push({"data/common.yaml": None, "data/old/x": None, "manifests/site.pp": ""})
        self.module("web", "newer", branch="main")
        self.git(self.top / "git/control.git", "branch", "-D", "feature-x")
        self.r10k("deploy environment production")
        self.assertEqual(os.listdir(self.environments), ["production"])
        self.assertEqual(sorted(os.listdir(self.site)),
                         [".git", ".r10k-deploy.json", "Puppetfile", "manifests", "modules"])
        self.assertEqual(json.loads((self.site / ".r10k-deploy.json").read_text())["signature"], commit)
        self.assertEqual(self.git(self.site, "rev-parse", "HEAD", "origin/production").split(), [commit] * 2)
        self.assertEqual(self.git(self.site, "diff-index", "HEAD"), "")
        self.assertEqual(self.served("web"), ["web main"])
        self.r10k("deploy module web -e production")
        self.assertEqual(self.served("web"), ["web newer"])
        self.r10k("deploy environment prodution", status=1)
        self.assert_said("did you mean 'production'?")

    def test_a_module_is_deployed_before_the_source_is_cached(self):
        self.r10k("deploy environment production")
        self.module("web", "newer", branch="main")
        shutil.rmtree(self.cache)
        self.r10k("deploy module web -e production")
        self.assertEqual(self.served("web"), ["web newer"])

    def test_files_directories_and_modules_change_places(self):
        self.r10k("deploy environment production")
        self.push({"data/old/x": None, "modules/own/manifests/init.pp": None, "data/common.yaml": None})
        shutil.rmtree(self.top / "git/control.git/data/old")
        self.module("own", "fetched")
        self.push({"data/old": "a file", "data/common.yaml/x": "", "Puppetfile": self.mod("own"),
                   "modules/web/manifests/init.pp": "class web {}"})
        self.r10k("deploy environment production -m")
        updated = snapshot(self.site)
        shutil.rmtree(self.site)
        self.r10k("deploy environment production")
        self.assertEqual(updated, snapshot(self.site))

    def test_a_module_s_failure_leaves_the_control_files_too(self):
        self.r10k("deploy environment production")
        self.push({"data/common.yaml": "a: 2\n", "Puppetfile": "mod 'acme/clock', '9.0.0'\n"})
        self.commit("control", {}, branch="broken")
        self.refused(["r10k", "deploy", "environment", "production", "broken", "-p"], "environment 'broken'",
                     f"{self.site}/Puppetfile, line: 1", directory=self.top)

    def test_edits_and_strays_are_kept_unless_forced(self):
        self.configure(deploy={"purge_levels": ["deployment", "environment", "puppetfile"],
                               "purge_allowlist": ["keys/*.pem"]})
        self.r10k("deploy environment")
        write(self.environments, {"production/data/common.yaml": "a: mine\n", "production/notes": "",
                                  "production/keys/a.pem": "", "feature_x/modules/web/notes": "", "handmade/file": ""})
        self.push({"README": ""})
        self.git(self.top / "git/control.git", "branch", "-D", "feature-x")
        before = snapshot(self.environments)
        self.r10k("deploy environment -m")
        self.assert_said("data/common.yaml", "notes", "handmade", "feature_x")
        self.assertEqual(snapshot(self.environments), {**before, "production/README": (b"", 0)})
        self.push({"data/common.yaml": "a: 2\n"})
        self.refused(["r10k", "deploy", "environment"], "has local changes: data/common.yaml", directory=self.top)
        self.r10k("deploy environment -m --force")
        self.assertEqual(os.listdir(self.environments), ["production"])
        self.assertEqual((self.site / "data/common.yaml").read_text(), "a: 2\n")
        self.assertEqual([(self.site / name).exists() for name in ("notes", "keys/a.pem")], [False, True])

    def test_a_directory_made_by_hand_is_taken_over_only_by_force(self):
        write(self.site, {"manifests/site.pp": "mine"})
        self.refused(["r10k", "deploy", "environment", "production"], "--force", directory=self.top)
        self.r10k("deploy environment production --force")
        self.assertFalse((self.site / "manifests").exists())
        self.assertEqual(self.git(self.site, "diff-index", "HEAD"), "")

    def test_a_committed_lock_is_heeded(self):
        checkout = self.top / "git/control.git"
        self.push({".gitignore": "/modules/clock\n/modules/web\n"})
        self.bunraku("deploy", directory=checkout)
        self.push({})
        self.module("web", "newer", branch="main")
        self.r10k("deploy environment production")
        self.assertEqual(self.served("web"), ["web main"])
        self.bunraku("deploy", "--update", directory=checkout)
        self.push({})
        self.r10k("deploy environment production")
        self.assertEqual(self.served("web"), ["web newer"])
        self.push({"Puppetfile": self.mod("web", "branch: 'feature-x'")})
        self.r10k("deploy environment production")
        self.assert_said("does not match its Puppetfile")
        self.assertEqual(self.served("web"), ["web feature"])

    def test_the_settings_of_sources_and_hooks(self):
        self.commit("control", {}, branch="env/test")
        self.commit("control", {}, branch="wip")
        self.configure({"prefix": True, "strip_component": "env/", "ignore_branch_prefixes": ["feat"],
                        "filter_command": '[ "$R10K_BRANCH" != wip ]'}, postrun=["touch", "ran $modifiedenvs"])
        self.r10k("deploy environment")
        self.assertEqual(sorted(os.listdir(self.environments)), ["main_production", "main_test"])
        self.assertTrue((self.top / "ran main_test main_production").exists())
        self.configure(deploy={"write_lock": "frozen for the holidays"})
        self.r10k("deploy environment", status=16)
        self.assert_said("frozen for the holidays")
        self.configure(pool_size="many")
        self.r10k("deploy environment", status=1)
        self.assert_said("'pool_size' must be", "r10k.yaml, line:")

    def test_a_second_puppetfile_leaves_the_first_one_s_modules_and_lock(self):
        write(self.site, {"Puppetfile": "mod 'acme/clock', '1.0.0'", "Other": self.mod("web", "branch: 'main'")})
        self.bunraku("deploy")
        self.bunraku("r10k", "puppetfile", "install", "--puppetfile=Other", "--moduledir=other")
        self.assertEqual(self.bunraku("deploy"), "0 changed, 1 unchanged\n")
        self.assertEqual(os.listdir(self.site / "other"), ["web"])

    def test_puppetfile_check_install_and_purge(self):
        write(self.top, {"Other": self.declarations})
        self.r10k("puppetfile check --puppetfile Other")
        self.assertEqual(self.said, "Syntax OK\n")
        self.r10k("puppetfile install --puppetfile Other --moduledir here")
        self.assertEqual(sorted(os.listdir(self.top / "here")), ["clock", "web"])
        self.assertFalse((self.top / "modules.lock").exists())
        write(self.top, {"Other": "mod 'acme/clock', '1.0.0'\nmod 'acme/new', '1.0.0'"})
        self.r10k("puppetfile purge --puppetfile=Other --moduledir here")
        self.assertEqual(os.listdir(self.top / "here"), ["clock"])
        write(self.top, {"Puppetfile": "mod 'a'\nmod 'b/b', 'one'\n"})
        self.r10k("puppetfile check", status=1)
        self.assert_said("line: 1", "line: 2")
