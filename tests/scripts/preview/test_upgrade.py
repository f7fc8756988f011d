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

    def test_usage(self):
        self.commit({SITE: ""})
        for flags, words in ((["--from-compat=7"], "needs --compat"),
                             (["--from-compat=6", "--compat=8"], "one of 7, 8, 9"),
                             (["--from-compat=7", "--compat=8", "--catalogs=x"], "--catalogs")):
            self.bunraku(1, "diff", *flags)
            self.assertIn(words, self.errors)
