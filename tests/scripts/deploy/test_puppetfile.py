"""`bunraku deploy`: sources, the lock, and dependencies."""

import json
import os
import shutil
import tarfile

from scripts.deploy.fixtures import SiteTest, snapshot, write
from scripts.deploy.loopback_forge import manifest, metadata


class Forms(SiteTest):
    def test_a_file_with_ruby_gives_six_modules(self):
        for version in ("1.2.3", "1.3.0"):
            self.forge.publish("acme-clock", version)
        for version in ("1.9.0", "1.10.0", "1.2.0", "2.0.0-rc1"):
            self.forge.publish("acme-mail", version)
        self.module("web", "main", branch="main")
        for name in ("red", "blue"):
            self.module(name, "v1", tag="v1")
            self.module(name, "later")
        write(self.site, {"vendor/site/manifests/init.pp": manifest("site", "here")})
        self.puppetfile("moduledir 'vendor'", f"host = 'file://{self.top}/git'", "puts 'noise'",
                        "mod 'acme/clock', '1.2.3' # trailing note", "mod 'acme-mail', :latest",
                        "mod('site', local: true)",
                        """mod 'web', git: "#{host}/web.git", branch: :control_branch, default_branch: 'main'""",
                        """%w[red blue].each { |n| mod n, :git => "#{host}/#{n}.git", :tag => 'v1' }""")
        self.bunraku("deploy")
        self.assertEqual(sorted(os.listdir(self.site / "vendor")), ["blue", "clock", "mail", "red", "site", "web"])
        self.assertEqual(self.served("clock, mail, site, web, red, blue", f"--modulepath={self.site}/vendor"),
                         ["clock 1.2.3", "mail 1.10.0", "site here", "web main", "red v1", "blue v1"])

    def test_mistakes_give_their_line_and_change_nothing(self):
        url = self.url("web")
        mistakes = [(f"mod 'web',\n  :git => '{url}'\n  :tag => 'v2'", 3, "comma"),
                    ("mod 'acme/clock', '1.0.0'\nmod 'other/clock', '2.0.0'", 2, "declared twice"),
                    (f"mod 'web', :git => '{url}', :tga => 'v2'", 1, "did you mean 'tag'?")]
        for preamble in ("", "x = 1\n"):
            for text, line, words in mistakes:
                with self.subTest(text=preamble + text):
                    self.puppetfile(preamble + text)
                    self.refused(["deploy"], f"Puppetfile, line: {line + bool(preamble)}", words)
                    self.assertEqual(os.listdir(self.site), ["Puppetfile"])
        for text, words in (("x = 1\nmdo 'a/b'", "mdo"), ("x = 1\nif", "syntax error"), ("\nraise 'no'", "no")):
            self.puppetfile(text)
            self.refused(["deploy"], "Puppetfile, line: 2", words)

    def test_an_unchanged_deploy_needs_no_program_no_cache_and_no_network(self):
        self.forge.publish("acme-clock", "1.0.0")
        self.module("web", "one")
        self.puppetfile("mod 'acme/clock', :latest", self.mod("web", "branch: 'master'"))
        self.bunraku("deploy")
        shutil.rmtree(self.cache)
        self.forge.reachable = False
        self.variables["PATH"] = "/nowhere"
        self.assertEqual(self.bunraku("deploy"), "0 changed, 2 unchanged\n")

    def test_each_kind_of_ref(self):
        first = self.module("web", "first")
        self.module("web", "tagged", tag="v1")
        self.module("web", "side", branch="side")
        self.module("web", "head", branch="master")
        self.git(self.site, "init", "--initial-branch=side")
        for options, message in ((f"commit: '{first}'", "first"), ("tag: 'v1'", "tagged"), ("branch: 'side'", "side"),
                                 (f"ref: '{first[:8]}'", "first"), ("", "head"), ("branch: :control_branch", "side"),
                                 ("branch: 'gone', default_branch: 'master'", "head")):
            with self.subTest(options):
                self.puppetfile(self.mod("web", options))
                self.bunraku("deploy")
                self.assertEqual(self.served("web"), [f"web {message}"])
        self.assertEqual(self.git(self.modules / "web", "status", "--porcelain"), "")
        self.assertEqual(self.git(self.modules / "web", "describe", "--abbrev=0"), "v1")
        self.puppetfile(self.mod("web", "tag: 'v9'"))
        self.refused(["deploy"], "module 'web'", "has no tag v9", "line: 1")

    def test_a_checkout_on_no_branch_keeps_to_the_locked_control_branch(self):
        self.module("web", "default")
        self.module("web", "locked", branch="side")
        self.git(self.site, "init", "--initial-branch=side")
        self.git(self.site, "commit", "--allow-empty", "--message=Start")
        for fallback in ("", ", default_branch: 'master'"):
            self.git(self.site, "switch", "side")
            self.puppetfile(self.mod("web", "branch: :control_branch" + fallback))
            self.bunraku("deploy")
            self.git(self.site, "switch", "--detach")
            shutil.rmtree(self.modules)
            self.assertNotIn("modules.lock", self.bunraku("deploy"))
            self.assertEqual(self.served("web"), ["web locked"])

    def test_force_spares_what_a_repository_further_up_tracks_or_may(self):
        self.forge.publish("acme-clock", "1.0.0")
        self.puppetfile("mod 'acme/clock'")
        write(self.modules, {"own/file": ""})
        self.git(self.environments, "init")
        self.git(self.environments, "add", "--all")
        write(self.modules, {"stray/file": ""})
        self.bunraku("deploy", "--force")
        self.assertEqual(sorted(os.listdir(self.modules)), ["clock", "own"])
        write(self.environments, {".git/index": "damaged"})
        self.bunraku("deploy", "--force")
        self.assert_said("git cannot say")
        self.assertEqual(sorted(os.listdir(self.modules)), ["clock", "own"])

    def test_the_puppetfile_s_own_directory_is_no_stray(self):
        self.forge.publish("acme-clock", "1.0.0")
        self.puppetfile("moduledir '..'", "mod 'acme/clock'")
        self.bunraku("deploy", "--force")
        self.assertEqual(sorted(os.listdir(self.environments)), ["clock", "production"])

    def test_a_git_hook_s_variables_do_not_lead_git_astray(self):
        self.module("web", "one")
        self.puppetfile(self.mod("web"))
        self.variables.update(GIT_DIR=".", GIT_INDEX_FILE=f"{self.top}/index")
        self.bunraku("deploy")
        self.assertEqual(self.served("web"), ["web one"])
        self.assertFalse((self.top / "index").exists())

    def test_a_remote_that_stalls_is_given_up(self):
        self.variables.update(GIT_ALLOW_PROTOCOL="ssh", GIT_SSH_COMMAND="sleep 200; :", GIT_SSH_VARIANT="simple")
        self.puppetfile("mod 'web', git: 'ssh://localhost/web.git'")
        self.refused(["deploy", "--git_timeout=1"], "did not finish within 1 seconds (git_timeout)")

    def test_a_password_is_shown_and_kept_nowhere(self):
        self.module("web", "one")
        self.git(self.top, "config", "--global", f"url.file://{self.top}/git/.insteadOf",
                 "http://me:hunter2@127.0.0.1/")
        self.puppetfile("mod 'web', git: 'http://me:hunter2@127.0.0.1/web.git'")
        self.bunraku("deploy")
        kept = {**snapshot(self.cache, skipped=()), **snapshot(self.site, skipped=("Puppetfile",))}
        self.assertNotIn("hunter2", repr(kept))
        self.puppetfile("mod 'web', git: 'http://me:hunter2@127.0.0.1/gone.git'")
        self.refused(["deploy"], "cannot fetch http://127.0.0.1/gone.git")
        self.assertNotIn("hunter2", self.said)


