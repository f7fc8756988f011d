"""Secrets of each kind go through every way of running, and then all that was printed, sent or written is searched."""
# needs: hosts

import base64
import contextlib
import gzip
import json
import random
import re
import shutil
import sqlite3
import string
import subprocess
import unittest
import zlib
from pathlib import Path

from rig import put, scratch_directory
from rig.hosts import A, SSH_CONFIG, host_changes, host_file
from rig.servers import Handler, stand_in, tls_context
from scripts.agent.fixtures import HOST, Machine, Server
from scripts.secrets.secret_search import found_in, holds

SEED = 20270101
SENSITIVE, DEFERRED, EYAML, EXPORTED = KINDS = ("sensitive", "deferred", "eyaml", "exported")
NODE = "web1.example.com"

# The table "Where secrets are" of docs/security.md. The first pattern that a place matches decides.
ALLOWED = [
    (r"/managed/|/clientbucket/", set(KINDS)),
    (r"/client_data/catalog/", {SENSITIVE, EYAML, EXPORTED}),
    (r"/state\.yaml$|/resources\.txt$", {EYAML, EXPORTED}),
    (r"\.sqlite3?(-wal)?$|/store\.db(-wal)?$|^PuppetDB: replace_catalog|^a query of exports", {EXPORTED}),
]

MODULE = {
    "lib/puppet/functions/planted/fetch.rb": """
Puppet::Functions.create_function(:'planted::fetch') do
  def fetch(path)
    Puppet::Pops::Types::PSensitiveType::Sensitive.new(File.read(path))
  end
end
""",
    "lib/puppet/type/account.rb": """
Puppet::Type.newtype(:account) do
  newparam(:path, namevar: true)
  newproperty(:password) do
    def retrieve
      File.exist?(resource[:path]) ? File.read(resource[:path]) : :absent
    end

    def sync
      raise "the service refuses #{should.inspect}" if resource[:path].end_with?('refusing')

      File.write(resource[:path], should)
    end
  end
end
""",
    "manifests/uses.pp": """
define planted::uses ($secret, $text, $assignment, $command) {
  $path = "${planted::directory}/managed/${title}"
  file { $path: content => $text, backup => puppet }
  file { "${path}-rejected": content => $text, validate_cmd => '/bin/sh -c "cat %; false"' }
  account { ["${path}-account", "${path}-refusing"]: password => $secret }
  notify { $title: message => $secret }
  exec { "${title} in a command": command => $command, provider => shell }
  exec { "${title} in the environment":
    command     => 'for p in "" x xx; do echo "$p$PW" | base64; done; echo "$PW"; false',
    provider    => shell,
    environment => $assignment,
  }
}
""",
    "manifests/init.pp": """
class planted (Sensitive $sensitive, String $eyaml, String $exported, String $directory) {
  $late = Deferred('planted::fetch', ["${directory}/managed/vault"])
  $late_format = { 'text' => "a\\npassword=%s\\n", 'assignment' => 'PW=%s', 'command' => 'echo %s; false' }
  planted::uses { 'sensitive':
    secret => $sensitive,
    *      => Hash($late_format.map |$name, $format| { [$name, Sensitive(sprintf($format, $sensitive.unwrap))] }),
  }
  planted::uses { 'eyaml':
    secret => $eyaml,
    *      => Hash($late_format.map |$name, $format| { [$name, sprintf($format, $eyaml)] }),
  }
  planted::uses { 'deferred':
    secret => $late,
    *      => Hash($late_format.map |$name, $format| {
      [$name, Deferred('new', [Sensitive, Deferred('sprintf', [$format, Deferred('unwrap', [$late])])])]
    }),
  }
  file { "${directory}/managed/argument": content => Deferred('new', [Sensitive, Deferred('unwrap', [$sensitive])]) }
  file { "${directory}/managed/eyaml-argument": content => Deferred('sprintf', ['%s', $eyaml]) }
  file { "${directory}/managed/binary": content => Binary($eyaml, '%s') }
  ['', 'x', 'xx'].each |$padding| {
    notify { "encoded ${padding}": message => String(Binary("${padding}${eyaml}", '%s')) }
  }
  notify { 'nested': message => { $eyaml => [{ 'deep' => $eyaml }] } }
  notify { $eyaml: }
  -> exec { "/bin/false ${eyaml}": }
  -> notify { 'skipped': }
  @@file { "${directory}/managed/exported": content => $exported }
  @@file { "${directory}/managed/withheld": content => $sensitive }
}
""",
}
FAILING = {
    "type": "assert_type(Pattern[/never/], lookup('planted::eyaml'))",
    "conversion": "Integer(lookup('planted::sensitive'))",
    "duplicate": "notify { [lookup('planted::eyaml'), lookup('planted::eyaml')]: }",
    "piece": "fail(lookup('planted::eyaml')[1, -1], Binary(lookup('planted::eyaml'), '%s'))",
    "template": "$v = lookup('planted::eyaml') inline_template('<%= Integer(@v) %>')",
}


