"""One run uses one version of the code, whatever is deployed meanwhile."""
# needs: throwaway

import json
import os
import shutil
import subprocess

from rig import PROGRAM
from rig.needs import needs
from scripts.server.fixtures import ServerTest, deploy, make_repository
from scripts.server.versioned_runs import RESULTS, Machine, drop_own_files, versioned_code

A, B = "a.example.com", "b.example.com"


def small_code(number):
    v = f"v{number}"
    return {"modules/m/lib/facter/f.rb": v, "modules/m/files/f": v, "shared/common.yaml": f"key: {v}",
            "manifests/site.pp": f"notify {{ \"{v} ${{lookup('key')}}\": }}"}


def kept_versions(site):
    return list(site.path("code/environments").glob("**/kept-1/*"))


def deploy_again(site):
    subprocess.run([PROGRAM, "r10k", "deploy", "environment", "--config", site.path("conf/r10k.yaml")], check=True,
                   stdout=subprocess.DEVNULL)


class WholeRuns(ServerTest):
    def setUp(self):
        self.site, self.deployed = self.new_site(), 1
        make_repository(self.site, versioned_code(1))

    def deploy(self):
        self.deployed += 1
        drop_own_files(self.site)
        deploy(self.site, versioned_code(self.deployed))

    def assert_ran(self, machine, version):
        self.assertEqual(machine.finish(), 2, machine.output)
        self.assertEqual((set(machine.results()), machine.versions()), (RESULTS, {version}), machine.results())
        self.assertIn(f" {self.site.path('code/environments/production')}/modules/m/templates/t.erb",
                      machine.results()["catalog"])

    def run_beside_deploys(self, machine, *steps):
        version = self.deployed
        machine.start(hold=steps)
        for step in steps:
            machine.reach(step)
            self.deploy()
            machine.release(step)
        self.assert_ran(machine, version)

    def test_apply(self):
        machine = Machine(self.site, A, "apply")
        self.run_beside_deploys(machine, "applying")
        deploy_again(self.site)
        self.assertEqual(kept_versions(self.site), [])

    def test_apply_through_a_link_beside_the_deploy_of_a_puppetfile(self):
        site = self.site
        site.write("own/Puppetfile", f"moduledir 'deep/er'\nmod 'm', git: '{site.path('m')}', branch: 'main'\n")
        site.path("link").symlink_to("own")

        def release(number):
            shutil.rmtree(site.path("m"), ignore_errors=True)
            shutil.copytree(site.path("control/modules/m"), site.path("m"))
            git = ["git", "-C", site.path("m"), "-c", "user.name=test", "-c", "user.email=test@example.com"]
            for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", str(number)]):
                subprocess.run(git + words, check=True)
            subprocess.run(site.command("deploy", "--update", "--cachedir", site.path("cache")), cwd=site.path("own"),
                           check=True, capture_output=True)

        release(1)
        machine = Machine(site, A, "apply").start(f"--modulepath={site.path('link/deep/er')}", hold=["applying"])
        machine.reach("applying")
        self.deploy()
        release(2)
        self.assertEqual(site.path("own/deep/er/m/files/second").read_text(), "v2")
        machine.release("applying")
        self.assertEqual((machine.finish(), set(machine.results()), machine.versions()), (2, RESULTS, {1}),
                         machine.output)

    def test_apply_fails_once_its_version_has_gone(self):
        machine = Machine(self.site, A, "apply").start(hold=["applying"])
        machine.reach("applying")
        self.deploy()
        shutil.rmtree(*kept_versions(self.site))
        machine.release("applying")
        self.assertEqual((machine.finish(), machine.versions()), (6, {1}), machine.output)
        self.assertIn("no longer kept", machine.output)

    def test_our_agent(self):
        machine = Machine(self.site.start(), A, "ours")
        self.run_beside_deploys(machine, "facts", "applying")
        self.assert_ran(machine.start(), self.deployed)

        machine.start("--use_cached_catalog", hold=["applying"]).reach("applying")
        self.deploy()
        machine.release("applying")
        self.assert_ran(machine, self.deployed - 1)

    @needs("puppet")
    def test_puppet_s_agent(self):
        self.run_beside_deploys(Machine(self.site.start(), A, "puppet"), "facts", "applying")


