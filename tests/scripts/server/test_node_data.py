"""What a node sends is only data: it loads nothing, passes for no other node, and writes no line of any log."""
# needs: throwaway

import json
import re
import socket
import subprocess
import threading
from pathlib import Path

from rig import wait_for
from scripts.server.fixtures import ServerTest

A = "a.example.com"
FORGERY = "x\x1b[2J\x9b1m\r\nNotice: forged\u2028Notice: forged\n"


def tagged_values(marker):
    """Each would make `marker`, or load a type or class that does, if anything took its tag at its word."""
    yaml = "--- !ruby/object:Trap\nfield: 1\n"
    return {
        "deferred": {"__ptype": "Deferred", "name": "generate", "arguments": ["/usr/bin/touch", str(marker)]},
        "typed": {"__ptype": "M::Trap", "__pvalue": "x"},
        "runtime": {"__ptype": {"__ptype": "Pcore::RuntimeType", "runtime": "ruby", "name_or_pattern": "Trap"}},
        "json_class": {"json_class": "Trap"},
        "document": yaml, "scalar": "!ruby/object:Trap {}", "symbol": ":trap", "alias": "*anchor",
        "broken_out": "x\u2028y\x85- !ruby/object:Trap {}\n...\n" + yaml,
        "keys": {"!ruby/object:Trap": {"<<": {"merged": 1}}, "? !ruby/class Trap": "&anchor x"}}


class Tags(ServerTest):
    def setUp(self):
        site = self.site = self.new_site(storeconfigs="true", reports="store,keep")
        site.path("out").mkdir()
        site.path("out").chmod(0o777)
        self.marker = site.path("out/marker")
        self.values = tagged_values(self.marker)
        self.trap = f"""class Trap
            def self.json_create(*) = File.write('{self.marker}', '')
            def init_with(*) = File.write('{self.marker}', '')
          end
        """
        site.code({
            "manifests/site.pp": """
                if $facts['sent'] { @@notify { 'exported': message => $facts['sent'] }
                                    notify { 'own': message => $facts['sent'] } }
                else { Notify <<| |>> }""",
            "modules/m/types/trap.pp": "this would not parse",
            "modules/m/lib/puppet/reports/keep.rb": self.trap + f"""
                require 'yaml'
                require 'json'
                Puppet::Reports.register_report(:keep) do
                  def process
                    again = YAML.unsafe_load(to_yaml.sub(/ !ruby.*/, ''))
                    event = resource_statuses['File[x]'].events.first
                    seen = [event.desired_value, again['configuration_version']]
                    File.write('{site.root}/out/seen', JSON.generate(seen))
                  end
                end"""})
        self.node = site.start().enrol(A)
        self.addCleanup(lambda: self.assertFalse(self.marker.exists()))

    def messages_as_an_agent_reads_them(self, answer):
        def convert(data):
            if not isinstance(data, dict):
                return data
            if "__ptype" not in data:
                return {key: convert(value) for key, value in data.items()}
            self.assertEqual(data["__ptype"], "Hash", data)
            return dict(zip(data["__pvalue"][::2], map(convert, data["__pvalue"][1::2])))
        return [convert(item["parameters"]["message"]) for item in self.expect(answer, 200).data["resources"]
                if item["type"] == "Notify"]

    def test_facts_reach_every_catalog_as_the_hashes_that_they_were(self):
        collector = self.site.enrol("b.example.com")
        for accept in ("application/vnd.puppet.rich+json", "application/json"):
            for answer in (self.node.catalog(facts={"sent": self.values}, accept=accept),
                           collector.catalog(accept=accept)):
                self.assertEqual(self.messages_as_an_agent_reads_them(answer), [self.values], accept)
        stored = self.node.ask("GET", f"/puppet/v3/catalog/{A}?environment=production")
        self.assertEqual(self.messages_as_an_agent_reads_them(stored), [self.values])

    def test_yaml_is_not_taken_from_a_node(self):
        for route in ("facts", "report"):
            self.expect(self.node.ask("PUT", f"/puppet/v3/{route}/{A}?environment=production", self.values["document"],
                                      {"Content-Type": "application/x-yaml"}), 415)
        self.expect(self.node.catalog(facts_format="yaml"), 500, "facts_format")

    def test_a_report_is_data_to_processors_and_in_its_file(self):
        event = {"property": "content", "status": "success", "desired_value": self.values, "message": "changed",
                 "time": "2026-01-01T00:00:00+00:00"}
        self.expect(self.node.report(configuration_version=self.values, resource_statuses={"File[x]": {
            "title": "x", "resource_type": "File", "events": [event]}}), 200)
        self.assertEqual(json.loads(self.site.path("out/seen").read_text()), [self.values] * 2, self.site.log)
        file, = self.site.path(f"var/reports/{A}").iterdir()
        reader = self.trap + """
            module Puppet; module Transaction; class Report; attr_reader :configuration_version; end; end; end
            puts JSON.generate(YAML.unsafe_load_file(ARGV[0]).configuration_version)"""
        read = subprocess.run(["ruby", "-ryaml", "-rjson", "-e", reader, file], capture_output=True, check=True)
        self.assertEqual(json.loads(read.stdout), self.values)

    def test_a_facts_file_is_data(self):
        facts = self.site.write("facts.yaml", "--- !ruby/object:Puppet::Node::Facts\nname: a\nvalues:\n"
                                              "  object: !ruby/object:Trap {field: 1}\n"
                                              f"  deferred: {json.dumps(self.values['deferred'])}\n")
        code = (f"$loaded = inline_template(\"<% {self.trap} %>\") "
                "notice(inline_template('<%= [@object.class, @deferred.class] %>'))")
        done = self.site.run("compile", "a", "--facts", facts, "-e", code)
        self.assertIn("[Hash, Hash]", done.stderr)