class Lock(SiteTest):
    def setUp(self):
        super().setUp()
        self.release = self.forge.publish("acme-clock", "1.0.0")
        self.first = self.module("web", "one")
        self.puppetfile("mod 'acme/clock', :latest", self.mod("web", "branch: 'master'"))
        self.bunraku("deploy")
        self.forge.publish("acme-clock", "1.1.0")
        self.module("web", "two")

    def test_it_is_reproduced_until_it_is_updated(self):
        self.assertEqual(self.lock()["web"]["commit"], self.first)
        self.assertEqual(self.lock()["clock"]["sha256"], self.release["file_sha256"])
        before = snapshot(self.site)
        for directory in (self.modules, self.cache, self.site / ".bunraku"):
            shutil.rmtree(directory)
        self.bunraku("deploy")
        self.assertEqual(snapshot(self.site), before)
        result = json.loads(self.bunraku("deploy", "--update", "acme/clock", "--json"))
        self.assertEqual([module["action"] for module in result["modules"]], ["updated", "unchanged"])
        self.assertEqual(self.served("clock, web"), ["clock 1.1.0", "web one"])
        self.bunraku("deploy", "--update")
        self.assertEqual(self.served("clock, web"), ["clock 1.1.0", "web two"])
        self.refused(["deploy", "--update", "clok"], "did you mean 'clock'?")

    def test_what_is_cached_deploys_offline_even_without_it(self):
        before = snapshot(self.site)
        self.forge.reachable = False
        shutil.rmtree(self.top / "git")
        self.refused(["deploy", "--update"], "cannot")
        for lock in ([], ["modules.lock"]):
            shutil.rmtree(self.modules)
            write(self.site, dict.fromkeys(lock))
            self.bunraku("deploy")
            self.assertEqual(snapshot(self.site), before)
        self.assert_said("using what is cached")

    def test_a_release_that_was_replaced_is_refused(self):
        self.forge.publish("acme-clock", "1.0.0", extra=[("acme-clock-1.0.0/new", "")])
        for directory in (self.modules, self.cache):
            shutil.rmtree(directory)
        self.refused(["deploy"], "modules.lock has " + self.release["file_sha256"])

    def test_a_damaged_archive_in_the_cache_is_fetched_again(self):
        next(self.cache.glob("forge/*/*.tar.gz")).write_text("damaged")
        shutil.rmtree(self.modules)
        self.bunraku("deploy")
        self.assertEqual(self.served("clock"), ["clock 1.0.0"])

    def test_a_damaged_record_is_made_again(self):
        for record in self.site.glob(".bunraku/deployed/*"):
            record.write_text("damaged\n")
        self.bunraku("deploy")
        self.assertEqual(self.bunraku("deploy"), "0 changed, 2 unchanged\n")

    def test_only_the_locked_copy_is_served(self):
        other, vendored = self.top / "other", self.top / "vendored"
        shutil.copytree(self.modules, vendored)
        write(other, {"clock/metadata.json": json.dumps(metadata("acme-clock", "0.9.0")),
                      "clock/manifests/init.pp": manifest("clock", "old"),
                      "web/manifests/init.pp": manifest("web", "old")})
        write(self.site, {"environment.conf": f"modulepath = {other}:modules:$vendormoduledir\n"})
        flag = f"--vendormoduledir={vendored}"
        self.assertEqual(self.served("clock, web", flag), ["clock 1.0.0", "web one"])
        shutil.rmtree(self.modules / "web/.git")
        self.assertEqual(self.served("web", flag), ["web one"])
        shutil.rmtree(self.modules)
        for name in ("clock", "web"):
            self.refused(self.compile_arguments(f"include {name}", flag), f"'{name}' is locked", "run 'bunraku deploy'")

    def test_it_binds_no_other_module_path(self):
        write(self.top, {"elsewhere/other/clock/manifests/init.pp": manifest("clock", "other")})
        other = f"--modulepath={self.top}/elsewhere/other"
        self.assertEqual(self.served("clock", other), ["clock other"])
        self.assertEqual(self.served("clock", f"{other}:{self.modules}"), ["clock 1.0.0"])

    def test_a_pinned_module_beats_the_vendored_one_with_its_ruby(self):
        code = "notify { String(any2bool('yes')): }"
        self.assertEqual(self.notices(self.start(*self.compile_arguments(code))), ["true"])
        function = "Puppet::Functions.create_function(:pinned) { def pinned = 'pinned' }"
        self.forge.publish("puppetlabs-stdlib", "1.0.0",
                           extra=[("puppetlabs-stdlib-1.0.0/lib/puppet/functions/pinned.rb", function)])
        self.puppetfile("mod 'puppetlabs/stdlib', '1.0.0'")
        self.bunraku("deploy")
        self.assertEqual(os.listdir(self.modules), ["stdlib"])
        self.assertEqual(self.served("stdlib notify { pinned(): }"), ["stdlib 1.0.0", "pinned"])
        self.refused(self.compile_arguments(code), "any2bool")
        shutil.rmtree(self.modules)
        self.refused(self.compile_arguments(code), "run 'bunraku deploy'")


