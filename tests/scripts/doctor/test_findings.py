"""`doctor` on a made-up OpenVox 8 machine in upstream's layout: nothing while it is stock, then each finding."""
# needs: throwaway

import json
import shutil
import textwrap
import unittest
from pathlib import Path

from rig import PROGRAM, bare_environment, run, write

CONF = Path("/etc/puppetlabs/puppet")
SERVER = Path("/etc/puppetlabs/puppetserver")
ENVIRONMENTS = Path("/etc/puppetlabs/code/environments")
PRODUCTION = ENVIRONMENTS / "production"
LIB = PRODUCTION / "modules/m/lib"
OPENVOX = Path("/opt/puppetlabs/puppet/lib/ruby/vendor_ruby")
CACHE = Path("/opt/puppetlabs/puppet/cache")
GEMS = Path("/opt/puppetlabs/server/data/puppetserver/jruby-gems")
ACCESS_LOG = Path("/var/log/puppetlabs/puppetserver/puppetserver-access.log")
ROOTS = ["/etc/puppetlabs", "/opt/puppetlabs", "/var/log/puppetlabs"]


def rules(*more):
    listed = [("puppet tasks information", "/puppet/v3/tasks", 'allow: "*"'),
              ("puppetlabs v4 catalog for services", "/puppet/v4/catalog", 'deny: "*"'), *more]
    lines = [f'{{ name: "{name}", sort-order: 500, match-request: {{ path: "{path}", type: path }}, {who} }}'
             for name, path, who in listed]
    return "authorization: { version: 1, rules: [\n" + "\n".join(lines) + "\n] }\n"


STOCK = {
    OPENVOX / "puppet/version.rb": "PUPPETVERSION = '8.24.2'\nIMPLEMENTATION = 'openvox'\n",
    OPENVOX / "puppet/defaults.rb": "    :a_later_setting => {\n",
    OPENVOX / "puppet/util/deep_inside.rb": "",
    CONF / "puppet.conf": "[main]\ncertname = foo.example.com\nlong_gone = 1\n[server]\nreports = store, http\n",
    CONF / "routes.yaml": "server:\n  facts:\n    terminus: puppetdb\n    cache: json\n",
    SERVER / "conf.d/auth.conf": rules(),
    SERVER / "conf.d/puppetserver.conf":
        f"jruby-puppet: {{\n server-conf-dir: {CONF}\n gem-home: {GEMS}\n # environment-vars: {{ A: b }}\n}}\n",
    SERVER / "conf.d/webserver.conf": f"webserver: {{ access-log-config: {SERVER}/request-logging.xml }}\n",
    SERVER / "request-logging.xml": f"<configuration><file>{ACCESS_LOG}</file></configuration>\n",
    SERVER / "services.d/ca.cfg": "#puppetlabs.services.ca.certificate-authority-disabled-service/x\n",
    ACCESS_LOG: '192.0.2.1 - - [1/Jan/2027:00:00:00 +0000] "POST /puppet/v3/catalog/a?x=y HTTP/1.1" 200 1 "-"\n'
                '192.0.2.1 - - [1/Jan/2027:00:00:00 +0000] "GET /favicon.ico HTTP/1.1" 404 1 "-"\n',
    PRODUCTION / "manifests/site.pp": "package { 'a': provider => 'apt' }\n",
    PRODUCTION / "hiera.yaml": "version: 5\n",
    LIB / "puppet/functions/m/good.rb":
        "Puppet::Functions.create_function(:'m::good') do\n def good = require('in_neither')\nend\n",
    LIB / "puppet/type/thing.rb": "Puppet::Type.newtype(:thing) { newparam(:name) }\n",
    LIB / "puppet/provider/thing/win.rb":
        "require 'win32/a'\nPuppet::Type.type(:thing).provide(:win) do\n confine 'os.name' => :windows\nend\n",
    LIB / "facter/mine.rb": "Facter.add(:mine) { setcode { File.write('/tmp/resolved', '') } }\n",
    CACHE / "lib/facter/mine.rb": "Facter.add(:mine) { setcode { File.write('/tmp/resolved', '') } }\n",
}


