"""`module install`, `upgrade` and `uninstall`, and `generate types`."""

import os
import shutil

from scripts.deploy.fixtures import SiteTest, write


class ModuleTool(SiteTest):
    def setUp(self):
        super().setUp()
        for version in ("1.0.0", "1.1.0", "1.2.0", "2.0.0", "3.0.0-rc1"):
            self.forge.publish("acme-base", version)
        self.forge.publish("acme-app", "1.0.0", {"acme/base": "1.x"})
        self.forge.publish("acme-app", "1.1.0", {"acme/base": ">= 1.1.0 < 2.0.0"})

    def tool(self, line):
        return self.bunraku("module", *line.split())

    def test_install_brings_dependencies(self):
        output = self.tool("install acme/app")
        self.assertTrue(output.endswith(f"{self.modules}\n└─┬ acme-app (v1.1.0)\n  └── acme-base (v1.2.0)\n"), output)
        self.assertEqual(self.served("app, base"), ["app 1.1.0", "base 1.2.0"])
        self.assertIn("acme-app 1.1.0 is already installed", self.tool("install acme-app"))
        self.refused(["module", "install", "acme-app", "-v", "1.0.0"], "already installed")
        self.refused(["module", "install", "acme-absent"], "no such release")
        self.forge.publish("other-base", "1.0.0")
        self.refused(["module", "install", "other-base"], "other-base")

    def test_install_from_an_archive_into_a_directory(self):
        (self.top / "app.tar.gz").write_bytes(self.forge.files["acme-app-1.0.0.tar.gz"])
        self.tool(f"install {self.top}/app.tar.gz --ignore-dependencies --target-dir {self.top}/here")
        self.assertEqual(os.listdir(self.top / "here"), ["app"])
        self.assertEqual(self.forge.requests, [])

    def test_upgrade_moves_what_it_must_and_no_more(self):
        self.tool("install acme-base --version 1.0.0")
        self.assertNotIn("acme-base", self.tool("install acme-app --version 1.0.0"))
        self.assertIn("└─┬ acme-app (v1.0.0 -> v1.1.0)\n  └── acme-base (v1.0.0 -> v1.2.0)\n",
                      self.tool("upgrade acme-app"))
        self.assertIn("already the latest", self.tool("upgrade acme-app"))
        self.refused(["module", "upgrade", "acme-base"], "stays at 1.2.0")
        self.refused(["module", "upgrade", "acme-base", "--version=2.0.0"], "acme-app 1.1.0 requires acme-base")
        self.refused(["module", "upgrade", "acme-app", "--version=1.0.0"], "newer than 1.0.0")
        self.tool("upgrade acme-base --force")
        self.assertEqual(self.served("base"), ["base 2.0.0"])

    def test_edits_and_dependents_hold_a_module_in_place(self):
        self.tool("install acme-app --version 1.0.0")
        write(self.modules, {"app/manifests/init.pp": "class app {}"})
        for action in ("upgrade", "uninstall"):
            self.refused(["module", action, "acme-app"], "local changes: manifests/init.pp")
        self.refused(["module", "uninstall", "acme-base"], "acme-app 1.0.0 requires acme-base")
        self.assertIn(f"Removed 'acme-app' (v1.0.0) from {self.modules}", self.tool("uninstall acme-app -c"))
        self.tool("uninstall acme-base")
        self.assertEqual(os.listdir(self.modules), [])
        self.refused(["module", "uninstall", "puppetlabs-stdlib"], "not installed")

    def test_edits_are_seen_in_what_others_installed(self):
        self.puppetfile("mod 'acme/base', '1.0.0'")
        self.bunraku("r10k", "puppetfile", "install")
        write(self.modules, {"base/notes": ""})
        self.refused(["module", "uninstall", "acme-base"], "local changes: notes")
        shutil.rmtree(self.site / ".bunraku")
        self.refused(["module", "upgrade", "acme-base"], "local changes: notes")
        write(self.modules, {"base/notes": None})
        self.assertIn("v1.0.0 -> v2.0.0", self.tool("upgrade acme-base"))
        self.refused(["module", "uninstall", "base"], "did you mean 'acme-base'?")

    def test_the_tool_and_a_puppetfile_leave_each_other_s_modules(self):
        self.tool("install acme-base --version 1.0.0")
        self.puppetfile("mod 'acme/app', '1.0.0'")
        self.bunraku("deploy")
        self.assertEqual(sorted(os.listdir(self.modules)), ["app", "base"])
        self.refused(["module", "upgrade", "acme-app"], "is locked at acme-app 1.0.0")

    def test_generate_types_is_not_needed(self):
        self.assertIn("not needed", self.bunraku("generate", "types", "--environment=production", "--force"))
        self.assertEqual(os.listdir(self.site), [])
