"""The forms of `classify` and `reclass`, and an inventory as the compiler's classifier."""

import json

import yaml

from rig import PROGRAM
from scripts.classify.fixtures import InventoryCase


class Commands(InventoryCase):
    def setUp(self) -> None:
        super().setUp()
        self.classes(
            base="applications: [ntp, ssh-server]\nparameters:\n  pool: a\n  db: {port: 1}\n  ntp::pool: ${pool}\n"
        )
        self.nodes(web="classes: [base]\nparameters:\n  pool: b\n  db: {host: h}\n  name: x\n  other::key: 1\n",
                   lone="environment: test")

    def data(self, *words: str) -> dict[str, object]:
        return dict(yaml.safe_load(self.bunraku("classify", *words).stdout))

    def test_external_classifier(self) -> None:
        result = self.bunraku("classify", "web")
        answer = yaml.safe_load(result.stdout)
        del answer["parameters"]["_reclass_"]
        self.assertEqual(answer, {"classes": {"ntp": {"pool": "b"}, "ssh_server": {}},
                                  "parameters": {"pool": "b", "db": {"port": 1, "host": "h"}, "other::key": 1}})
        self.assertRegex(result.stderr, r"reserves \$name.*web.yml, line: 5")
        self.assertEqual(self.data("lone")["environment"], "test")
        self.assertEqual(self.data("web", "--json"), self.data("web"))

    def test_explain(self) -> None:
        whole = self.bunraku("classify", "web", "--explain").stdout
        self.assertRegex(
            whole, r'pool = "b"\n +set by base \(.*base.yml:3\): "a", overridden\n +set by web \(.*web.yml:3\)'
        )
        self.assertRegex(whole, r"db:port = 1\n +set by base")
        for words in (["--explain", "ntp::pool"], ["--explain=ntp::pool"]):
            found = json.loads(self.bunraku("classify", "web", "--json", *words).stdout)["parameters"]
            self.assertEqual(
                [(row["key"], row["value"], row["steps"][0]["line"]) for row in found], [("ntp::pool", "b", 5)]
            )
        self.assertIn("did you mean 'pool'", self.bunraku("classify", "web", "--explain", "poool", status=1).stderr)

    def test_ansible(self) -> None:
        groups = json.loads(self.bunraku("classify", "--ansible", "--list").stdout)
        variables = groups.pop("_meta")["hostvars"]
        self.assertEqual(
            groups, {"ungrouped": ["lone"], "base": ["web"], "ntp_hosts": ["web"], "ssh-server_hosts": ["web"]}
        )
        self.assertEqual([variables["web"]["pool"], variables["web"]["__reclass__"]["classes"]], ["b", ["base"]])
        self.assertEqual(self.data("--ansible", "--host", "web")["pool"], "b")
        self.assertIn("ntp", self.data("--ansible", "--list", "--applications-postfix="))

    def test_salt(self) -> None:
        self.assertEqual(self.data("--salt", "--top"), {"base": {"web": ["ntp", "ssh-server"]}, "test": {"lone": []}})
        self.assertEqual(self.data("--salt", "--top", "web"), {"base": ["ntp", "ssh-server"]})
        self.assertEqual(self.data("--salt", "--pillar", "web")["__reclass__"], {
            "nodename": "web", "applications": ["ntp", "ssh-server"], "classes": ["base"], "environment": "base"})

    def test_a_node_without_the_facts_that_it_needs_is_left_out_of_lists(self) -> None:
        self.nodes(by_class="classes: ['${facts:role}']", by_value="parameters: {ip: '${facts:ip}'}",
                   by_name="parameters: {facts: {ip: own}, ip: '${facts:ip}'}")
        result = self.bunraku("classify", "--ansible", "--list")
        self.assertEqual(sorted(json.loads(result.stdout)["_meta"]["hostvars"]), ["by_name", "lone", "web"])
        self.assertNotIn("by_value", result.stdout)
        self.assertRegex(result.stderr, r"leaving out by_class.*by_class.yml.*\n.*leaving out by_value")
        self.assertEqual(self.data("--salt", "--top")["base"], {"by_name": [], "by_value": [],
                                                                "web": ["ntp", "ssh-server"]})
        self.assertEqual(self.bunraku("classify", "by_class", status=1).stderr.count("path of classes"), 1)

    def test_a_misspelt_section_draws_a_warning(self) -> None:
        self.nodes(slip="name: x\ndescription: y\nparamters: {a: 1}")
        self.assertRegex(self.bunraku("classify", "slip").stderr,
                         r"\AWarning: ignoring 'paramters'; did you mean 'parameters'\?.*line: 3.*\n\Z")

    def test_keys_find_their_class_however_it_is_spelt(self) -> None:
        self.nodes(odd="applications: ['::ntp', Motd]\nparameters: {ntp::a: 1, motd::b: 2}")
        self.assertEqual(self.data("odd")["classes"], {"ntp": {"a": 1}, "motd": {"b": 2}})

    def test_flags_that_do_not_add_up(self) -> None:
        for line in ("", "web lone", "--list", "--ansible", "--salt --pillar", "--ansible --list web"):
            self.assertIn("usage:", self.bunraku("classify", *line.split(), status=1).stderr)

    def test_the_link_and_its_statuses(self) -> None:
        (self.directory / "reclass").symlink_to(PROGRAM)
        self.put("reclass-config.yml", "{inventory_base_uri: ., output: json}")
        self.assertEqual(json.loads(self.start(["./reclass", "-n", "web"]).stdout)["classes"], ["base"])
        for status, words in [(2, ["-y"]), (2, ["-i", "-n", "web"]), (2, ["--nonsense"]), (74, ["-n", "absent"]),
                              (74, ["-i", "-b", "absent"]), (78, ["-i", "-c", "nodes"]), (65, ["-i", "-o", "xml"])]:
            self.start(["./reclass", *words], status)
        self.assertIn("yaml_git", self.start(["./reclass", "-i", "-s", "yaml_git"], 65).stderr)
        self.nodes(gap="classes: [gone]")
        self.assertIn("'gone'", self.start(["./reclass", "-n", "gap", "-z", "1"]).stderr)
        self.start(["./reclass", "-n", "gap", "-z", "1", "-x", "one"], 65)


