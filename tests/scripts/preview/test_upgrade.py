"""`diff --from-compat`, which previews an upgrade of Puppet itself."""

import json

from scripts.preview.fixtures import RepositoryTest, hosts

SITE = "manifests/site.pp"
UPGRADE = ["diff", "--from-compat=7", "--compat=8"]


class Upgrade(RepositoryTest):
    def setUp(self):
        super().setUp()
        for host in "abcd":
            self.node(host)

    def node(self, host, **more):
        facts = {"hostname": host, "domain": "example.com", "osfamily": "Debian", "lsbdistcodename": "bookworm",
                 "architecture": "amd64", "memorysize": "4 GiB", "os": {"family": "Debian"}, "name": host,
                 "clientversion": "7.20.0", "puppetversion": "7.20.0", **more}
        (self.facts / f"{host}.example.com.json").write_text(json.dumps(facts))

    def test_both_sides_are_the_working_tree_unless_a_revision_is_given(self):
        self.commit({SITE: "notify { 'old': }"})
        self.write({SITE: "notify { 'new': }"})
        report = self.data(0, *UPGRADE)
        self.assertEqual(report["old"], "the working tree on Puppet 7.23.0")
        self.assertEqual(report["new"], "the working tree on Puppet 8.10.0")
        self.assertEqual(len(self.data(2, *UPGRADE, "HEAD")["resources"]), 2)

    def test_each_side_has_the_facts_of_its_own_agent(self):
        self.node("d", clientversion="8.4.0", puppetversion="8.4.0")
        self.commit({SITE: "notify { 'n': message => \"${facts['osfamily']} ${facts['puppetversion']}\" }",
                     "environment.conf": "compat = 9\n"})
        self.assertEqual(
            [(e["attributes"][0]["old"], e["attributes"][0]["new"], hosts(e))
             for e in self.data(2, *UPGRADE)["resources"]],
            [("Debian 7.20.0", " 8.10.0", ["a", "b", "c"]), ("Debian 7.23.0", "Debian 8.4.0", ["d"])],
        )

    def causes(self, status, *flags):
        report = self.data(status, *(flags or UPGRADE))
        entries = report["failures"] + report["resources"] + report["restarts"]
        return {e.get("resource", hosts(e)[0]): (e.get("upgrade_cause"), e.get("upgrade_facts")) for e in entries}

    def test_errors_come_by_cause(self):
        for host in "efgh":
            self.node(host)
        self.commit({SITE: """
            case $facts['name'] {
              a: { notice($::osfamily) }
              b: { notice($never_set) }
              c: { notice('1' + 1) }
              d: { unless $facts['architecture'] { fail('unsupported') } }
              e: { if $facts['memorysize'] { $size = 1 } notice($size) }
              f: { notice(inline_template('<%= @lsbdistcodename.upcase %>')) }
              g: { fail('always') }
              h: { if $serverversion =~ /^8/ { fail('too new') } }
            }
            """})
        self.assertEqual(self.causes(1), {
            "a": ("legacy-facts", ["osfamily"]),
            "b": ("strict-variables", None),
            "c": ("strict-mode", None),
            "d": ("legacy-facts", ["architecture"]),
            "e": ("legacy-facts", ["memorysize"]),
            "f": ("legacy-facts", ["lsbdistcodename"]),
            "g": (None, None),
            "h": ("other", None),
        })
        output = self.bunraku(1, *UPGRADE)
        self.assertEqual([part.split("\n")[0] for part in output.split("\n\n")[1:5]],
                         ["Legacy facts are gone", "Unknown variables are errors", "Strict mode", "Other causes"])
        self.assertIn("Legacy facts are gone, 4 errors on 4 nodes: architecture, lsbdistcodename, memorysize, osfamily",
                      output)
        self.assertIn("because of the fact architecture (see $facts['os']['architecture'])", output)

    def test_silent_changes_name_their_facts(self):
        self.commit({
            "hiera.yaml": """
                version: 5
                hierarchy:
                  - {name: release, path: "%{::osfamily}/%{facts.lsbdistcodename}.yaml"}
                  - {name: common, path: common.yaml}
                """,
            "data/Debian/bookworm.yaml": "port: 1\n",
            "data/common.yaml": "port: 2\n",
            SITE: """
                notify { 'data': message => lookup('port') }
                file { '/erb': content => inline_template("<%= rand(10**15) %>\\n<%= @facts['architecture'] %>\\n") }
                ~> service { 's': }
                if fact('memorysize') { package { 'p': } }
                notify { 'client': message => versioncmp($clientversion, '8') }
                notify { 'server': message => $serverversion }
                notify { 'setting': message => String($settings::strict) }
                """})
        self.assertEqual(self.causes(2), {
            "Notify[data]": ("legacy-facts", ["lsbdistcodename", "osfamily"]),
            "File[/erb]": ("legacy-facts", ["architecture"]),
            "Service[s]": ("legacy-facts", ["architecture"]),
            "Package[p]": ("legacy-facts", ["memorysize"]),
            "Notify[client]": ("version", ["clientversion"]),
            "Notify[server]": ("version", None),
            "Notify[setting]": ("other", None),
        })
        self.assertEqual(list(self.causes(2, *UPGRADE, "--include_legacy_facts")),
                         ["Notify[client]", "Notify[server]", "Notify[setting]"])

    def test_a_lax_preview_looks_past_unknown_variables(self):
        self.commit({SITE: "notify { 'n': message => \"on ${::osfamily}\" }"})
        self.assertEqual(self.causes(2, *UPGRADE, "--strict", "warning", "--no-strict_variables"),
                         {"Notify[n]": ("legacy-facts", ["osfamily"])})

    def test_the_language(self):
        self.commit({SITE: "node /(?:a|b|c|d)/ { notice(regsubst('a', 'a', 'b', 'G', 'U')) }"})
        self.assertEqual(set(self.causes(2).values()), {("language", None)})
        self.assertEqual(self.causes(1, "diff", "--from-compat=8", "--compat=9"), {"a": ("language", None)})

    def test_usage(self):
        self.commit({SITE: ""})
        for flags, words in ((["--from-compat=7"], "needs --compat"),
                             (["--from-compat=6", "--compat=8"], "one of 7, 8, 9"),
                             (["--from-compat=7", "--compat=8", "--catalogs=x"], "--catalogs")):
            self.bunraku(1, "diff", *flags)
            self.assertIn(words, self.errors)
