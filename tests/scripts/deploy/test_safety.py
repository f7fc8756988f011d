"""A deploy is all or nothing, and loses nobody's work."""

import os
import re
import shutil
import signal

from rig import PROGRAM, children, run, strace, wait_for
from rig.needs import needs
from scripts.deploy.fixtures import SiteTest, snapshot, write

NAMES = ("red", "green", "blue")


class TwoVersions(SiteTest):
    def setUp(self):
        super().setUp()
        for name in NAMES:
            for tag in ("v1", "v2"):
                self.module(name, tag, tag=tag)
        self.ask_for("v1")
        self.bunraku("deploy")

    def ask_for(self, tag):
        self.puppetfile(*(self.mod(name, f"tag: '{tag}'") for name in NAMES))

    def assert_serves(self, tag):
        self.assertEqual(self.served(", ".join(NAMES)), [f"{name} {tag}" for name in NAMES])

    def pausing_script(self, name, condition="true"):
        """A program that, on the condition, makes the file `paused` and waits until the file `go` is there."""
        write(self.top, {name: f"#!/bin/sh\nif {condition}; then : >{self.top}/paused; i=0\n"
                               f"while [ -d {self.top} ] && [ ! -e {self.top}/go ] && [ $((i += 1)) -lt 6000 ]\n"
                               "do sleep 0.02; done; fi\n"})
        (self.top / name).chmod(0o755)
        return self.top / name


class AllOrNothing(TwoVersions):
    def paused_compile(self):
        code = f"include red generate('{self.pausing_script('pause')}') include green, blue"
        process = self.start(*self.compile_arguments(code))
        wait_for((self.top / "paused").exists, "the command is paused")
        return process

    def test_one_module_s_failure_leaves_all_as_it_was(self):
        self.puppetfile(self.mod("red", "tag: 'v2'"), self.mod("green", "tag: 'v2'"), "mod 'acme/absent', '1.0.0'")
        self.refused(["deploy"], "has no release 1.0.0 of acme-absent")
        self.assert_serves("v1")

    def test_a_move_that_fails_undoes_the_others(self):
        write(self.site, {"data": "a file where a directory is needed"})
        self.puppetfile(self.mod("red", "tag: 'v2'"), self.mod("green", "tag: 'v2', install_path: 'data'"))
        self.refused(["deploy"], "has been undone")
        self.assert_serves("v1")

    def test_a_kill_while_fetching_leaves_the_old(self):
        self.ask_for("v2")
        before = snapshot(self.site)
        script = self.pausing_script("bin/git", 'case "$*" in *read-tree*) true;; *) false;; esac')
        script.write_text(script.read_text() + f'exec {shutil.which("git")} "$@"\n')
        self.variables["PATH"] = f"{script.parent}:{self.variables['PATH']}"
        deploy = self.start("deploy")
        wait_for((self.top / "paused").exists, "the command is paused")
        os.killpg(deploy.pid, signal.SIGKILL)
        self.finish(deploy, -signal.SIGKILL)
        self.assertEqual(snapshot(self.site), before)
        self.assert_serves("v1")
        write(self.top, {"go": ""})
        self.bunraku("deploy")
        self.assert_serves("v2")

    @needs("strace")
    def test_a_kill_as_the_files_are_moved_leaves_one_whole_tree(self):
        gate = self.site / ".bunraku/gate"
        for tag in ("v2", "v1", "v2"):
            self.ask_for(tag)
            size = gate.stat().st_size
            # The process that moves the files stops as soon as it has marked the change as begun.
            tracer = self.start("deploy", under=strace("-fo", self.top / "trace", "-P", gate, "-e", "trace=ftruncate",
                                                       "-e", "inject=ftruncate:signal=STOP:when=1"))
            wait_for(lambda: gate.stat().st_size > size or tracer.poll() is not None, "the moves begin")
            deploy, = children(tracer.pid)
            mover, = children(deploy)
            os.kill(deploy, signal.SIGKILL)
            wait_for(lambda: mover not in children(deploy), "the deploy has ended")
            os.kill(mover, signal.SIGCONT)
            self.finish(tracer, -signal.SIGKILL)
            self.assert_serves(tag)

    @needs("strace")
    def test_files_are_synced_before_the_moves_and_the_moves_before_they_count(self):
        def steps():
            run([*strace("-fyo", self.top / "trace", "-e", "trace=syncfs,fsync,ftruncate,renameat2"), PROGRAM,
                 "deploy", f"--cachedir={self.cache}", f"--confdir={self.top}/conf"], cwd=self.site, env=self.variables)
            calls = re.findall(r"(\w+)\((.*)", (self.top / "trace").read_text())
            return " ".join(f"{name}:modules" if f"{self.modules}>" in rest else name
                            for name, rest in calls if str(self.site) in rest)

        self.ask_for("v2")
        self.assertRegex(steps(), "syncfs ftruncate fsync (renameat2 )+.*fsync:modules.* ftruncate fsync$")
        self.assertEqual(steps(), "")

    def test_a_deploy_waits_for_a_compile_but_not_for_ever(self):
        compiling = self.paused_compile()
        self.ask_for("v2")
        before = snapshot(self.site)
        deploy = self.start("deploy")
        wait_for((self.site / ".bunraku/journal").exists, "the journal is written")
        self.assertEqual(snapshot(self.site), before)
        self.finish(deploy)
        write(self.top, {"go": ""})
        self.assertEqual(self.notices(compiling), [f"{name} v2" for name in NAMES])

    def test_compiles_beside_deploys_never_see_a_mix(self):
        for tag in ("v2", "v1") * 4:
            self.ask_for(tag)
            deploy = self.start("deploy")
            while deploy.poll() is None:
                self.assertEqual(len({notice.split()[1] for notice in self.served(", ".join(NAMES))}), 1)
            self.finish(deploy)

    def test_deploys_share_a_directory_and_a_cold_cache(self):
        shutil.rmtree(self.cache)
        self.ask_for("v2")
        other = self.top / "other"
        write(other, {"Puppetfile": (self.site / "Puppetfile").read_text()})
        for deploy in [self.start("deploy", directory=directory) for directory in (self.site, other, self.site, other)]:
            self.finish(deploy)
        self.assert_serves("v2")
        self.assertEqual(snapshot(other), snapshot(self.site))


