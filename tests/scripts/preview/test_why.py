"""What `why` answers."""

from scripts.preview.fixtures import RepositoryTest

NODE = "a.example.com"
INIT = "modules/app/manifests/init.pp"


def sources(setting):
    return [
        (source["standing"], f"{source['file']}:{source['line']}", source.get("value")) for source in setting["sources"]
    ]


def steps(entries):
    return [(step["what"], step["how"], f"{step['file']}:{step['line']}") for step in entries]


class Why(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a")
        self.write(
            {
                "hiera.yaml": """
                version: 5
                hierarchy:
                  - {name: node, path: "%{facts.hostname}.yaml"}
                  - {name: common, path: common.yaml}
                """,
                "data/a.yaml": "app::port: 8080\nusers: [ann]\napp::password: hunter2\n",
                "data/common.yaml": """
                app::user: from_data
                app::port: 80
                users: [bob]
                app::password: hunter1
                spare: 1
                lookup_options:
                  app::password: {convert_to: Sensitive}
                """,
                "manifests/site.pp": """
                File { mode => '0644', owner => 'root' }
                node /^a/ {
                  class { 'app': user => 'given' }
                  include app::strict
                  File <| title == '/etc/app/main' |> { group => 'collected' }
                  realize(User['late'])
                  contain app
                }
                """,
                INIT: """
                class app ($user, $password, $port = 1, $level = 'info') {
                  app::conf { 'main': noop => true }
                  file { '/etc/app': mode => '0755', group => 'first' }
                  @user { ['late', 'never']: }
                  notify { lookup('users', Array, 'unique'): }
                  File['/etc/app'] -> Notify['ann']
                }
                """,
                "modules/app/manifests/conf.pp": """
                define app::conf {
                  file { "/etc/app/${title}":
                    group => 'own',
                  }
                }
                """,
                "modules/app/manifests/strict.pp": """
                class app::strict inherits app {
                  File['/etc/app'] { mode => '0700' }
                }
                """,
            }
        )

    def why(self, thing):
        return self.data(0, "why", NODE, thing)

    def test_a_parameter(self):
        port = self.why("app::port")
        self.assertEqual(port["value"], 8080)
        self.assertEqual(
            sources(port),
            [("won", "data/a.yaml:1", 8080), ("lost", "data/common.yaml:2", 80), ("lost", f"{INIT}:1", 1)],
        )
        self.assertEqual(
            sources(self.why("app::user")),
            [("won", "manifests/site.pp:3", "given"), ("lost", "data/common.yaml:1", "from_data")],
        )
        self.assertEqual(sources(self.why("app::level")), [("won", f"{INIT}:1", "info")])
        self.assertRegex(
            self.bunraku(0, "why", NODE, "app::port"),
            r"value: 8080\n  won +data/a.yaml:1 .*\n  lost +data/common.yaml:2 .*: 80\n",
        )

    def test_a_key_is_explained_as_the_code_asked_for_it(self):
        users = self.why("users")
        self.assertEqual((users["value"], users["lookups"]), (["ann", "bob"], [{"file": INIT, "line": 5}]))
        self.assertEqual(
            sources(users), [("merged", "data/a.yaml:2", ["ann"]), ("merged", "data/common.yaml:3", ["bob"])]
        )
        self.assertEqual(self.why("spare")["remarks"], ["no manifest looks up this key for this node"])

    def test_secrets_and_what_lost_to_them_are_not_shown(self):
        self.assertEqual(
            sources(self.why("app::password")), [("won", "data/a.yaml:3", None), ("lost", "data/common.yaml:4", None)]
        )
        for thing in ("app::password", "app"):
            self.assertNotIn(
                "hunter", self.bunraku(0, "why", NODE, thing) + self.bunraku(0, "why", NODE, thing, "--json")
            )

    def test_a_resource(self):
        answer = self.why("file['/etc/app/main']")
        self.assertEqual(
            steps(answer["chain"]),
            [
                ("node /^a/", "matched", "manifests/site.pp:2"),
                ("Class[App]", "declared", "manifests/site.pp:3"),
                ("App::Conf[main]", "declared", f"{INIT}:2"),
                ("File[/etc/app/main]", "declared", "modules/app/manifests/conf.pp:2"),
            ],
        )
        self.assertEqual(
            {a["name"]: sources(a) for a in answer["attributes"]},
            {
                "group": [
                    ("won", "manifests/site.pp:5", "collected"),
                    ("lost", "modules/app/manifests/conf.pp:3", "own"),
                ],
                "mode": [("won", "manifests/site.pp:1", "0644")],
                "owner": [("won", "manifests/site.pp:1", "root")],
                "noop": [("won", f"{INIT}:2", True)],
            },
        )

    def test_overrides_and_arrows(self):
        attributes = {a["name"]: a for a in self.why("File[/etc/app]")["attributes"]}
        self.assertEqual(
            [(s["standing"], s["origin"], s["value"]) for s in attributes["mode"]["sources"]],
            [
                ("won", "an override", "0700"),
                ("lost", "the declaration", "0755"),
                ("lost", "a resource default", "0644"),
            ],
        )
        self.assertEqual(sources(attributes["before"]), [("won", f"{INIT}:6", "Notify[ann]")])

    def test_virtual_resources(self):
        self.assertEqual(
            steps(self.why("User[late]")["also"]), [("User[late]", "is virtual, and realized", "manifests/site.pp:6")]
        )
        self.assertIn("nothing realizes it", self.why("User[never]")["remarks"][0])

    def test_the_inventory(self):
        self.write(
            {
                "manifests/site.pp": "",
                "inventory/nodes/a.example.com.yml": "classes:\n  - web\nparameters:\n  app::port: 2\n",
                "inventory/classes/web.yml": "applications:\n  - app@strict\nparameters:\n  app::port: 3\n",
            }
        )
        self.assertEqual(
            [place for _, _, place in steps(self.why("app")["chain"])],
            [
                "inventory/nodes/a.example.com.yml:1",
                "inventory/nodes/a.example.com.yml:2",
                "inventory/classes/web.yml:2",
                "modules/app/manifests/strict.pp:1",
            ],
        )
        self.assertEqual(
            [source[:2] for source in sources(self.why("app::port"))][:3],
            [
                ("won", "inventory/nodes/a.example.com.yml:4"),
                ("lost", "inventory/classes/web.yml:4"),
                ("lost", "data/a.yaml:1"),
            ],
        )

    def test_what_is_not_there(self):
        for node, thing, advice in (
            (NODE, "app::prot", "app::port"),
            (NODE, "File[/etc/apq]", "/etc/app"),
            ("a.example.con", "app", NODE),
        ):
            self.bunraku(1, "why", node, thing)
            self.assertIn(f"did you mean '{advice}'", self.errors)

    def test_a_compile_that_fails_is_explained_as_far_as_it_got(self):
        self.edit(INIT, "$port = 1", "String $port = 1")
        self.assertIn("data/a.yaml:1", self.bunraku(1, "why", NODE, "app::port"))
        self.assertIn("expects a String", self.errors)

    def test_a_compile_that_hangs_or_crashes_is_reported(self):
        for code, flag, words in (
            ("generate('/bin/sleep', '600')", "--timeout=0.2", "timed out"),
            ("inline_template('<% Process.kill(:KILL, Process.pid) %>')", "--timeout=0", "the compile "),
        ):
            self.write({"manifests/site.pp": code})
            self.bunraku(1, "why", NODE, "app", flag)
            self.assertIn(words, self.errors)