class Compiling(InventoryCase):
    def setUp(self) -> None:
        super().setUp()
        self.settings += ["--node_terminus=inventory", "--facts=facts.json"]
        self.put("facts.json", '{"role": "outer"}')
        self.code(
            "manifests/site.pp",
            "class outer { include inner }\n"
            "class inner ($list, $secret, $unset = 'default') { notify { \"${list} ${secret} ${unset} ${site}\": } }\n",
        )
        self.code("hiera.yaml", "{version: 5, hierarchy: [{name: all, path: common.yaml}]}")
        self.code("data/common.yaml", "inner::list: [hiera]\nplain: '%{site}'\n"
                  "lookup_options: {inner::list: {merge: unique}, inner::secret: {convert_to: Sensitive}}")
        self.classes(outer="applications: [outer]")
        self.nodes(web="classes: ['${facts:role}']\nparameters:\n  site: north\n  inner::list: ['%{site}']\n"
                       "  inner::secret: x\n  inner::unset: ~\n")

    def code(self, name: str, text: str) -> None:
        self.put(f"codedir/environments/production/{name}", text)

    def notices(self, node: str) -> list[str]:
        resources = json.loads(self.bunraku("compile", node).stdout)["resources"]
        return [resource["title"] for resource in resources if resource["type"] == "Notify"]

    def test_keys_reach_a_class_that_is_included_indirectly(self) -> None:
        self.assertEqual(self.notices("web"), ["[%{site}] Sensitive [value redacted] default north"])

    def test_an_inventory_that_is_named_but_not_asked_draws_a_warning(self) -> None:
        self.assertEqual(self.bunraku("compile", "web").stderr, "")
        self.settings.remove("--node_terminus=inventory")
        self.assertIn("only with --node_terminus inventory", self.bunraku("compile", "web").stderr)

    def test_lookup(self) -> None:
        def found(*words: str) -> object:
            return json.loads(self.bunraku("lookup", "--node", "web", "--render-as", "json", *words).stdout)
        self.assertEqual(found("inner::list"), ["%{site}"])
        self.assertEqual(found("inner::list", "--merge", "unique"), ["%{site}", "hiera"])
        self.assertEqual(found("plain"), "north")
        self.assertRegex(self.bunraku("lookup", "inner::list", "--node", "web", "--explain").stdout,
                         r"web.yml:4(.|\n)*common.yaml:1")

    def test_the_inventory_chooses_the_environment(self) -> None:
        self.put("codedir/environments/test/manifests/site.pp", "notify { $environment: }")
        self.nodes(lone="environment: test")
        self.assertEqual(self.notices("lone"), ["test"])

    def test_an_unlisted_node_needs_a_definition_of_its_own(self) -> None:
        self.code("manifests/nodes.pp", "node /^old/ { notify { 'block': } } node default { notify { 'any': } }")
        self.assertEqual(self.notices("old1"), ["block"])
        self.assertEqual(self.notices("web")[0], "any")
        self.assertIn("inventory has no node 'typo'", self.bunraku("compile", "typo", status=1).stderr)