class LocalWork(TwoVersions):
    def test_an_edit_outlasts_deploys_until_they_are_forced(self):
        write(self.modules, {"red/manifests/init.pp": "class red { notify { 'red v3': } }\n", "blue/notes": "mine"})
        self.bunraku("deploy")
        self.assert_said("red: manifests/init.pp", "blue: notes", "0 changed")
        self.ask_for("v2")
        self.refused(["deploy"], "red has local changes: manifests/init.pp")
        self.puppetfile(self.mod("red", "tag: 'v1'"))
        self.refused(["deploy"], "blue has local changes: notes")
        self.ask_for("v1")
        self.bunraku("deploy", "--force")
        self.assert_serves("v1")
        self.assertFalse((self.modules / "blue/notes").exists())

    def test_a_touched_file_is_no_edit(self):
        os.utime(self.modules / "red/manifests/init.pp", (0, 0))
        self.ask_for("v2")
        self.bunraku("deploy")

    def test_a_commit_on_a_side_branch_is_an_edit(self):
        for command in ("switch -c mine", "commit --allow-empty -m Mine", "switch --detach v1"):
            self.git(self.modules / "red", *command.split())
        self.ask_for("v2")
        self.refused(["deploy"], "red has local changes: commit")

    def test_unmanaged_directories_go_only_by_force_and_tracked_ones_never(self):
        self.git(self.site, "init")
        write(self.modules, {"stray/file": "", "tracked/file": ""})
        self.git(self.site, "add", "modules/tracked")
        self.puppetfile(self.mod("red", "tag: 'v1'"))
        self.bunraku("deploy")
        self.assert_said("keeping", "modules/stray")
        self.assertEqual(sorted(os.listdir(self.modules)), ["red", "stray", "tracked"])
        self.bunraku("deploy", "--force")
        self.assertEqual(sorted(os.listdir(self.modules)), ["red", "tracked"])

    def test_a_directory_or_link_in_a_module_s_place_is_not_replaced(self):
        self.forge.publish("acme-clock", "1.0.0")
        write(self.modules, {"clock/manifests/init.pp": "class clock {}"})
        self.puppetfile("mod 'acme/clock', '1.0.0'")
        self.refused(["deploy"], "no deploy put it there")
        (self.modules / "clock").rename(self.top / "mine")
        (self.modules / "clock").symlink_to(self.top / "mine")
        self.refused(["deploy"], "no deploy put it there")
        self.bunraku("deploy", "--force")
        self.assertEqual(self.served("clock"), ["clock 1.0.0"])
        self.assertTrue((self.top / "mine/manifests/init.pp").exists())
