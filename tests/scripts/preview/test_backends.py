"""`why` and `check` on a site that has Hiera backends and functions of its own, in Ruby."""

from scripts.preview.fixtures import RepositoryTest

NODE = "a.example.com"
SITE = "manifests/site.pp"
FUNCTIONS = "modules/own/lib/puppet/functions"


def function(name, parameters, body):
    return {
        f"{FUNCTIONS}/{name}.rb": f"""
            Puppet::Functions.create_function(:{name}) do
              def {name}({parameters})
                {body}
              end
            end
            """
    }


def sources(setting):
    return [(one["standing"], one.get("file"), one.get("line"), one.get("value")) for one in setting["sources"]]


class Backends(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a")
        answer = "all.key?(key) ? context.interpolate(all[key]) : context.not_found"
        read = "context.cached_file_data({}) {{ |text| YAML.unsafe_load(text) }}"
        self.write(
            {
                **function(
                    "by_module",
                    "key, options, context",
                    "path = File.join(options['path'], key.split('::').first + '.yaml'); "
                    f"all = File.exist?(path) ? {read.format('path')} : {{}}; {answer}",
                ),
                **function(
                    "by_pattern",
                    "key, options, context",
                    "all = " + read.format("options['path']")
                    + f".values.find {{ |one| one['match'] =~ 'a' }}; {answer}",
                ),
                **function("whole", "options, context", "YAML.safe_load(File.read(options['path']))"),
                **function("computed", "key, options, context", "key == 'app::port' ? 5 : context.not_found"),
                "hiera.yaml": """
                version: 5
                hierarchy:
                  - {name: node, path: node.yaml}
                  - {name: patterns, path: patterns.yaml, lookup_key: by_pattern}
                  - {name: modules, path: modules, lookup_key: by_module}
                  - {name: whole, path: whole.yaml, data_hash: whole}
                  - {name: computed, lookup_key: computed}
                """,
                "data/node.yaml": "app::port: 1\nflavour: mint\n",
                "data/patterns.yaml": """
                others:
                  match: !ruby/regexp /b/
                  app::port: 9
                ours:
                  match: !ruby/regexp /a/
                  app::port: 2
                """,
                "data/modules/app.yaml": "app::order: \"%{alias('flavour')}\"\napp::port: 3\n",
                "data/whole.yaml": "---\napp::port: 4\n",
                "modules/app/manifests/init.pp": "class app ($port, $order) {}",
                SITE: "include app",
            }
        )

    def why(self, thing):
        return self.data(0, "why", NODE, thing)

    def unread(self, **options):
        return [e["message"] for e in self.data(0, "check", **options)["findings"] if e["kind"] == "unread-key"]

    def test_every_backend_shows_its_file_and_losing_value(self):
        expected = [
            ("won", "data/node.yaml", 1, 1),
            ("lost", "data/patterns.yaml", 6, 2),
            ("lost", "data/modules/app.yaml", 2, 3),
            ("lost", "data/whole.yaml", 2, 4),
            ("lost", None, None, 5),
        ]
        self.assertEqual(sources(self.why("app::port")), expected)
        self.assertEqual(sources(self.why("Class[app]")["attributes"][0]), expected)

    def test_a_winning_backend_shows_its_value_as_written(self):
        answer = self.why("app::order")
        self.assertEqual(answer["value"], "mint")
        self.assertEqual(sources(answer), [("won", "data/modules/app.yaml", 1, "%{alias('flavour')}")])
        self.assertEqual(self.why("flavour")["remarks"], ["the value of 'app::order' reads it"])

    def test_a_backend_that_fails_at_a_level_that_is_not_needed_fails_nothing(self):
        self.write(function("computed", "key, options, context", "key == 'app::port' ? raise : context.not_found"))
        self.assertEqual(len(self.why("app::port")["sources"]), 4)

    def test_the_losing_values_of_a_sensitive_key_are_hidden(self):
        self.write(
            {
                "data/node.yaml": "app::order: hunter2\nlookup_options: {app::order: {convert_to: Sensitive}}\n",
                "data/whole.yaml": "app::order: hunter1\n",
            }
        )
        for code in ("include app", "class { 'app': order => 'given' }"):
            self.write({SITE: code})
            self.assertNotIn("hunter", self.bunraku(0, "why", NODE, "app::order", "--json"))

    def test_the_chain_goes_through_a_function_that_includes(self):
        self.write(
            {
                **function("role", "name", "call_function('include', name)"),
                "modules/base/manifests/init.pp": "class base {\n  role(app)\n}",
                SITE: "node /^a/ {\n  role(base)\n  role(app)\n}",
            }
        )
        answer = self.why("app")
        self.assertEqual(
            [(step["what"], step["line"]) for step in answer["chain"]],
            [("node /^a/", 1), ("Class[Base]", 2), ("Class[App]", 2)],
        )
        self.assertEqual([(step["what"][:4], step["line"]) for step in answer["also"]], [("Node", 3)])

    def test_a_key_that_any_interpolation_reaches_is_read(self):
        self.write(
            {
                **function(
                    "computed",
                    "key, options, context",
                    "key == 'made' ? context.interpolate(\"%{lookup('by_#{key}')}\") : context.not_found",
                ),
                SITE: "$indirect = join(['%{look', \"up('by_variable')}\"])\nlookup('all')\nlookup('made')",
                "data/node.yaml": """
                all:
                  - "%{lookup('by_lookup')} %{hiera('by_hiera')} %{scope('indirect')}"
                  - "%{alias('dotted.part')}"
                  - "%{lookup('\\"has.dot\\"')}"
                  - "%{lookup('in_a_key')}": 1
                by_lookup: 1
                by_hiera: 1
                by_variable: 1
                by_made: 1
                dotted: {part: 1}
                has.dot: 1
                in_a_key: a
                orphan: 1
                """,
            }
        )
        self.assertEqual(self.unread(), ["nothing reads the key 'orphan'"])