class Dependencies(SiteTest):
    def setUp(self):
        super().setUp()
        for version in ("1.0.0", "1.5.0", "2.0.0"):
            self.forge.publish("acme-base", version)
        self.forge.publish("acme-app", "1.0.0", {"acme/base": ">= 1.0.0 < 2.0.0"})
        self.forge.publish("acme-app", "2.0.0", {"acme/base": "2.x"})
        self.forge.publish("acme-old", "1.0.0", {"acme/base": "< 2.0.0"})

    def test_they_are_added_kept_and_dropped(self):
        self.commit("web", {"metadata.json": json.dumps(metadata("acme-web", "0.1.0", {"acme/old": "1.x"}))})
        self.puppetfile("mod 'acme/app'", self.mod("web"))
        self.bunraku("deploy", "--resolve")
        self.assertEqual(self.locked_versions(), {"app": "1.0.0", "base": "1.5.0", "old": "1.0.0"})
        self.forge.reachable = False
        self.assertEqual(self.bunraku("deploy"), "0 changed, 4 unchanged\n")
        self.forge.reachable = True
        self.puppetfile("mod 'acme/app'")
        self.bunraku("deploy")
        self.assertEqual(sorted(os.listdir(self.modules)), ["app", "base"])
        self.bunraku("deploy", "--update")
        self.assertEqual(self.locked_versions(), {"app": "2.0.0", "base": "2.0.0"})

    def test_a_conflict_names_both_requirements(self):
        self.puppetfile("mod 'acme/app', '2.0.0'", "mod 'acme/old', '1.0.0'")
        self.refused(["deploy", "--resolve"], "acme-app 2.0.0 requires acme-base 2.x",
                     "acme-old 1.0.0 requires acme-base < 2.0.0")
        self.puppetfile("mod 'acme/app', '2.0.0'", "mod 'acme/base', '1.0.0'")
        self.refused(["deploy", "--resolve"], "requires acme-base 2.x, but the Puppetfile pins it, at version 1.0.0")
        self.bunraku("deploy")

    def test_librarian_s_lock_gives_the_pins_and_is_not_written(self):
        first = self.module("web", "one")
        self.module("web", "two")
        text = ("FORGE\n  remote: https://forge.example.test\n  specs:\n    acme-app (1.0.0)\n"
                "      acme-base (< 2.0.0, >= 1.0.0)\n    acme/base (1.0.0)\n\n"
                f"GIT\n  remote: {self.url('web')}\n  ref: master\n  sha: {first}\n  specs:\n    web (0.0.1)\n\n"
                "DEPENDENCIES\n  acme-app (>= 0)\n  web (>= 0)\n")
        write(self.site, {"Puppetfile.lock": text})
        self.puppetfile("mod 'acme/app', '>= 1.0'", self.mod("web"))
        self.bunraku("deploy")
        self.assertEqual(self.served("app, base, web"), ["app 1.0.0", "base 1.0.0", "web one"])
        self.bunraku("deploy", "--update")
        self.assertEqual(self.served("app, base, web"), ["app 2.0.0", "base 2.0.0", "web two"])
        self.assertEqual((self.site / "Puppetfile.lock").read_text(), text)