def is_written_by_a_run(path):
    """Not the code, where the secrets are planted, nor the copy of the program that `run` sends."""
    if path.is_symlink() or not path.is_file() or "environments" in path.parts:
        return False
    with path.open("rb") as file:
        return file.read(4) != b"\x7fELF"


class PuppetdbHandler(Handler):
    def do_POST(self):
        command = re.search(r"command=(\w+)", self.path)
        body = self.read_body()
        self.server.seen.append((f"PuppetDB: {command[1] if command else 'query'}", body))
        self.reply(200, b"[]")


class Search(unittest.TestCase):
    def test_it_finds_every_form_and_nothing_else(self):
        secret = b"abcdefghijklmnopqrst"
        for padding in (b"", b"x", b"xx"):
            plain = b"y" * 48 + padding + secret + b"z" * 30
            wrapped = base64.encodebytes(plain)
            for data in (plain, wrapped, json.dumps(wrapped.decode()).encode(), b"head" + gzip.compress(wrapped),
                         zlib.compress(plain * 9), base64.b64encode(gzip.compress(plain * 9))):
                self.assertTrue(holds(data, secret), data)
                self.assertFalse(holds(data, secret[::-1]), data)


class PlantedTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.keys = scratch_directory()
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:1024", "-nodes", "-subj", "/CN=site", "-keyout",
                        cls.keys / "key.pem", "-out", cls.keys / "certificate.pem"], check=True, capture_output=True)
        (cls.keys / "key.pem").chmod(0o644)

    def setUp(self):
        self.random = random.Random(SEED)
        self.planted = []
        self.seen = []
        self.directory = scratch_directory()
        self.manifest_directory = self.directory

    def seal(self, text):
        der = subprocess.check_output(["openssl", "smime", "-encrypt", "-binary", "-aes256", "-outform", "DER",
                                       self.keys / "certificate.pem"], input=text.encode())
        return f"ENC[PKCS7,{base64.b64encode(der).decode()}]"

    def plant(self, environment):
        """Writes the code, with secrets that replace those of the last call."""
        secrets = {kind: "".join(self.random.choices(string.ascii_lowercase, k=24)) for kind in KINDS}
        self.planted += secrets.items()
        options = {"pkcs7_private_key": f"{self.keys}/key.pem", "pkcs7_public_key": f"{self.keys}/certificate.pem"}
        put(environment / "hiera.yaml", json.dumps({"version": 5, "hierarchy": [
            {"name": "secrets", "lookup_key": "eyaml_lookup_key", "path": "secrets.eyaml", "options": options}]}))
        put(environment / "data/secrets.eyaml", json.dumps({
            "lookup_options": {"planted::sensitive": {"convert_to": "Sensitive"}},
            "planted::sensitive": secrets[SENSITIVE], "planted::eyaml": self.seal(secrets[EYAML]),
            "planted::exported": self.seal(secrets[EXPORTED]), "planted::directory": str(self.manifest_directory)}))
        for path, text in MODULE.items():
            put(environment / "modules/planted" / path, text)
        put(environment / "manifests/site.pp", "include planted")
        put(self.directory / "managed/vault", secrets[DEFERRED])

    def watch(self, place, machine, *words, status):
        output = machine.run(*words, status=status)
        self.seen.append((f"{place}: {' '.join(map(str, words))}", output.encode()))
        return output

    def watch_failure(self, machine, *words):
        self.assertIn("site.pp", self.watch("a failed compile", machine, *words, status=1))

    def each_failure(self, environment):
        for code in FAILING.values():
            put(environment / "manifests/site.pp", code)
            yield
        put(environment / "manifests/site.pp", "include planted")

    def watch_store(self, machine, node):
        for words in (["reports", node], ["reports", node, "--json"], ["query", "resources { exported = false }"],
                      ["query", "reports {}"], ["query", "events {}"]):
            self.watch("the store's answer", machine, *words, status=0)
        self.watch("a query of exports", machine, "query", "resources { exported = true }", status=0)
        events = machine.run("query", "events {}")
        self.assertIn("the service refuses", events)
        self.assertIn("[diff redacted]", machine.run("query", "reports {}"))

    def start_puppetdb(self, certificates, *machines):
        tls = tls_context(certificates.certificate, certificates.key)
        server = stand_in(self, PuppetdbHandler, tls, seen=self.seen)
        for machine in machines:
            put(machine.root / "puppetdb.conf", f"[main]\nserver_urls = https://localhost:{server.server_port}\n")

    def search(self, roots, expected):
        """Fails if a secret is where none may be, or is not in each of the `expected` places."""
        for name, root in {"node": self.directory, **roots}.items():
            self.seen += [(f"/{name}/{path.relative_to(root)}", path.read_bytes()) for path in root.rglob("*")
                          if is_written_by_a_run(path)]
        # Less the first characters, so that a piece of one counts.
        marks = {secret[2:].encode(): kind for kind, secret in self.planted}
        found = {(place, marks[mark]) for place, data in self.seen for mark in found_in(data, marks)}

        def allowed(place):
            return next((kinds for pattern, kinds in ALLOWED if re.search(pattern, place)), set())

        leaks = sorted((place, kind) for place, kind in found if kind not in allowed(place))
        self.assertFalse(leaks, self.lines_with_secrets(leaks))
        for pattern, kind in expected:
            self.assertTrue(any(re.search(pattern, place) and kind == its for place, its in found), (pattern, kind))

    def lines_with_secrets(self, leaks):
        lines = {f"{kind}: {line[:300]!r}" for place, data in self.seen for kind, secret in self.planted
                 if (place, kind) in leaks for line in data.splitlines() if holds(line, secret[2:].encode())}
        return "\n" + "\n".join(sorted(lines)[:40])


