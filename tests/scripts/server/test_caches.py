"""What workers keep of compiled Ruby and of Hiera backends' files."""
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

        self.assertEqual(node.catalog(facts={"ruby": "1"}).notices, ["1"])
        cache = site.path("var/ruby_cache")
        for code in (f"File.write('{cache}/only-production/x', '')", f"File.write('{cache}/x', '')",
                     f"File.rename('{cache}', '{cache}.old')"):
            self.assertRegex(in_branch(code), "^Errno::", code)
        self.assertEqual(sorted(os.listdir(cache)), ["only-branch", "only-production"])

        def entries():
            return {path: path.stat().st_ino for path in cache.glob("only-production/*")}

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
