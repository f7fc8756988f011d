"""What workers keep of compiled Ruby, of data files and of the paths that they have looked at."""
# needs: throwaway

import os
import time

from rig import wait_for
from scripts.server.fixtures import ServerTest

A = "a.example.com"
RUNS_FACTS = {"manifests/site.pp": "notify { template('m/run.erb'): }",
              "modules/m/templates/run.erb": "<%= begin; eval(@ruby); rescue SystemCallError; $!.class; end %>"}
BACKEND = {
    "manifests/site.pp": "notify { lookup('k'): }",
    "hiera.yaml": "{version: 5, hierarchy: [{name: a, lookup_key: counting, path: a.txt}]}",
    "lib/puppet/functions/counting.rb": """
        Puppet::Functions.create_function(:counting) do
          def counting(key, options, context)
            context.not_found unless key == 'k'
            context.cached_file_data(options['path']) do |text|
              "#{text.include?('%') ? context.interpolate(text) : text} #{$parses = $parses.to_i + 1}"
            end
          end
        end"""}


class CompiledRuby(ServerTest):
    def test_each_environment_has_a_cache_that_no_other_can_reach(self):
        site = self.new_site()
        for environment in ("production", "branch"):
            site.code(RUNS_FACTS, environment)
        node = site.start().enrol(A)

        def in_branch(code):
            return node.catalog("branch", facts={"ruby": code}).notices[0]

        def entries():
            return {path: path.stat().st_ino for path in cache.glob("only-production/*")}

        cache = site.path("var/ruby_cache")
        self.assertEqual(node.catalog(facts={"ruby": "1"}).notices, ["1"])
        self.assertEqual(in_branch("1"), "1")
        self.assertEqual(entries(), {}, "the first worker of an environment stores nothing")
        site.stop()
        node = node.at(site.start())
        self.assertEqual(node.catalog(facts={"ruby": "1"}).notices, ["1"])
        for code in (f"File.write('{cache}/only-production/x', '')", f"File.write('{cache}/x', '')",
                     f"File.rename('{cache}', '{cache}.old')"):
            self.assertRegex(in_branch(code), "^Errno::", code)
        self.assertEqual(sorted(os.listdir(cache)), ["only-branch", "only-production"])

        written = entries()
        self.assertNotEqual(written, {})
        site.stop()
        self.assertEqual(node.at(site.start()).catalog(facts={"ruby": "2"}).notices, ["2"])
        self.assertEqual(entries(), written)


class BackendFiles(ServerTest):
    def start(self, **settings):
        self.site = self.new_site(server_workers=1, **settings)
        self.data = self.site.code(BACKEND) / "data/a.txt"
        self.node = self.site.start().enrol(A)

    def save(self, text):
        """With the same size and time as before, if it is as long. A file that has only just changed is not kept."""
        self.site.write(self.data, text)
        os.utime(self.data, (1, 1))
        wait_for(lambda: time.time() > self.data.stat().st_ctime + 0.05, "the file is no longer new")

    def answers(self, *colours):
        return [self.node.catalog(facts={"colour": colour}).notices[0] for colour in colours]

    def test_with_a_timeout_a_file_is_parsed_again_only_if_it_changes_or_is_interpolated(self):
        self.start(environment_timeout="unlimited")
        self.save("one")
        self.assertEqual(self.answers("red", "blue"), ["one 1", "one 1"])
        self.save("two")
        self.assertEqual(self.answers("red", "blue"), ["two 2", "two 2"])
        self.save("%{facts.colour}")
        self.assertEqual(self.answers("red", "blue"), ["red 3", "blue 4"])

    def test_without_one_each_compile_parses_it(self):
        self.start()
        self.save("one")
        self.assertEqual(self.answers("red", "blue"), ["one 1", "one 2"])