APPLIED = [(f"/managed/{kind}-account", kind) for kind in (SENSITIVE, DEFERRED, EYAML)]
STORED = [("^a query of exports", EXPORTED)]
SENT = [("^PuppetDB: replace_catalog", EXPORTED)]


class Runs(PlantedTest):
    def apply_all(self, machine):
        environment = machine.root / "code/environments/production"
        words = ("apply", "--test", "--debug", environment / "manifests/site.pp")
        for more, status in (([], 6), (["--noop"], 0), ([], 6)):
            self.plant(environment)
            self.watch("the node's log", machine, *words, *more, status=status)
        for _ in self.each_failure(environment):
            self.watch_failure(machine, *words)

    def agent_all(self, server):
        node = Machine(NODE, server="localhost", serverport=server.port)
        environment = server.environments / "production"
        # The last run is of a warm worker, which has decrypted these values before.
        for rotates, more, status in ((True, [], 6), (True, ["--noop"], 0), (True, [], 6), (False, [], 6)):
            if rotates:
                self.plant(environment)
            self.watch("the node's log", node, "agent", "--test", "--debug", *more, status=status)
        for _ in self.each_failure(environment):
            self.watch_failure(node, "agent", "--test")
        put(environment / "manifests/site.pp", "fail('now')")
        self.assertIn("Using cached catalog", self.watch(
            "the node's log", node, "agent", "--onetime", "--no-daemonize", "--verbose", status=0))
        return node

    def serve(self, **settings):
        server = Server(storeconfigs="true", reports="store,log", log_level="debug", **settings)
        self.addCleanup(server.stop)
        return server.serve()

    def test_apply(self):
        machine = Machine(NODE, storeconfigs="true", reports="store")
        self.apply_all(machine)
        self.watch_store(machine, NODE)
        self.search({"apply": machine.root}, APPLIED + STORED)

    def test_apply_with_puppetdb(self):
        server = self.serve()
        server.stop()
        machine = Machine(HOST, storeconfigs="true", reports="puppetdb", ssldir=server.ssl)
        self.start_puppetdb(server, machine)
        self.apply_all(machine)
        self.assertIn(b"the service refuses", b"".join(body for place, body in self.seen if "store_report" in place))
        self.search({"apply": machine.root}, APPLIED + SENT)

    def test_agent_and_server(self):
        server = self.serve()
        node = self.agent_all(server)
        self.watch_store(server, NODE)
        self.assertIn(f"On {NODE}, this exported File has a Sensitive value", server.output())
        self.search({"server": server.root, "agent": node.root}, APPLIED + STORED + [("/catalog/", SENSITIVE)])

    def test_server_with_puppetdb(self):
        server = self.serve()
        server.stop()
        self.start_puppetdb(server, server)
        node = self.agent_all(server.serve())
        self.assertIn(b"the service refuses", b"".join(body for place, body in self.seen if "store_report" in place))
        self.search({"server": server.root, "agent": node.root}, APPLIED + SENT)

    def test_a_server_that_cannot_decrypt_withholds_the_report(self):
        server = self.serve()
        node = Machine(NODE, server="localhost", serverport=server.port)
        self.plant(server.environments / "production")
        node.agent(status=6)
        (self.keys / "key.pem").rename(self.keys / "away")
        self.addCleanup((self.keys / "away").rename, self.keys / "key.pem")
        node.cautious_agent("--use_cached_catalog", status=6)
        self.assertRegex(server.output(), "Withholding the text of a report.*key.pem")
        self.assertIn('"[redacted]"', server.run("query", 'events[resource_title] { status = "failure" }', "--json"))
        self.search({"server": server.root, "agent": node.root}, APPLIED)

    def test_run(self):
        self.manifest_directory = Path("/srv/t")
        self.directory = host_file(A, "/srv/t")
        controller = Machine("controller", storeconfigs="true", vendormoduledir="")
        environment = controller.root / "code/environments/production"
        words = ("run", "--add", A, "--ssh-config", SSH_CONFIG, "--show_diff", "--debug")
        for more, status in (([], 1), (["--noop"], 2), (["--json"], 1)):
            self.plant(environment)
            self.assertIn("Notify[eyaml]", self.watch("the controller", controller, *words, *more, status=status))
        for _ in self.each_failure(environment):
            self.watch_failure(controller, *words)
        self.watch_store(controller, A)
        self.search({"controller": controller.root, "agent": host_changes(A)}, APPLIED + STORED)

    def test_a_catalog_is_never_built_on_what_the_store_lacks(self):
        machine = Machine(NODE, storeconfigs="true")
        environment = machine.root / "code/environments/production"
        self.plant(environment)
        machine.run("apply", environment / "manifests/site.pp")
        query = """$given = puppetdb_query('resources { type = "Class" and title = "Planted" }')[0]['parameters']"""
        self.assertIn(str(self.directory), machine.run(
            "apply", "--certname=other", "-e", query + " notify { 'n': message => $given['directory'] }"))
        self.assertIn("Notify[n] is made from another node's decrypted value", machine.run(
            "apply", "--certname=other", "-e", query + """ notify { 'n': message => "is ${given['eyaml']}" }""",
            status=1))
        template = put(machine.root / "ask.erb", """<% require 'puppet/util/puppetdb' %><%=
            Puppet::Util::Puppetdb::Http.action('/pdb/query/v4?query=resources%7B%7D', :query) { _1.get(_2) }.body
            %>""")
        self.assertIn("Notify[n] is made from another node's decrypted value", machine.run(
            "apply", "--certname=other", "-e", f"notify {{ 'n': message => template('{template}') }}", status=1))

    def test_a_collector_gets_an_exported_value_and_keeps_it_secret(self):
        machine = Machine(NODE, storeconfigs="true")
        checkout = machine.root / "code/environments/production"
        manifest = checkout / "manifests/site.pp"
        for _ in range(2):
            self.plant(checkout)
            machine.run("apply", manifest)
            put(manifest, f"File <<| title == '{self.directory}/managed/exported' |>>")
            machine.run("apply", "--certname=other", "--show_diff", manifest)
            self.assertEqual((self.directory / "managed/exported").read_text(), dict(self.planted)[EXPORTED])
        answers = machine.run("query", 'resources { certname = "other" }', "--json")
        self.assertIn("[decrypted value redacted]", answers)
        answers += machine.run("query", 'reports { certname = "other" }', "--json")
        self.assertIn("[diff redacted]", answers)
        answers += machine.run("why", "other", f"File[{self.directory}/managed/exported]", "--repository", checkout)
        self.assertEqual([kind for kind, secret in self.planted if holds(answers.encode(), secret.encode())], [])
        # A node's ciphertexts go when it does.
        machine.run("node", "clean", "other")
        [store] = (path for path in machine.var.rglob("*") if path.is_file() and path.read_bytes()[:6] == b"SQLite")
        with contextlib.closing(sqlite3.connect(store)) as database:
            names = database.execute("SELECT name FROM shared_values WHERE name LIKE 'eyaml/%'").fetchall()
        self.assertEqual(names, [(f"eyaml/{NODE}",)])


