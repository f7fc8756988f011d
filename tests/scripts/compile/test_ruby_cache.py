"""The cache of compiled Ruby and type schemas never changes a result."""

import json
import os
import random
import unittest

from rig import PROGRAM, SEED, run, scratch_directory, write

TYPE = "lib/puppet/type/thing.rb"
PROVIDER = "lib/puppet/provider/thing/plain.rb"
LOADED = "<%= $LOADED_FEATURES.grep(%r{/(type|provider)/thing}).size %>"


def type_with(body="", before=""):
    return f"{before}\nPuppet::Type.newtype(:thing) do\n  newparam(:name)\n  {body}\nend\n"


def provider_with(body="", before=""):
    return f"{before}\nPuppet::Type.type(:thing).provide(:plain) do\n  {body}\nend\n"


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.root = scratch_directory()
        self.cache = self.root / "var/ruby_cache"

    def module(self, files):
        for name, text in files.items():
            write(self.root / "modules/m" / name, text)

    def edit(self, name, old, new):
        """Keeps the file's inode, size and times."""
        path = self.root / "modules/m" / name
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(path.stat().st_size, before.st_size)

    def compile(self, code, *flags, status=0, **variables):
        """`variables` are both facts and environment variables."""
        facts = write(self.root / "facts.json", json.dumps({"kernel": "Linux"} | variables))
        command = [PROGRAM, "compile", "n", "--facts", facts, "-e", code, *flags,
                   "--confdir", self.root, "--vardir", self.root / "var", "--modulepath", self.root / "modules"]
        return run(command, status, env=os.environ | variables)

    def notices(self, code, *flags, **variables):
        resources = json.loads(self.compile(code, *flags, **variables).stdout)["resources"]
        return [resource["title"] for resource in resources if resource["type"] == "Notify"]

    def after_thing(self, template, attributes="", **variables):
        """What a template gives once a `thing` has been declared."""
        code = f"thing {{ 'a': {attributes} }} notify {{ inline_template('{template}'): }}"
        return self.notices(code, **variables)[0]

    def entries(self):
        return {path: path.stat().st_ino for path in self.cache.iterdir()}


