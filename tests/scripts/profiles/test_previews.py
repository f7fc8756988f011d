"""`diff` and `check` show what moving a branch to another profile does."""

import json

from scripts.preview.fixtures import RepositoryTest


class Moving(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.save("a", clientversion="7.23.0")

    def save(self, host, **facts):
        networking = {"networking": {"interfaces": {"eth0": {}}}, "network_eth0": "legacy", "network_zone": "custom"}
        (self.facts / f"{host}.json").write_text(json.dumps({"osfamily": "Debian", **networking, **facts}))

    def test_each_side_has_its_own_profile_and_only_legacy_facts_go(self):
        self.save("b", clientversion="8.10.0")  # It has them because it sets include_legacy_facts.
        self.commit({"manifests/site.pp": """
            notify { 'n': message => ['osfamily', 'network_eth0', 'network_zone'].map |$f| { $facts[$f] }.join('|') }
            """})
        self.write({"environment.conf": "compat = 8\n"})
        output = self.bunraku(2, "diff")
        self.assertIn("Debian|legacy|custom", output)
        self.assertIn("||custom", output)
        self.assertIn("on 1 node: a\n", output)

    def test_check_fails_where_the_server_would(self):
        self.commit({"manifests/site.pp": "notice($::osfamily)\n"})
        self.bunraku(0, "check")
        self.write({"environment.conf": "compat = 8\n"})
        self.assertIn("osfamily", self.bunraku(1, "check"))
