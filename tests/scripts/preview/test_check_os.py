"""`check --os`: a site's roles, a module's classes and onceover's matrix, compiled on fact sets."""

import json
from typing import Any

from rig import run
from scripts.preview.fixtures import RepositoryTest

SUPPORT = [{"operatingsystem": "Debian", "operatingsystemrelease": ["10", "12"]},
           {"operatingsystem": "Rocky", "operatingsystemrelease": ["9.4"]}, {"operatingsystem": "Windows"}]
ONLY_DEBIAN = "unless $facts['os']['family'] == 'Debian' { fail('not here') }"


def metadata(name: str, support: object = SUPPORT) -> str:
    return json.dumps({"name": name, "version": "1.0.0", "author": "a", "license": "MIT", "summary": "s", "source": "",
                       "dependencies": [], "operatingsystem_support": support})


class TrialTest(RepositoryTest):
    def check(self, *arguments: object, status: int | None = None) -> Any:
        command = self.command("check", "--os", *arguments, facts=False)
        result = run(command, status, cwd=self.repo, env=self.environment)
        self.assertNotIn("bunraku-preview-", result.stdout + result.stderr)
        return result

    def report(self, *arguments: object) -> Any:
        result = self.check("--json", *arguments)
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode, 1 if report["errors"] else 0)
        return report

    def errors(self, *arguments: object) -> dict[str, list[str]]:
        return {finding["message"]: finding["nodes"] for finding in self.report(*arguments)["findings"]
                if finding["severity"] == "error"}

    def gaps(self, *arguments: object) -> dict[str, str]:
        return {gap["kind"]: gap["message"] for gap in self.report(*arguments)["not_checked"]}