class Names(ServerTest):
    def test_a_name_in_a_rule_is_a_whole_name(self):
        files = "/puppet/v3/file_content/modules/m/"
        allowed = {"name": "web.example.com", "short": "com", "domain": "*.example.com", "captured": "$1.example.com",
                   "pattern": r"/^web\.example\.com$/"}
        rules = [{"name": name, "sort-order": 1, "allow": allow,
                  "match-request": {"path": f"^{files}(web)/{name}$", "type": "regex"}}
                 for name, allow in allowed.items()]
        rules.append({"name": "ca", "sort-order": 2, "allow-unauthenticated": True,
                      "match-request": {"path": "/puppet-ca/", "type": "path"}})
        site = self.new_site(allow_subject_alt_names="true", query_allowlist="web.example.com")
        site.write("conf/auth.conf", json.dumps({"authorization": {"version": 1, "rules": rules}}))
        site.code({f"modules/m/files/web/{name}": "" for name in allowed})
        site.start()
        wanted = {"web.example.com": {"name", "domain", "captured", "pattern", "query"}, "com": {"short"},
                  "evil.web.example.com": {"domain"}, "xweb.example.com": {"domain"}, "web.example.com.evil.org": set(),
                  "web.example.comx": set(), "web.notexample.com": set(), "web-example.com": set(), "web": set()}
        for name, granted in wanted.items():
            client = site.enrol(name, f"subjectAltName=DNS:{name}.alias.org")
            got = {rule for rule in allowed if client.get(f"file_content/modules/m/web/{rule}").status == 200}
            if client.ask("GET", "/pdb/query/v4?query=nodes%7B%7D").status != 403:
                got.add("query")
            self.assertEqual(got, granted, name)


class Logs(ServerTest):
    def listen_as_syslog(self):
        records = []
        receiver = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        receiver.bind("/dev/log")
        self.addCleanup(Path("/dev/log").unlink)

        def collect():
            while record := receiver.recv(1 << 16):
                records.append(record.decode())
        threading.Thread(target=collect, daemon=True).start()
        return records

    def assert_nothing_forged(self, text, times):
        self.assertFalse(re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028]", text), text)
        quoting = [line for line in text.splitlines() if "forged" in line]
        self.assertEqual(len(quoting), times, text)
        self.assertFalse([line for line in quoting if "[2J" not in line and "%5B2J" not in line])

    def test_a_node_makes_no_line_or_escape(self):
        records = self.listen_as_syslog()
        site = self.new_site(reports="log")
        site.configure(logdest=f"console,syslog,{site.root}/log/text,{site.root}/log/entries.json")
        site.code({"manifests/site.pp": "notice($facts['v'])\ninline_template('<% Puppet.warning(@v) %>')\n"
                                        "fail($facts['v'])"})
        node = site.start().enrol(A)
        self.expect(node.catalog(facts={"v": FORGERY}), 500)
        self.expect(node.report(logs=[{"level": "notice", "source": FORGERY, "message": FORGERY}]), 200)
        refused = site.stranger().ask("GET", "/%C2%9B[2J%E2%80%A8forged", headers={"User-Agent": "\x1b[2J forged"})
        self.expect(refused, 403)
        wait_for(lambda: any("Forbidden" in record for record in records), "syslog")
        entries = json.loads(site.path("log/entries.json").read_text() + "]")
        for text in (site.log, site.path("log/text").read_text(), "\n".join(records),
                     "\n".join(entry["source"] + entry["message"] for entry in entries)):
            self.assert_nothing_forged(text, 5)
        self.assert_nothing_forged(site.path("log/access.log").read_text(), 1)
        self.assertIn("\n    3 | fail($facts['v'])\n      | ^\n", site.log)

    def test_nor_does_a_certificate_request(self):
        site = self.new_site().start()
        value = b"\x1b[2J\nNotice: forged"
        name = bytes([0x30, len(value) + 2, 0x82, len(value)]) + value
        site.submit("alt.example.com", f"subjectAltName=DER:{name.hex()}")
        site.submit("role.example.com", f"1.3.6.1.4.1.34380.1.3.13=DER:{(bytes([0x0C, len(value)]) + value).hex()}")
        listed, signed = site.run("ca", "list"), site.run("ca", "sign", "--all", check=False)
        self.assertIn("forged", listed.stdout)
        for text in (site.log, listed.stdout, signed.stdout + signed.stderr):
            self.assert_nothing_forged(text, text.count("[2J"))
