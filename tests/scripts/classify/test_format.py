"""What an inventory's files mean, beyond what the random comparison with reclass covers."""

import json

from scripts.classify.fixtures import InventoryCase


class Format(InventoryCase):
    def test_a_sibling_removes_an_application(self) -> None:
        self.classes(base="applications: [clock, mail]", guest="applications: ['~clock']",
                     child="{classes: [base], applications: ['~clock']}", again="applications: [clock]")
        self.nodes(sibling="classes: [base, guest]", own="{classes: [base], applications: ['~clock']}",
                   parent="classes: [child]", back="classes: [base, guest, again]")
        for name in ("sibling", "own", "parent"):
            self.assertEqual(self.node(name)["applications"], ["mail"])
        self.assertEqual(self.node("back")["applications"], ["mail", "clock"])

    def test_a_relative_name_in_an_init_file(self) -> None:
        self.put("classes/web/init.yml", "classes: [.tls, .web, .shared]")
        self.put("classes/web/web.yml", "parameters: {port: 80}")
        self.put("classes/web/tls/init.yml", "classes: [..ciphers]")
        self.put("classes/web/ciphers.yml", "parameters: {ciphers: strong}")
        self.put("classes/web/shared.yml", "parameters: {shared: beside}")
        self.put("classes/shared.yml", "parameters: {shared: above}")
        self.nodes(one="classes: [web]")
        # reclass finds only `shared`, and in the directory above.
        self.assertEqual(self.parameters("one"), {"ciphers": "strong", "port": 80, "shared": "above"})

    def test_other_spellings(self) -> None:
        self.put(
            "classes/debian@sid-1.yml", "name: sid\nplaybooks: [motd@zurich]\nvariables:\n- a: [1]\n- b: 2\n- a: [3]\n"
        )
        self.nodes(web="{classes: [debian@sid-1], variables: {b: 4}}")
        self.assertEqual(self.parameters("web"), {"a": [1, 3], "b": 4})
        self.assertEqual(self.node("web")["applications"], ["motd@zurich"])

    def test_pythons_scalars_and_merge_keys(self) -> None:
        self.nodes(web="parameters:\n  v: [0750, NO, 3.10, 2222:22, oFf, 10:20:30:40:50:59, 1e3, 2031-04-05, !!str 1]\n"
                       "  commas: 80,443\n  base: &base {port: 80}\n  before: {port: 8443, <<: *base}\n"
                       "  quoted: {'<<': *base}\n  time: 2031-4-5t1:02:03.5 -5\n  text: ${time} ${v}\n")
        found = self.parameters("web")
        self.assertEqual(found["v"], [488, False, 3.1, 133342, "oFf", 8041827059, "1e3", "2031-04-05", "1"])
        self.assertEqual(
            [found["commas"], found["before"], found["quoted"]], ["80,443", {"port": 8443}, {"<<": {"port": 80}}]
        )
        self.assertEqual(found["text"], "2031-04-05 01:02:03.500000-05:00 [488, False, 3.1, 133342, 'oFf', 8041827059, "
                                        "'1e3', datetime.date(2031, 4, 5), '1']")

    def test_files_as_people_save_them(self) -> None:
        self.nodes(web="\ufeffparameters:\r\n  city: Zürich\r\n  tabbed: \"a\\t${city}\"", empty="",
                   twice="parameters: {a: 1}\n---\nparameters: {b: 2}\n", tabs="parameters:\n\ta: 1\n",
                   word="classes: base", number="classes:\n- 3.10\n", jinja="parameters:\n  a: {{ b }}\n")
        (self.directory / "nodes/.#web.yml").symlink_to("an editor's lock")
        self.assertEqual(self.parameters("web"), {"city": "Zürich", "tabbed": "a\tZürich"})
        self.assertEqual(self.parameters("empty"), {})
        self.refuses("twice", "second YAML document", "line: 2")
        self.refuses("tabs", "never with tabs", "line: 2")
        self.refuses("word", "must be a list", "line: 1")
        self.refuses("number", "in quotes", "line: 2")
        self.refuses("jinja", "in quotes", "line: 2")

    def test_overwritten_and_escaped_references(self) -> None:
        self.classes(low="parameters:\n  motd: ${never_set}\n  sh: {prompt: '\\${PWD}', depth: 1}\n  shell: ${sh}\n",
                     high="parameters:\n  motd: welcome\n  zsh: {prompt: '\\${HOST}'}\n  shell: ${zsh}\n")
        self.nodes(web="classes: [low, high]")
        found = self.parameters("web")
        self.assertEqual([found["motd"], found["shell"]], ["welcome", {"prompt": "${HOST}", "depth": 1}])
        self.assertRegex(self.reclass("-n", "web").stderr, r"Warning: .*never_set.*low.yml, line: 2")

    def test_maps_that_refer_to_each_other(self) -> None:
        self.classes(low="parameters: {a: {x: '${b:y}'}, b: '${c}', c: {y: 1, z: '${a:x}'}, d: '${b}', k::v: 5}")
        self.nodes(web="{classes: [low], parameters: {b: {y: 2}, d: {y: '${k::v}'}}}")
        self.assertEqual(self.parameters("web"), {
            "a": {"x": 2}, "b": {"y": 2, "z": 2}, "c": {"y": 1, "z": 2}, "d": {"y": 5, "z": 2}, "k::v": 5})

    def test_other_marks(self) -> None:
        self.put("reclass-config.yml", json.dumps({
            "delimiter": ".", "reference_sentinels": ["<<", ">>"], "export_sentinels": ["[[", "]]"],
            "dict_key_override_prefix": "!", "escape_character": "^", "scalar_parameters": "early"}))
        self.classes(low="parameters: {l: [1]}", first="classes: ['<<early.next>>']")
        self.nodes(web="classes: [first]\nexports: {e: 1}\nparameters:\n  early: {next: low}\n  '!l': [2]\n"
                       "  t: '^<<x>> ${y} <<early.next>>'\n  q: '[[ exports.e ]]'\n")
        self.assertEqual(
            self.parameters("web"), {"early": {"next": "low"}, "l": [2], "t": "<<x>> ${y} low", "q": {"web": 1}}
        )