class Archives(SiteTest):
    def setUp(self):
        super().setUp()
        self.puppetfile("mod 'acme/clock', '1.0.0'")

    def test_a_wrong_checksum_is_refused(self):
        for spoilt in ({"file_sha256": "0" * 64}, {"file_sha256": None, "file_md5": "0" * 32}):
            self.forge.publish("acme-clock", "1.0.0").update(spoilt)
            self.refused(["deploy"], "the Forge promised 0000")
        self.assertEqual(os.listdir(self.site), ["Puppetfile"])

    def test_nothing_is_written_outside(self):
        outside = self.top / "outside"
        outside.mkdir()
        for name in (f"{outside}/file", "../" * 5 + "outside/file"):
            self.forge.publish("acme-clock", "1.0.0", extra=[(name, "text")])
            self.refused(["deploy"], "leads outside")
        link = tarfile.TarInfo("acme-clock-1.0.0/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        self.forge.publish("acme-clock", "1.0.0", extra=[(link, ""), ("acme-clock-1.0.0/link/café", "text")])
        self.bunraku("deploy")
        self.assert_said("skipping acme-clock-1.0.0/link")
        self.assertEqual((self.modules / "clock/link/café").read_text(), "text")
        self.assertEqual(os.listdir(outside), [])

    def test_a_busy_forge_is_asked_again_when_it_says(self):
        self.forge.publish("acme-clock", "1.0.0")
        self.forge.failures = [(503, {"Retry-After": "0"})] * 5
        self.refused(["deploy"], "answered 503 for")
        self.assertEqual(len(self.forge.requests), 5)
        self.forge.failures = [(429, {"Retry-After": "3600"})]
        self.refused(["deploy"], "come back in 3600 seconds")
        self.forge.failures = [(502, {}), (429, {"Retry-After": "1"}),
                               (500, {"Retry-After": "Sat, 01 Jan 2000 00:00:00 GMT"})]
        self.bunraku("deploy")
        self.assert_said("502; trying again in 0.5 seconds", "429; trying again in 1 ", "500; trying again in 0 ")

    def test_a_token_is_sent(self):
        self.forge.publish("acme-clock", "1.0.0")
        self.forge.token = "Bearer secret"
        self.refused(["deploy"], "401", "forge_authorization")
        self.bunraku("deploy", "--forge_authorization=Bearer secret")