def put_files(files):
    for path, content in files.items():
        write(path, textwrap.dedent(content))


def doctor(*arguments, status):
    environment = bare_environment(HOME="/root")
    del environment["BUNRAKU_INSTALLED_PUPPET"]
    return run([PROGRAM, "doctor", *arguments], status, env=environment).stdout


def snapshot():
    roots = [*ROOTS, "/root/.cache/bunraku"]
    return {path: path.lstat().st_mtime_ns for root in roots for path in Path(root).rglob("*")}


class Doctor(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        for root in ROOTS:
            shutil.rmtree(root, ignore_errors=True)
        put_files(STOCK)

    def findings(self, files):
        put_files(files)
        self.found = json.loads(doctor("--json", status=2))["findings"]
        return [(one["effect"], one["kind"], Path(one["file"]).name, one.get("line")) for one in self.found]

    def test_a_stock_machine_has_nothing_and_is_not_changed(self):
        before = snapshot()
        self.assertEqual(doctor(status=0).splitlines(), [
            "OpenVox 8.24.2 is installed, and bunraku would take profile 8.",
            "Examined: the settings, the server, the agent, 1 environment.", "Nothing would differ."])
        self.assertEqual(snapshot(), before)
        self.assertFalse(Path("/tmp/resolved").exists())

    def test_settings_come_worst_first(self):
        self.assertEqual(self.findings({
            CONF / "puppet.conf": "\ufeff[main]\r\na_later_setting = 1\r\ncompat = 7\r\n"
                                  "[server]\r\nnode_terminus = ldap\r\n"
                                  "[agent]\r\nruninterval = soon\r\nfacts_terminus = facter",
            CONF / "routes.yaml": "server:\n  catalog:\n    terminus: mine\n",
        }), [("changes", "profile", "puppet.conf", 3), ("changes", "terminus", "routes.yaml", None),
             ("fails", "setting", "puppet.conf", 5), ("fails", "setting", "puppet.conf", 7),
             ("lacks", "setting", "puppet.conf", 2)])

    def test_what_only_puppetserver_reads(self):
        self.assertEqual(self.findings({
            SERVER / "conf.d/puppetserver.conf":
                "jruby-puppet: {\n server-code-dir: /srv\n environment-vars: {A: b}\n}",
            SERVER / "services.d/ca.cfg": "\npuppetlabs.services.ca.certificate-authority-disabled-service/x\n",
        }), [("changes", "puppetserver", "puppetserver.conf", 2), ("changes", "puppetserver", "puppetserver.conf", 3),
             ("fails", "puppetserver", "ca.cfg", 2)])
        self.assertIn("--codedir /srv", self.found[0]["advice"])

    def test_a_rule_that_stops_the_start(self):
        found = self.findings({SERVER / "conf.d/auth.conf": rules(("console", "/a", "allow: { rbac: {} }"))})
        self.assertEqual(found, [("fails", "server-start", "auth.conf", 4)])

    def test_routes_that_are_open_or_in_use(self):
        self.assertEqual(self.findings({
            SERVER / "conf.d/auth.conf": rules(("classes", "/puppet/v3/environment_transports", "allow: foreman")),
            ACCESS_LOG: '192.0.2.9 - - [1/Jan/2027:00:00:00 +0000] "GET /metrics/v2/read/a?b HTTP/1.1" 200 1 "-"\n' * 2,
        }), [("lacks", "route", "auth.conf", 4), ("lacks", "route", "puppetserver-access.log", None)])
        self.assertIn("2 requests from 192.0.2.9", self.found[1]["message"])

    def test_ruby_that_does_not_load_is_listed_once_for_all_environments(self):
        put_files({
            LIB / "facter/broken.rb": "\nNowhere.call\n",
            LIB / "puppet/functions/m/late.rb": """\
                Puppet::Functions.create_function(:'m::late') do
                  # Puppet::Util::DeepInside
                  def late = Puppet::Util::DeepInside.call(Puppet::InNeither)
                end""",
            LIB / "puppet/parser/functions/old.rb": "require 'absent_gem'\n",
            LIB / "puppet/provider/thing/bad.rb": "require 'absent_gem'\n",
        })
        shutil.copytree(PRODUCTION, ENVIRONMENTS / "staging")
        self.assertEqual(self.findings({}), [("fails", "ruby-load", "broken.rb", 2),
                                             ("fails", "ruby-api", "late.rb", 3),
                                             ("fails", "ruby-load", "old.rb", 1), ("fails", "ruby-load", "bad.rb", 1)])
        self.assertEqual(self.found[0]["file"], "modules/m/lib/facter/broken.rb")
        self.assertEqual(self.found[0]["environments"], ["production", "staging"])
        self.assertIn("    in staging\n", doctor("staging", status=2))
        doctor("stagign", status=1)

    def test_a_gem_for_java_that_a_method_requires(self):
        self.assertEqual(self.findings({
            GEMS / "specifications/jdbc-1.0-java.gemspec":
                "# stub: jdbc 1.0 java lib\nGem::Specification.new('jdbc', '1.0') { |s| s.platform = 'java' }\n",
            GEMS / "gems/jdbc-1.0-java/lib/jdbc.rb": "",
            LIB / "puppet/functions/m/sql.rb":
                "Puppet::Functions.create_function(:'m::sql') do\n def sql\n  require 'jdbc'\n end\nend\n",
        }), [("fails", "ruby-api", "sql.rb", 3)])

    def test_ruby_that_crashes_fails_only_its_environment(self):
        found = self.findings({ENVIRONMENTS / "bad/modules/m/lib/facter/a.rb": "Process.kill(:KILL, Process.pid)\n",
                               LIB / "facter/broken.rb": "Nowhere.call\n"})
        self.assertEqual(found, [("fails", "environment", "bad", None), ("fails", "ruby-load", "broken.rb", 1)])

    def test_a_servers_modules_do_not_run_as_root(self):
        self.findings({LIB / "facter/who.rb": "raise \"as #{Process.uid}\"\n"})
        self.assertRegex(self.found[0]["message"], r"^as [1-9]")

    def test_report_processors(self):
        self.assertEqual(self.findings({
            CONF / "puppet.conf": "[server]\nreports = beside, absent, broken\n",
            OPENVOX / "puppet/reports/beside.rb": "Puppet::Reports.register_report(:beside) { def process; end }\n",
            LIB / "puppet/reports/broken.rb": "require 'absent_gem'\n",
        }), [("fails", "report-processor", "broken.rb", 1), ("lacks", "report-processor", "puppet.conf", 2)])

    def test_hiera_backends_and_keys(self):
        key = write(CONF / "eyaml/private.pem", "", 0o600)
        self.assertEqual(self.findings({
            CONF / "hiera.yaml": ":backends:\n  - yaml\n  - mysql\n",
            PRODUCTION / "hiera.yaml": f"""\
                version: 5
                hierarchy:
                  - {{name: a, lookup_key: absent::backend}}
                  - {{name: b, lookup_key: eyaml_lookup_key, path: b, options: {{gpg_gnupghome: /g}}}}
                  - {{name: c, lookup_key: eyaml_lookup_key, path: c, options: {{pkcs7_private_key: {key}}}}}
                """,
        }), [("fails", "hiera", "hiera.yaml", 3), ("fails", "hiera", "hiera.yaml", 3),
             ("fails", "hiera", "hiera.yaml", 4), ("fails", "access", "hiera.yaml", 5)])

    def test_providers_and_facts_of_the_sites_own_code(self):
        self.assertEqual(self.findings({
            PRODUCTION / "manifests/site.pp":
                "Package { provider => pacman }\nnotice($facts['ec2_metadata'])\nservice { 'a': provider => runit }\n",
            LIB / "puppet/provider/service/runit.rb": "Puppet::Type.type(:service).provide(:runit) {}\n",
            PRODUCTION / "modules/published/checksums.json": "{}",
            PRODUCTION / "modules/published/manifests/init.pp":
                "class published { package { 'a': provider => portage } }",
        }), [("fails", "provider", "site.pp", 1), ("fails", "fact", "site.pp", 2)])

    def test_what_fails_only_in_a_compile(self):
        write(CONF / "ssl/private_keys/foo.example.com.pem", "", 0o600)
        write(PRODUCTION / "data/closed.yaml", "", 0o600)
        self.assertEqual(self.findings({
            PRODUCTION / "environment.conf": "compat = 7\n",
            PRODUCTION / "hiera.yaml": "version: 5\nhierarchy: [{name: a, lookup_key: eyaml_lookup_key, path: a}]\n",
            PRODUCTION / "data/a.yaml": "a: ENC[PKCS7,YQ==]\n# b: ENC[GPG,YQ==]\nc: ENC[GPG,YQ==]\n",
            PRODUCTION / "manifests/site.pp": "puppetdb_query('nodes {}')\npuppetdb_query([from, nodes])\nzfs { a: }\n",
            PRODUCTION / "modules/m/templates/t.erb": "Puppet::Util::DeepInside\n<%= Puppet::Util::DeepInside %>\n",
            LIB / "puppet/functions/m/sign.rb":
                "Puppet::Functions.create_function(:'m::sign') do\n def sign = Puppet[:hostprivkey]\nend\n",
            Path("/opt/puppetlabs/puppet/vendor_modules/zfs_core/lib/puppet/type/zfs.rb"): "",
        }), [("changes", "profile", "environment.conf", None), ("fails", "hiera", "a.yaml", 3),
             ("fails", "access", "closed.yaml", None),
             ("fails", "access", "sign.rb", 2), ("fails", "ruby-api", "t.erb", 2),
             ("lacks", "bundled-type", "site.pp", 3)])

    def test_the_services_variables_are_named_and_not_shown(self):
        files = {Path("/etc/sysconfig/puppetserver"): "JAVA_ARGS=-Xmx2g\nVAULT_TOKEN=hidden\n",
                 Path("/etc/systemd/system/puppetserver.service.d/a.conf"): '[Service]\nEnvironment="A=hidden"\n'}
        for path in files:
            self.addCleanup(path.unlink)
        self.assertEqual(self.findings(files), [("changes", "puppetserver", "puppetserver", 2),
                                                ("changes", "puppetserver", "a.conf", 2)])
        self.assertNotIn("hidden", json.dumps(self.found))

    def test_a_machine_with_nothing_to_examine_is_no_success(self):
        doctor("--confdir", "/tmp/none", "--codedir", "/tmp/none", "--vardir", "/tmp/none", status=1)

    def test_an_agents_catalog_plugins_and_facts(self):
        for path in (SERVER, ENVIRONMENTS):
            shutil.rmtree(path)
        resources = [{"type": "Service", "title": "puppet", "parameters": {"ensure": "running"}},
                     {"type": "Service", "title": "puppetserver", "parameters": {"ensure": "stopped"}},
                     {"type": "Package", "title": "a", "parameters": {"provider": "portage"}}]
        self.assertEqual(self.findings({
            CACHE / "client_data/catalog/foo.example.com.json": json.dumps({"name": "foo", "resources": resources}),
            CACHE / "lib/puppet/type/broken.rb": "require 'absent_gem'\n",
            Path("/etc/puppetlabs/facter/facter.conf"): 'facts: { ttls: [{ "slow": 1 day }] }\n',
        }), [("changes", "puppet-service", "foo.example.com.json", None),
             ("fails", "provider", "foo.example.com.json", None),
             ("fails", "ruby-load", "broken.rb", 1), ("lacks", "fact", "facter.conf", None)])