class Previews(PlantedTest):
    def test_previews(self):
        machine = Machine("laptop", storeconfigs="true")
        checkout = machine.root / "code/environments/production"
        put(machine.root / f"facts/{NODE}.json", "{}")
        where = ("--repository", checkout, "--facts", machine.root / "facts", "--verbose")
        git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        self.plant(checkout)
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Plant"]):
            subprocess.run([*git, *words], check=True)
        self.plant(checkout)
        # Stand-ins, and then real values.
        for check in ("", "assert_type(Pattern[/\\A[a-z]+\\z/], lookup('planted::eyaml'))"):
            put(checkout / "manifests/site.pp", f"include planted {check}")
            for form in ("--all", "--json", "--markdown", "--html"):
                self.assertIn("Sensitive, changed", self.watch("a preview", machine, "diff", form, *where, status=2))
            for thing in ("planted::eyaml", "planted::sensitive", "Class[Planted]", "Planted::Uses[eyaml]",
                          "Planted::Uses[sensitive]", "Notify[nested]", "Notify[encoded x]"):
                self.watch("a preview", machine, "why", NODE, thing, "--json", *where, status=0)
            self.watch("a preview", machine, "check", *where, status=0)
        for _ in self.each_failure(checkout):
            for words in (["diff"], ["check"], ["why", NODE, "planted::eyaml"]):
                self.watch("a preview", machine, *words, *where, status=1)
        shutil.rmtree(self.directory / "managed")
        self.search({"laptop": machine.root}, [])


class ShortSecrets(PlantedTest):
    def test_they_are_hidden_without_garbling_other_words(self):
        machine = Machine(NODE)
        environment = machine.root / "code/environments/production"
        self.plant(environment)
        put(environment / "data/secrets.eyaml", json.dumps({"s": [self.seal(text) for text in ("e", "mess", "pw-4")]}))
        output = machine.run("apply", "-e", """$s = lookup('s') notify { n: message => "${s.join(' ')} -p${s[2]}" }""")
        self.assertIn("Notice: e [redacted] [redacted] -p[redacted]\n", output)
        self.assertIn("Notify[n]/message: defined 'message' as '[redacted]'", output)

    def test_a_catalog_names_only_the_values_that_it_holds(self):
        machine = Machine(NODE)
        self.plant(machine.root / "code/environments/production")
        catalog = json.loads(machine.run("compile", "-e", """
            notify { 'whole': message => "is ${lookup('planted::eyaml')}" }
            notify { 'piece': message => lookup('planted::exported')[0, 12] }"""))
        self.assertEqual([base64.b64decode(part).decode() for part in catalog["bunraku_decrypted"]["base64"]],
                         [dict(self.planted)[EYAML]])