class Site(TrialTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({
            "environment.conf": "modulepath = site\n",
            "manifests/site.pp": "Exec { path => '/bin' }\nnode 'web1' { fail('a node') }\n",
            "site/role/metadata.json": metadata("a-role"),
            "site/role/manifests/web.pp": "class role::web { include profile::web }\n",
            "site/role/manifests/db.pp": "class role::db { exec { 'true': } }\n",
            "site/role/manifests/part.pp": "define role::part { }\n",
            "site/profile/manifests/web.pp": f"class profile::web {{\n{ONLY_DEBIAN}\n}}\n"})

    def test_each_role_is_compiled_on_each_supported_system(self) -> None:
        report = self.report()
        self.assertEqual(report["node_count"], 4)
        self.assertEqual([(one["file"], one["line"], one["nodes"]) for one in report["findings"]],
                         [("site/profile/manifests/web.pp", 2, ["rocky-9/role::web"])])
        self.assertEqual(self.gaps()["no-fact-set"], "Debian 10, Windows: supported, but there are no facts")
        self.assertEqual(self.git("status", "--short", "--ignored").count("\n"), 3)

    def test_systems_and_classes_can_be_named(self) -> None:
        self.assertIn("6 nodes: all is well", self.check("ubuntu-*", status=0).stdout)
        self.assertEqual(self.errors("sles-15", "Alma*", "--not", "*-8", "--class", "profile::*"), {"not here": [
            "almalinux-10/profile::web", "almalinux-9/profile::web", "sles-15/profile::web"]})
        self.assertEqual(self.errors("--not-class", "role::web"), {})
        self.assertEqual(self.report("*")["node_count"], 48)

    def test_nothing_to_compile_is_an_error(self) -> None:
        self.assertEqual(list(self.errors("debian-12", "debian-9")), ["no system matches 'debian-9'"])
        self.assertEqual(list(self.errors("--class", "role::wbe")), ["no class matches 'role::wbe'"])
        self.assertEqual(list(self.errors("--not", "*")), ["there is no class to compile on any system"])
        self.write({"site/role/metadata.json": metadata("a-role", [{"operatingsystem": "AIX"}])})
        self.assertEqual(list(self.errors()), ["there are no facts for any supported system: AIX"])
        (self.repo / "site/role/metadata.json").unlink()
        self.assertEqual(list(self.errors()), ["no metadata.json says which systems are supported"])
        self.assertIn("--facts", self.check("--facts", self.facts, status=1).stderr)

    def test_the_facts_follow_the_profile_and_the_spec_directory(self) -> None:
        self.write({
            "spec/default_facts.yml": "kernel: Plan9\nrack: 7\n",
            "spec/default_module_facts.yml": "os: {name: Ours}\n",
            "site/role/manifests/db.pp": """class role::db {
                fail([$kernel, $rack, $os['name'], $os['family'], $root_home, $facts['osfamily'], $trusted['certname']]
                     .join('|')) }"""})
        for compat, legacy in [(7, "Debian"), (8, "")]:
            self.assertEqual(list(self.errors("debian-12", f"--compat={compat}")),
                             [f"Linux|7|Ours|Debian|/root|{legacy}|foo.example.com"])

    def test_a_baseline_accepts_a_failure_on_those_systems_alone(self) -> None:
        baseline = self.scratch / "baseline.json"
        self.check("--baseline", baseline, "--update-baseline", status=0)
        self.check("--baseline", baseline, status=0)
        self.check("--baseline", baseline, "rocky-*", status=1)


class Module(TrialTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({"manifests/init.pp": "class helper { }\n"}, self.scratch / "helper")
        self.write({
            "metadata.json": metadata("a-web"),
            ".fixtures.yml": f"fixtures:\n  symlinks:\n    helper: {self.scratch}/helper\n",
            "hiera.yaml": "version: 5\nhierarchy: [{name: os, path: '%{facts.os.family}.yaml'}]\n",
            "data/Debian.yaml": "web::package: apache2\n",
            "data/RedHat.yaml": "web::package: httpd\n",
            "manifests/init.pp": "class web(String $package) { include helper, web::config }\n",
            "manifests/config.pp": "# @api private\nclass web::config { if !defined(Class[web]) { fail('no') } }\n",
            "manifests/mod/ssl.pp": "class web::mod::ssl { if !defined(Class[web]) { fail('include web') } }\n",
            "manifests/proxy.pp": "class web::proxy(String $target) { }\n"})

    def test_public_classes_are_compiled_with_the_fixtures(self) -> None:
        report = self.report()
        self.assertEqual((report["node_count"], report["findings"]), (6, []))
        self.assertEqual(self.gaps()["required-parameters"], "the classes that need a parameter: web::proxy")

    def test_data_that_one_system_lacks_is_an_error(self) -> None:
        (self.repo / "data/RedHat.yaml").unlink()
        self.assertEqual(self.errors("--class", "web"),
                         {"Class[Web]: expects a value for parameter 'package'": ["rocky-9/web"]})

    def test_paths_are_from_the_module(self) -> None:
        self.write({"manifests/extra.pp": "class web::extra {\n file { 'relative': }\n}\n"})
        self.assertRegex(self.check(status=1).stdout, r"\Amanifests/extra.pp:2: error")
        result = json.loads(self.check("--sarif", status=1).stdout)["runs"][0]["results"][0]
        self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "manifests/extra.pp")

    def test_a_module_path_or_installed_modules_fetch_nothing(self) -> None:
        self.assertEqual(self.errors("--modulepath", self.scratch), {})
        self.assertIn("helper", " ".join(self.errors("--installed-modules")))
        self.assertFalse((self.repo / "spec").exists())


MATRIX = """
    classes: [/^role::/, profile::base]
    nodes: [mine, debian-12, Ubuntu-22.04-64]
    node_groups:
      ours: [mine]
      stock: {include: all_nodes, exclude: ours}
    class_groups:
      roles: [/role/]
    test_matrix:
      - stock: {classes: {include: roles, exclude: role::db}, tests: spec, tags: [a]}
      - mine: {classes: all_classes, tests: all_tests}
      - mine: {classes: role::db, tests: spec}
      - all_nodes: {classes: all_classes, tests: acceptance}
    """
ONE = "classes: [role::web]\nnodes: [mine]\ntest_matrix: [{all_nodes: {classes: all_classes, tests: spec}}]\n"


class Onceover(TrialTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({
            "environment.conf": "modulepath = site\n",
            "manifests/site.pp": "fail('site.pp')\n",
            "spec/onceover.yaml": ONE,
            "spec/factsets/mine.json": json.dumps({"name": "x", "values": {"rack": 7, "environment": "old"}}),
            **{f"site/{module}/manifests/{name}.pp": f"class {module}::{name} {{ fail('reached') }}\n"
               for module, name in [("role", "web"), ("role", "db"), ("profile", "base"), ("profile", "other")]}})

    def trials(self, *arguments: object) -> list[str]:
        return sorted(node for finding in self.report(*arguments)["findings"] for node in finding["nodes"])

    def shown(self, expression: str) -> list[str]:
        self.write({"site/role/manifests/web.pp": f"class role::web {{ fail(String({expression})) }}\n"})
        return list(self.errors())

    def test_the_matrix(self) -> None:
        self.write({"spec/onceover.yaml": MATRIX})
        self.assertEqual(self.trials(), ["Ubuntu-22.04-64/role::web", "debian-12/role::web", "mine/profile::base",
                                         "mine/role::db", "mine/role::web"])
        self.assertEqual(self.trials("mine", "--class", "role::*"), ["mine/role::db", "mine/role::web"])
        self.assertIn("acceptance-tests", self.gaps())

    def test_another_file_or_none(self) -> None:
        self.write({"other.yaml": ONE.replace("role::web", "profile::other")})
        self.assertEqual(self.trials("--onceover", "other.yaml"), ["mine/profile::other"])
        self.assertEqual(list(self.errors("--no-onceover", "debian-12")), ["site.pp"])

    def test_facts_and_trusted_data(self) -> None:
        expression = "[$rack, $environment, $trusted['certname'], $trusted['extensions'], $trusted['external']]"
        self.assertEqual(self.shown(expression), ["[7, 'production', 'foo.example.com', {}, {}]"])
        nested = {"rack": 1, "trusted": {"certname": "a.b", "extensions": {"pp_role": "in"}, "external": {"e": 1}}}
        for document, expected in [
                (nested, "'a.b', {'pp_role' => 'in'}, {'e' => 1}"),
                ({"values": nested, "trusted": {"pp_role": "out"}, "trusted_external": {"e": 2}},
                 "'a.b', {'pp_role' => 'out'}, {'e' => 2}")]:
            self.write({"spec/factsets/mine.json": json.dumps(document)})
            self.assertEqual(self.shown(expression), [f"[1, 'production', {expected}]"])

    def test_mocks_pre_conditions_and_hiera(self) -> None:
        self.write({
            "spec/onceover.yaml": ONE + "functions:\n  puppetdb_query: {returns: [{a: \"it's $b\"}]}\n"
                                        "  pe::version: {returns: 4, type: rvalue}\n  upcase: {returns: x}\n",
            "spec/pre_conditions/a.pp": "$before = \"${onceover_node} ${onceover_class}\"\ndefine absent { }\n",
            "site/role/manifests/db.pp": "class role::db { absent { 'a': } }\n",
            "hiera.yaml": "version: 5\n", "data/common.yaml": "key: real\n",
            "spec/hiera.yaml": "version: 5\n", "spec/data/common.yaml": "key: test\n"})
        values = "[puppetdb_query('q')[0]['a'], pe::version(), 'a'.upcase, $before, lookup('key')].join('|')"
        self.assertEqual(self.shown(values), ["it's $b|4|x|mine role::web|test"])

    def test_the_main_manifest_counts_only_if_it_is_named(self) -> None:
        self.assertEqual(list(self.errors()), ["reached"])
        self.write({"spec/onceover.yaml": ONE + "opts:\n  :manifest: manifests/site.pp\n  :debug: true\n"})
        self.assertEqual(list(self.errors()), ["site.pp"])

    def test_where_fact_sets_are_found(self) -> None:
        self.write({"spec/onceover.yaml": ONE.replace("[mine]", "[mine, CentOS-7.0-64]")})
        self.assertEqual(self.errors(), {"reached": ["mine/role::web"],
                                         "there are no facts for the node CentOS-7.0-64": []})
        self.write({"vendor/bundle/ruby/3.1.0/gems/onceover-5.0.2/factsets/CentOS-7.0-64.json": "{}"})
        self.assertEqual(self.trials(), ["CentOS-7.0-64/role::web", "mine/role::web"])
        self.write({"spec/onceover.yaml": ONE + "opts: {facts_files: ['saved/*.facts']}\n",
                    "saved/mine.facts": '{"rack": 9}'})
        self.assertEqual(self.shown("$rack"), ["9"])

    def test_what_is_wrong_or_unsupported_fails_by_name(self) -> None:
        for text, expected in [(ONE + "before: ['puts 1']\n", "onceover.yaml:4: error: the Ruby of 'before'"),
                               (ONE + "nodez: []\n", "nodez"), (ONE + "opts: {':tags': a}\n", "tags"),
                               (ONE + "functions: {'a b': {returns: 1}}\n", "cannot be a function's name"),
                               (ONE.replace("all_nodes", "al_nodes"), "did you mean 'all_nodes'"),
                               (ONE.replace("tests: spec", "tests: unit"), "acceptance"),
                               (ONE.replace("role::web", "/(/"), "onceover.yaml:1"),
                               (ONE.replace("role::web", "/nothing/"), "no class matches /nothing/"), ("", "map")]:
            with self.subTest(text=text):
                self.write({"spec/onceover.yaml": text})
                result = self.check(status=1)
                self.assertIn(expected, result.stdout + result.stderr)