class Errors(InventoryCase):
    def test_a_cycle_of_classes(self) -> None:
        self.classes(a="classes: [b]", b="\nclasses: [a]")
        self.nodes(web="classes: [a]")
        self.refuses("web", "cycle", "web -> a -> b -> a", "b.yml, line: 2", "a.yml, line: 1", "web.yml, line: 1")

    def test_a_missing_class_or_node(self) -> None:
        self.classes(a="classes:\n- debain", debian="")
        self.nodes(web="classes: [a]")
        self.refuses("web", "a.yml, line: 2", "web -> a -> debain", "did you mean 'debian'")
        self.refuses("db", "no node 'db'")

    def test_clashes_name_both_places_and_no_value(self) -> None:
        self.classes(low="parameters:\n  db:\n    password: {a: hunter2}\n  =fixed: hunter2\n", mid="classes: [low]",
                     high="\n\nparameters:\n  db: {password: hunter2}")
        self.nodes(web="classes: [mid, high]", db="{classes: [low], parameters: {fixed: hunter2}}")
        self.refuses(
            "web", "'db:password'", "high.yml, line: 4", "web -> high", "low.yml, line: 3", "web -> mid -> low"
        )
        self.refuses("db", "constant", "db.yml, line: 1", "low.yml, line: 4")
        self.assertNotIn("hunter2", self.reclass("-i", status=65).stderr)

    def test_references_that_fail(self) -> None:
        self.nodes(cycle="parameters:\n  a: ${b}\n  b: x${a}\n", inside="parameters: {a: {b: '${a}'}}",
                   two="parameters:\n  a: ${x}\n  b: ['${y}']\n  c: ${a}\n", unclosed="parameters:\n  a: ${b\n")
        self.refuses("cycle", "a -> b -> a", "line: 2", "line: 3")
        self.refuses("inside", "cycle")
        self.refuses("two", "${x} in 'a'", "${y} in 'b:0'", "line: 3")
        self.refuses("unclosed", "not closed", "line: 2")
        self.assertNotIn("${y}", self.reclass("-n", "two", "-1", status=65).stderr)

    def test_two_files_for_one_name_and_a_loop_of_links(self) -> None:
        self.nodes(web="classes: [a]")
        self.classes(a="")
        self.put("classes/a/init.yml", "")
        self.refuses("web", "two files", "a.yml", "a/init.yml")
        (self.directory / "nodes/loop").symlink_to(".")
        self.refuses("web", "leads back")

    def test_what_grows_without_bound_is_refused(self) -> None:
        def chain(step: str, length: int) -> str:
            return "parameters:\n  k0: x\n" + "".join(
                f"  k{n + 1}: {step.replace('@', f'${{k{n}}}')}\n" for n in range(length))
        self.classes(itself="parameters: {a: {b: '${a}'}}", **{f"c{n}": f"classes: [c{n + 1}]" for n in range(1001)})
        self.nodes(lists=chain("['@', '@']", 60), texts=chain("'@@'", 60), deep="classes: [c0]",
                   endless="{classes: [itself], parameters: {a: {b: '${a}'}}}")
        for name in ("lists", "texts", "endless"):
            self.refuses(name, "too large")
        self.refuses("deep", "1000 deep")