class ParsedYaml(ServerTest):
    def setUp(self):
        self.site = self.new_site(server_workers=1)
        self.site.code(RUNS_FACTS)
        self.node = self.site.start().enrol(A)

    def answers(self, code, count=4):
        return [self.node.catalog(facts={"ruby": code}).notices[0] for _ in range(count)]

    def test_a_text_is_parsed_twice_and_an_edit_is_seen(self):
        path = self.site.path("data.yaml")
        count = "$parses = 0; TracePoint.new(:call) { $parses += 1 if _1.method_id == :parse_stream }.enable"
        for load in (f"YAML.load_file('{path}')", f"YAML.safe_load(File.read('{path}'))"):
            for word in ("one", "two"):
                self.site.write(path, f"k: !!str {word}")
                os.utime(path, (1, 1))
                self.assertEqual(self.answers(f"{count} {{ {load}['k'] + $parses.to_s }}"),
                                 [word + parses for parses in "1100"])

    def test_a_plain_text_is_kept_without_psych_and_no_compile_sees_what_another_did_to_it(self):
        path = self.site.path("data.yaml")
        count = "$parses = 0; TracePoint.new(:call) { $parses += 1 if _1.method_id == :parse_stream }.enable"
        change = f"data = YAML.load_file('{path}', aliases: true); data['a'].first << '!'; data['a'] << $parses"
        for word in ("one", "two"):
            self.site.write(path, f"{{a: &a [{word}], b: *a}}")
            os.utime(path, (1, 1))
            self.assertEqual(set(self.answers(f"{count} {{ {change}; data['b'].join }}")), {f"{word}!0"})

    def test_no_compile_sees_what_another_did_to_the_data(self):
        code = """data = YAML.safe_load('{a: &a [x], b: *a, c: !ruby/regexp /é/i, d: !!binary /w==}', aliases: true,
                                        permitted_classes: [Regexp])
                  data['a'].first << 'y'
                  data['a'] << 1
                  [data['b'], data['c'].match?('É'), data['d'].bytes, data['d'].encoding.name].inspect"""
        self.assertEqual(set(self.answers(code)), {'[["xy", 1], true, [255], "ASCII-8BIT"]'})

    def test_options_and_tags_still_count(self):
        load = "begin; YAML.safe_load('- &a :s\n- *a', {}).inspect; rescue Psych::Exception; 'refused'; end"
        for options, answer in (("aliases: true, permitted_classes: [Symbol]", "[:s, :s]"),
                                ("aliases: true", "refused"), ("permitted_classes: [Symbol]", "refused")):
            self.assertEqual(set(self.answers(load.format(options))), {answer})
        self.assertEqual(self.answers("YAML.safe_load('', fallback: $n = $n.to_i + 1)"), list("1234"))
        tagged = "YAML.safe_load('!<tag:example.com,2020:next> x')"
        self.assertEqual(set(self.answers(tagged)), {"x"})
        self.answers("YAML.add_domain_type('example.com,2020', 'next') { $n += 1 }; 0", 1)
        self.assertEqual(self.answers(tagged), list("5678"))


class AbsentPaths(ServerTest):
    """After a few compiles, a worker watches a directory in place of the paths that it lacks."""

    def start(self):
        self.site = self.new_site(server_workers=1)
        self.code = self.site.code({"manifests/site.pp": "notify { \"found ${defined('m::a::b')}\": }",
                                    "modules/m/manifests/init.pp": "class m {}"})
        self.manifests = self.code / "modules/m/manifests"
        self.node = self.site.start().enrol(A)

    def settle(self):
        for _ in range(8):
            self.assertEqual(self.node.catalog().notices, ["found false"])

    def starts(self):
        return self.node.metric('bunraku_worker_starts_total{lane="compile"}')

    def test_a_new_file_is_seen_and_one_of_no_concern_costs_no_worker(self):
        self.start()
        self.settle()
        starts = self.starts()
        self.site.write(self.manifests / "other.pp", "")
        self.settle()
        self.assertEqual(self.starts(), starts)
        self.site.write(self.manifests / "a/b.pp", "class m::a::b {}")
        self.assertEqual(self.node.catalog().notices, ["found true"])

    def test_a_new_file_is_seen_though_its_directory_keeps_its_time(self):
        self.start()
        os.utime(self.manifests, (1, 1))
        self.settle()
        self.site.write(self.manifests / "a/b.pp", "class m::a::b {}")
        os.utime(self.manifests, (1, 1))
        self.assertEqual(self.node.catalog().notices, ["found true"])

    def test_a_link_that_led_nowhere_is_followed(self):
        self.start()
        (self.manifests / "a").symlink_to(self.site.path("elsewhere"))
        self.settle()
        self.site.write("elsewhere/b.pp", "class m::a::b {}")
        self.assertEqual(self.node.catalog().notices, ["found true"])

    def test_a_directory_that_could_not_be_listed_is_seen(self):
        self.start()
        self.site.code({"manifests/site.pp": """$files = inline_template("<%= Bunraku::Native.list_libraries('x') %>")
                                                notify { "found ${'y.rb' in $files}": }""",
                        "modules/m/lib/m.rb": ""})
        self.settle()
        self.site.code({"modules/m/lib/x/y.rb": ""})
        starts = self.starts()
        self.assertEqual(self.node.catalog().notices, ["found true"])
        self.assertEqual(self.starts(), starts + 1)