class Inputs(CacheTest):
    FILES = {
        "lib/puppet/functions/m/modern.rb":
            "Puppet::Functions.create_function(:'m::modern') { def modern = 'modern1' }",
        "lib/puppet/parser/functions/old.rb":
            "require 'puppet_x/helper'\n"
            "Puppet::Parser::Functions.newfunction(:old, type: :rvalue) { |_| ['old1', HELPER] }",
        "lib/puppet_x/helper.rb": "HELPER = 'helper1'",
        "templates/t.erb": "<%= 'template1' %>",
        TYPE: type_with("newparam(:size1)")}
    CODE = "thing { 'a': size1 => 1 } notify { [m::modern(), old(), template('m/t.erb')]: }"
    FIRST = ["modern1", "old1", "helper1", "template1"]

    def setUp(self):
        super().setUp()
        self.module(self.FILES)
        self.assertEqual(self.notices(self.CODE), self.FIRST)

    def test_a_second_compile_writes_nothing(self):
        entries = self.entries()
        self.assertGreater(len(entries), len(self.FILES))
        self.assertEqual(self.notices(self.CODE), self.FIRST)
        self.assertEqual(self.entries(), entries)

    def test_an_edit_that_keeps_the_size_and_time_is_seen(self):
        expected = list(self.FIRST)
        for position, name in enumerate(list(self.FILES)[:4]):
            self.edit(name, "1'", "2'")
            expected[position] = expected[position].replace("1", "2")
            self.assertEqual(self.notices(self.CODE), expected)
        self.edit(TYPE, "size1", "size2")
        self.assertIn("'size1'", self.compile(self.CODE, status=1).stderr)
        self.compile(self.CODE.replace("size1", "size2"))

    def test_a_damaged_cache_is_rebuilt(self):
        sizes = {path: path.stat().st_size for path in self.entries()}
        chance = random.Random(SEED)

        def flip(data):
            at = chance.randrange(len(data))
            return data[:at] + bytes([data[at] ^ 0x40]) + data[at + 1:]

        for damage in (flip, lambda data: data[:len(data) // 2], lambda data: bytes(len(data)), lambda _: b""):
            damaged = {path: damage(path.read_bytes()) for path in sorted(sizes)}
            for path, data in damaged.items():
                path.write_bytes(data)
            self.assertEqual(self.notices(self.CODE), self.FIRST)
            for path, data in damaged.items():
                self.assertNotEqual(path.read_bytes(), data)
                self.assertEqual(path.stat().st_size, sizes[path])

    def test_a_cache_that_is_open_to_others_or_turned_off_is_left_alone(self):
        for path in self.entries():
            path.unlink()
        self.assertEqual(self.notices(self.CODE, "--ruby_cache", ""), self.FIRST)
        self.cache.chmod(0o777)
        self.assertEqual(self.notices(self.CODE), self.FIRST)
        self.assertEqual(self.entries(), {})


class Bytecode(CacheTest):
    def test_a_function_keeps_its_magic_comment_and_lines(self):
        self.module({"lib/puppet/functions/f.rb":
                     "# frozen_string_literal: true\n\nTOP = __LINE__\n"
                     "Puppet::Functions.create_function(:f) { def f = \"#{''.frozen?} #{TOP}\" }",
                     "lib/puppet/functions/g.rb":
                     "Puppet::Functions.create_function(:g) { def g = 'g' }\n__END__\nnot Ruby ("})
        for _ in range(2):
            self.assertEqual(self.notices("notify { [f(), g()]: }"), ["true 3", "g"])

    def test_a_link_that_now_leads_elsewhere_is_followed(self):
        link = self.root / "modules/m/lib/puppet_x/front.rb"
        self.module({"lib/puppet_x/other.rb": ""})
        for release in ("one", "two"):
            write(self.root / release / "back.rb", f"RELEASE = '{release}'")
            link.unlink(missing_ok=True)
            link.symlink_to(write(self.root / release / "front.rb", "require_relative 'back'"))
            code = "notify { inline_template('<% require %q(puppet_x/front) %><%= RELEASE %>'): }"
            self.assertEqual(self.notices(code), [release])

    def test_an_inline_template_is_not_stored(self):
        self.notices("notify { inline_template('hunter2 <%= Set[1] %>'): }")
        self.assertEqual({b"hunter2" in path.read_bytes() for path in self.entries()}, {False})


class Schemas(CacheTest):
    def twice(self, template, attributes=""):
        return [self.after_thing(template, attributes) for _ in range(2)]

    def test_a_type_that_only_declares_is_loaded_once(self):
        self.module({TYPE: type_with("ensurable\n%i[a b].each { |n| newproperty(n) { munge { ENV['X'] } } }"),
                     PROVIDER: provider_with("confine kernel: :linux if Facter.value(:kernel)\ndef exists? = true")})
        self.assertEqual(self.twice(LOADED, "b => 1, ensure => present, provider => plain"), ["2", "0"])

    def test_borrowing_from_a_core_type_loads_no_type_either(self):
        self.module({TYPE: type_with("newparam(:mode, parent: Puppet::Type::File::Mode)",
                                     before="require 'puppet/type/file/mode'")})
        self.assertEqual(self.twice("<%= Puppet.autoload?(:Type).nil? %>", "mode => 1"), ["true", "false"])

    def test_a_new_provider_gives_the_type_its_parameter(self):
        self.module({TYPE: type_with()})
        self.twice(LOADED)
        self.compile("thing { 'a': provider => plain }", status=1)
        self.module({PROVIDER: provider_with()})
        self.assertEqual(self.twice(LOADED, "provider => plain"), ["2", "0"])

    def test_title_patterns_still_apply(self):
        self.module({TYPE: type_with("def self.title_patterns = [[/(.*)/, [[:name, :downcase.to_proc]]]]")})
        for _ in range(2):
            self.compile("thing { ['a', 'b']: }")
            self.assertIn("Thing[a]", self.compile("thing { ['a', 'A']: }", status=1).stderr)

    def test_a_definition_that_depends_on_the_machine_is_run_each_time(self):
        self.module({"lib/puppet/feature/big.rb": "Puppet.features.add(:big) { ENV['big'] }",
                     "lib/puppet_x/big.rb": "BIG = ENV['big']"})
        for test in ("ENV['big']", "Facter.value(:big)", "Puppet.features.big?", "Puppet[:noop]", "BIG",
                     "big?"):
            with self.subTest(test):
                self.module({TYPE: type_with(f"def self.big? = BIG\nnewparam(:size) if {test}",
                                             before="require 'puppet_x/big'")})
                self.compile("thing { 'a': size => 1 }", "--noop", big="yes")
                self.compile("thing { 'a': size => 1 }", status=1)

    def test_an_edit_to_a_file_that_the_type_requires_is_seen(self):
        self.module({TYPE: type_with("extend Shared\nshared", before="require_relative '../../shared'"),
                     "lib/shared.rb": "module Shared\n  def shared = newparam(:size1)\nend"})
        self.twice(LOADED, "size1 => 1")
        self.edit("lib/shared.rb", "size1", "size2")
        self.compile("thing { 'a': size1 => 1 }", status=1)

    def test_what_loading_does_besides_declaring_still_happens(self):
        self.module({"lib/puppet_x/patch.rb": "class String; def effect = 'done'; end"})
        for before, body, template in (
                ("class String; def effect = 'done'; end", "", "<%= %q().effect %>"),
                ("require 'puppet_x/patch'", "", "<%= %q().effect %>"),
                ("def effect = 'done'", "", "<%= effect %>"),
                ("", "ENV['EFFECT'] = 'done'", "<%= ENV[%q(EFFECT)] %>"),
                ("", "$effect = 'done'", "<%= $effect %>"),
                ("", "EFFECT = 'done'", "<%= EFFECT %>"),
                ("require 'open3' if Puppet.features.posix?", "", "<%= Open3 && :done %>")):
            for files in ({TYPE: type_with(body, before), PROVIDER: provider_with()},
                          {TYPE: type_with(), PROVIDER: provider_with(body, before)}):
                with self.subTest(files):
                    self.module(files)
                    self.assertEqual(self.twice(template), ["done", "done"])

    def test_a_change_by_other_code_is_neither_lost_nor_stored(self):
        self.module({TYPE: type_with()})
        extended = "inline_template('<% Puppet::Type.type(:thing).newparam(:size) %>') thing { 'a': size => 1 }"
        for _ in range(2):
            self.compile(extended)
            self.compile("thing { 'a': size => 1 }", status=1)