class FactsAndQueries(InventoryCase):
    def setUp(self) -> None:
        super().setUp()
        self.put("facts/web.json", '{"os": {"family": "Debian"}, "ip": "10.0.0.1", "disks": ["sda"], "raw": "${ip}"}')
        self.put("facts/db.json", '{"ip": "10.0.0.2"}')

    def classified(self, name: str, *words: str) -> object:
        return json.loads(self.bunraku("classify", name, "--json", *words).stdout)["parameters"]["p"]

    def test_facts_choose_classes_and_values(self) -> None:
        self.put("classes/os/Debian.yml", "parameters: {p: [apt, '${facts:disks:0}', '${facts:raw}']}")
        self.nodes(web="classes: ['os.${facts:os:family}']")
        self.refuses("web", "needs the facts of web", "web.yml, line: 1")
        self.assertEqual(self.classified("web", "--facts", "facts/web.json"), ["apt", "sda", "${ip}"])
        self.assertFalse((self.directory / "vardir").exists())
        self.bunraku("facts", "import", "facts")
        self.assertEqual(self.classified("web"), ["apt", "sda", "${ip}"])
        self.assertIn("os.Debian", json.loads(self.bunraku("classify", "--ansible", "--list").stdout))
        self.assertIn("no such fact", self.bunraku("classify", "web", "--facts", "facts/db.json", status=1).stderr)

    def test_a_parameter_called_facts_comes_first(self) -> None:
        self.nodes(web="parameters: {facts: {ip: own, os: '${facts:os}'}, p: '${facts:ip} ${facts:os:family}'}")
        self.assertEqual(self.classified("web", "--facts", "facts/web.json"), "own Debian")

    def test_queries_read_saved_facts_and_leave_out_unseen_nodes(self) -> None:
        self.classes(all="{exports: {ip: '${facts:ip}'}, parameters: {p: '$[ exports:ip ]'}}")
        self.nodes(web="classes: [all]", db="classes: [all]", unseen="classes: [all]")
        self.bunraku("facts", "import", "facts")
        self.assertEqual(self.classified("web"), {"db": "10.0.0.2", "web": "10.0.0.1"})
        self.assertIn("leave out unseen", self.bunraku("classify", "web").stderr)
        self.assertEqual(self.classified("web", "--facts", "facts/db.json"), {"db": "10.0.0.2", "web": "10.0.0.2"})

    def test_exports_that_fail(self) -> None:
        self.nodes(bad="exports: {a: {x: '${absent}', y: 1}, b: 2}", other="parameters: {p: '$[ exports:b ]'}",
                   strict="parameters: {p: '$[ exports:a ]'}", lax="parameters: {p: '$[ +IgnoreErrors exports:a ]'}")
        self.assertEqual(self.classified("other"), {"bad": 2})
        self.assertEqual(self.classified("lax"), {"bad": {"y": 1}})
        self.refuses("strict", "export of bad", "${absent}", "strict.yml")
        self.nodes(unreadable="a: [")
        self.refuses("other", "unreadable.yml")
        self.put("reclass-config.yml", "inventory_ignore_failed_node: true")
        self.assertEqual(self.classified("other"), {"bad": 2})

    def test_the_whole_inventory_answers_queries(self) -> None:
        self.nodes(b="exports: {ip: 10.0.0.1}", a="parameters: {p: '$[ if exports:ip == 10.0.0.1 ]'}")
        self.assertEqual(json.loads(self.reclass("-i", "-o", "json").stdout)["nodes"]["a"]["parameters"]["p"], ["b"])
