"""`diff` and `check` show what moving a branch to another profile does."""

import json
import re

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

    def test_check_warns_of_the_reads_that_would_give_nothing_in_silence(self):
        self.commit({"modules/m/templates/t.erb": "<%= @hostname %>\n<%= @osfamily %>\n<%= @facts['fqdn'] %>",
                     "manifests/site.pp": """
            $hostname = 'own'
            notice(template('m/t.erb'), $facts.dig(ipaddress), get($facts, 'domain'), getvar('facts.lsbdistid'))
            notice($facts.dig('os', 'family'), {'uptime' => 1}.dig('uptime'), getvar('hostname'))
            """})
        self.assertNotIn("legacy", self.bunraku(0, "check"))
        self.write({"environment.conf": "compat = 8\n"})
        output = self.bunraku(1, "check", "--fail-on-warnings")
        self.assertEqual(sorted(re.findall(r"'(\w+)' is a legacy fact", output)),
                         ["domain", "fqdn", "ipaddress", "lsbdistid", "osfamily"])
        self.assertIn("t.erb:2:", output)