class Requests(ServerTest):
    """The requests are those that Puppet's agent makes."""

    def serve(self, **settings):
        site = self.site = self.new_site(**settings)
        site.write("conf/hiera.yaml", "{version: 5, hierarchy: [{name: all, path: common.yaml, datadir: '%s'}]}"
                   % site.path("code/environments/%{environment}/shared"))
        make_repository(site, small_code(1))
        self.node = site.start().enrol(A)

    def sync(self, node):
        self.expect(node.get("file_metadatas/plugins", recurse="false"), 200)
        for mount in ("pluginfacts", "plugins"):
            self.expect(node.get(f"file_metadatas/{mount}", recurse="true", max_files=-1), 200)
        return node.get("file_content/plugins/facter/f.rb").text

    def file(self, node):
        return node.get("file_content/modules/m/f").text

    def test_each_node_has_its_own_version_until_it_reports(self):
        self.serve()
        other = self.site.enrol(B)
        self.assertEqual(self.sync(self.node), "v1")
        deploy(self.site, small_code(2))
        self.assertEqual((self.sync(other), other.catalog().notices), ("v2", ["v2 v2"]))
        deploy(self.site, small_code(3))
        self.assertEqual(self.node.get("file_content/plugins/facter/f.rb").text, "v1")
        self.assertEqual((self.node.catalog().notices, self.file(self.node), self.file(other)), (["v1 v1"], "v1", "v2"))
        # Neither a resource whose source is a plugin mount, nor `puppet plugin download`, moves the run.
        self.expect(other.get("file_metadatas/plugins", recurse="true", max_files=0), 200)
        self.assertEqual(other.get("file_content/plugins/facter/f.rb").text, "v2")
        self.assertEqual((self.sync(other), self.file(other)), ("v3", "v2"))
        for node, left in ((self.node, 1), (other, 0)):
            self.expect(node.report(), 200)
            self.assertEqual(self.file(node), "v3")
            deploy_again(self.site)
            self.assertEqual(len(kept_versions(self.site)), left)

    def test_a_run_after_one_that_died_gets_the_new_code(self):
        self.serve()
        self.sync(self.node)
        deploy(self.site, small_code(2))
        self.assertEqual((self.sync(self.node), self.node.catalog().notices), ("v2", ["v2 v2"]))
        deploy(self.site, small_code(3))
        self.assertEqual((self.sync(self.node), self.node.catalog().notices, self.file(self.node)),
                         ("v3", ["v3 v3"], "v3"))

    def test_a_run_outlasts_a_restart_and_the_removal_of_its_environment(self):
        self.serve()
        self.node.catalog()
        deploy(self.site, small_code(2))
        self.site.stop()
        self.site.start()
        subprocess.run(["git", "-C", self.site.path("control"), "branch", "-m", "renamed"], check=True)
        deploy_again(self.site)
        self.assertFalse(self.site.path("code/environments/production").exists())
        self.assertEqual(self.file(self.node), "v1")
        self.node.report()
        deploy_again(self.site)
        self.assertEqual(os.listdir(self.site.path("code/environments")), ["renamed"])

    def test_the_module_tool_keeps_a_version_of_the_shared_modules(self):
        def install(number):
            metadata = {"name": "acme-s", "version": f"{number}.0.0", "author": "acme", "source": "", "license": "MIT",
                        "dependencies": []}
            for name, text in {"metadata.json": json.dumps(metadata), "files/f": f"v{number}",
                               "manifests/init.pp": f"class s {{ notify {{ 'v{number}': }} }}"}.items():
                self.site.write(f"release/acme-s/{name}", text)
            archive = shutil.make_archive(self.site.path(f"acme-s-{number}.0.0"), "gztar", self.site.path("release"),
                                          "acme-s")
            self.site.run("module", "install", archive, "--force", "--target-dir", self.site.path("code/modules"))

        self.serve()
        install(1)
        deploy(self.site, {"manifests/site.pp": "include s"})
        self.sync(self.node)
        install(2)
        self.assertEqual(self.node.catalog().notices, ["v1"])
        deploy(self.site, small_code(2))
        self.assertEqual((self.node.get("file_content/modules/s/f").text, self.file(self.node)), ("v1", "v1"))
        self.node.report()
        self.assertEqual(self.node.get("file_content/modules/s/f").text, "v2")

    def test_past_the_limit_a_run_fails_if_the_code_has_changed(self):
        self.serve(server_run_timeout="0")
        self.node.catalog()
        self.assertEqual(self.file(self.node), "v1")
        deploy(self.site, small_code(2))
        self.expect(self.node.get("file_metadata/modules/m/f"), 500, "server_run_timeout")
        self.assertEqual((self.sync(self.node), self.node.catalog().notices), ("v2", ["v2 v2"]))


class Unservable(ServerTest):
    def fails_and_purges_nothing(self, kind):
        site = self.new_site()
        code = site.code({
            "modules/web/files/good/own": "own", "modules/web/files/bad/own": "own", "modules/base/files/tls": "tls",
            "modules/web/files/default": "default", "modules/web/lib/facter/f.rb": "", "manifests/site.pp": """
                File { links => follow }
                file { "$out/good": source => 'puppet:///modules/web/good', recurse => true }
                file { "$out.kept": source => 'puppet:///modules/web/bad', recurse => true, purge => true,
                                    force => true }
                -> file { "$out/dependent": content => '' }
                file { "$out/chosen":
                  source => ['puppet:///modules/web/bad/out', 'puppet:///modules/web/default'] }"""})
        (code / "modules/web/files/good/tls").symlink_to("../../../base/files/tls")
        (code / "modules/web/files/bad/out").symlink_to(site.write("outside", "secret"))
        machine = Machine(site.start(), A, kind)
        precious = site.write(f"machines/{A}/out.kept/out", "precious")
        self.assertEqual(machine.start().finish(), 6, machine.output)
        self.assertIn("a link leads nowhere, or to something that is not served", machine.output)
        self.assertEqual(machine.results(), {"good/own": "own", "good/tls": "tls"})
        self.assertEqual(precious.read_text(), "precious")

        (code / "modules/web/lib/facter/f.rb").unlink()
        (code / "modules/web/lib/facter/f.rb").symlink_to(site.path("outside"))
        self.assertEqual((machine.start().finish(), machine.results()), (1, {}), machine.output)
        self.assertTrue((machine.root / "var/lib/facter/f.rb").exists())

    def test_our_agent(self):
        self.fails_and_purges_nothing("ours")

    @needs("puppet")
    def test_puppet_s_agent(self):
        self.fails_and_purges_nothing("puppet")
