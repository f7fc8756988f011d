"""The helpers for module Ruby that need a machine, or more than one run."""
# needs: throwaway

import json
import re
import unittest

from rig import write
from scripts.agent.fixtures import HOST, Machine, openssl

PROBE = """Puppet::Functions.create_function(:'m::probe') do
  def probe = "<<#{eval(File.read(File.join(Puppet[:confdir], 'probe.rb'))).to_json}>>"
end"""


class Helpers(unittest.TestCase):
    def setUp(self):
        self.machine = Machine(HOST)
        self.module = self.machine.root / "code/environments/production/modules/m"
        write(self.module / "lib/puppet/functions/m/probe.rb", PROBE)

    def ruby(self, code):
        write(self.machine.root / "probe.rb", code)
        return json.loads(re.search("<<(.*?)>>", self.machine.run("apply", "-e", "notice(m::probe())"))[1])

    def test_storage_lasts_from_run_to_run(self):
        count = "Puppet::Util::Storage.cache('Thing[a]').then { _1[:runs] = _1[:runs].to_i + 1 }"
        self.assertEqual([self.ruby(count), self.ruby(count)], [1, 2])

    def test_facter_searches_further_directories(self):
        write(self.module / "more/colour.rb", "Facter.add(:colour) { setcode { 'blue' } }")
        write(self.module / "more/size.txt", "size=large\n")
        self.assertEqual(self.ruby(f"""
            before = [Facter.value(:colour), Facter.value(:size)]
            Facter.search('{self.module}/more')
            Facter.search_external(['{self.module}/more'])
            before + Facter.resolve('--json colour size').values + [Facter.to_hash['colour']]"""),
                         [None, None, "blue", "large", "blue"])

    def test_settings_of_another_section(self):
        with open(self.machine.root / "puppet.conf", "a") as conf:
            conf.write("[agent]\nssldir = /agents\n")
        self.assertEqual(self.ruby("""
            [Puppet.settings.values(nil, :agent).interpolate(:certdir), Puppet[:certdir],
             Puppet.settings.set_in_section(:ssldir, :agent), Puppet.settings.setting(:noop).section]"""),
                         ["/agents/certs", f"{self.machine.ssl}/certs", "/agents", "agent"])

    def test_the_proxy(self):
        self.machine.configure(http_proxy_host="proxy.invalid", http_proxy_user="me", http_proxy_password="p@ss",
                               no_proxy="*.inner.invalid")
        self.assertEqual(self.ruby("""
            %w[outer.invalid a.inner.invalid].map { Puppet::Util::HttpProxy.proxy(URI("https://#{_1}")) }
                                             .map { [_1.proxy_address, _1.proxy_pass] }"""),
                         [["proxy.invalid", "p@ss"], [None, None]])

    def test_a_certificate_request(self):
        request = self.machine.root / "request.pem"
        openssl("req", "-new", "-newkey", "ed25519", "-nodes", "-keyout", f"{request}.key", "-out", request,
                "-subj", "/CN=a.example.com", "-config", "/dev/null", "-addext", "subjectAltName=DNS:b",
                "-addext", "1.3.6.1.4.1.34380.1.1.13=ASN1:UTF8String:web")
        self.assertEqual(self.ruby(f"""
            request = Puppet::SSL::CertificateRequest.from_s(File.read('{request}'))
            [request.name, request.subject_alt_names, request.request_extensions.last]"""),
                         ["a.example.com", ["DNS:b"], {"oid": "pp_role", "value": "web"}])

    def test_tasks_and_plans(self):
        for name in ("tasks/init.sh", "tasks/stop.py", "tasks/README.md", "plans/db/move.pp"):
            write(self.module / name, "")
        write(self.module / "tasks/stop.json", '{"description": "Stops."}')
        self.assertEqual(self.ruby("""
            %i[tasks_per_environment plans_per_environment].flat_map { Puppet::InfoService.send(_1, 'production') }
              .select { _1[:module][:name] == 'm' }.map { _1.values_at(:name, :metadata) }"""),
                         [["m", {}], ["m::stop", {"description": "Stops."}], ["m::db::move", None]])

    def test_the_versions_follow_the_profile(self):
        code = """[Puppet.version[0], Puppet.respond_to?(:implementation) && Puppet.implementation,
                   Facter.version == Facter.value(:facterversion)]"""
        self.assertEqual(self.ruby(code), ["7", False, True])
        self.machine.configure(compat=9)
        self.assertEqual(self.ruby(code), ["9", "openvox", True])
