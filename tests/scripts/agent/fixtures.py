"""Machines and servers for the tests of the agent and the CA. Each is a directory with a puppet.conf of its own."""

import subprocess
import unittest

import yaml

from rig import PROGRAM, output_of, put, require_throwaway, scratch_directory
from rig.servers import private_port, start_server, stop_server

require_throwaway()

HOST = "foo.example.com"


class RubyLoader(yaml.SafeLoader):
    pass


RubyLoader.add_multi_constructor("!ruby/", lambda loader, _, node: loader.construct_mapping(node, deep=True))


def openssl(*words):
    return output_of(["openssl", *words])


class Machine:
    def __init__(self, name, **settings):
        self.name = name
        self.root = scratch_directory()
        self.ssl = self.root / "ssl"
        self.var = self.root / "var"
        self.state = self.var / "state"
        self.certificate = self.ssl / "certs" / f"{name}.pem"
        self.key = self.ssl / "private_keys" / f"{name}.pem"
        self.settings = {"certname": name, "vardir": self.var, "ssldir": self.ssl, "codedir": self.root / "code",
                         "cadir": self.root / "ca", "rundir": self.root / "run", "logdir": self.root / "log",
                         "publicdir": self.root / "public", "key_type": "ec", "keylength": 2048, "color": "false"}
        self.configure(**settings)

    def configure(self, **settings):
        self.settings.update(settings)
        lines = [f"{name} = {value}\n" for name, value in self.settings.items() if value is not None]
        put(self.root / "puppet.conf", "[main]\n" + "".join(lines))

    def command(self, *words, program=PROGRAM):
        return [program, *map(str, words), "--confdir", str(self.root)]

    def run(self, *words, status=0, program=PROGRAM):
        return output_of(self.command(*words, program=program), status)

    def agent(self, *words, status=0, program=PROGRAM):
        return self.run("agent", "--test", *words, status=status, program=program)

    def cautious_agent(self, *words, status=0):
        """As the daemon runs: --test would not fall back on the cached catalog."""
        return self.run("agent", "--onetime", "--no-daemonize", "--verbose", "--detailed-exitcodes", *words,
                        status=status)

    def start(self, *words, log="output"):
        with open(self.root / log, "ab") as output:
            return subprocess.Popen(self.command(*words), stdout=output, stderr=output, stdin=subprocess.DEVNULL)

    def output(self, log="output"):
        return (self.root / log).read_text() if (self.root / log).exists() else ""

    def report(self):
        return yaml.load((self.state / "last_run_report.yaml").read_text(), RubyLoader)

    def summary(self):
        return yaml.safe_load((self.root / "public/last_run_summary.yaml").read_text())


class Server(Machine):
    def __init__(self, **settings):
        self.port = private_port()
        self.process = None
        super().__init__(HOST, **{"serverport": self.port, "bindaddress": "127.0.0.1", "autosign": "true",
                                  "dns_alt_names": "localhost", "server_workers": 2, **settings})
        self.environments = self.root / "code/environments"
        self.manifest("")

    def manifest(self, code, environment="production"):
        self.put("manifests/site.pp", code, environment)

    def put(self, path, content, environment="production", mode=0o644):
        return put(self.environments / environment / path, content, mode)

    def serve(self):
        self.process, _ = start_server(self.command("server"), self.root / "output")
        return self

    def stop(self):
        if self.process:
            stop_server(self.process)
        self.process = None


class SiteTest(unittest.TestCase):
    """Gives each test a server, a machine that is pointed at it, and a directory for the catalog to manage."""

    def serve(self, **settings):
        self.server = Server(**settings)
        self.addCleanup(self.server.stop)
        self.server.serve()
        self.node = self.machine("web1.example.com")
        self.target = scratch_directory()

    def machine(self, name, **settings):
        return Machine(name, **{"server": "localhost", "serverport": self.server.port, **settings})

    def manifest(self, code, environment="production"):
        self.server.manifest(f"$t = '{self.target}'\n{code}", environment)

    def said(self, output, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, output)


# A module with one of everything that travels to an agent.
SAMPLE_MODULE = {
    "lib/facter/colour.rb": "Facter.add(:colour) { setcode { 'blue + 100%41 é' } }\n",
    "lib/puppet/type/marker.rb":
        "Puppet::Type.newtype(:marker) do\n  ensurable\n  newparam(:path, namevar: true)\nend\n",
    "lib/puppet/provider/marker/plain.rb":
        "Puppet::Type.type(:marker).provide(:plain) do\n  def exists?\n    File.exist?(resource[:path])\n  end\n"
        "  def create\n    File.write(resource[:path], 'marked')\n  end\nend\n",
    "lib/puppet/functions/sample/shout.rb":
        "Puppet::Functions.create_function(:'sample::shout') do\n  def shout(text)\n    text.upcase\n  end\nend\n",
    "facts.d/rack.sh": "#!/bin/sh\necho rack=r12\n",
    "files/motd": "welcome\n",
    "files/a b+c%41.txt": "odd name\n",
    "files/tree/top.conf": "top\n",
    "files/tree/skip.bak": "ignored\n",
    "files/tree/deep/er/bytes.bin": bytes(range(256)),
}
SAMPLE_MANIFEST = """
filebucket { 'central': path => false }
file { "$t/facts": content => "${facts['colour']} ${facts['rack']} ${trusted['extensions']['pp_role']}" }
file { "$t/motd": source => ['puppet:///modules/sample/absent', 'puppet:///modules/sample/motd'], backup => central }
file { "$t/odd": source => 'puppet:///modules/sample/a b+c%41.txt' }
file { "$t/tree": source => 'puppet:///modules/sample/tree/', recurse => true, purge => true, ignore => '*.bak' }
file { "$t/deferred": content => Deferred('sample::shout', ['late']) }
file { "$t/secret": content => Sensitive('hunter2') }
file { "$t/binary": content => Binary('/wD+') }
marker { "$t/marker": ensure => present }
"""
SAMPLE_RESULT = {
    "facts": "blue + 100%41 é r12 web".encode(), "motd": b"welcome\n", "odd": b"odd name\n", "tree/top.conf": b"top\n",
    "tree/deep/er/bytes.bin": bytes(range(256)), "deferred": b"LATE", "secret": b"hunter2", "binary": b"\xff\x00\xfe",
    "marker": b"marked",
}
SAMPLE_ATTRIBUTES = "extension_requests:\n  pp_role: web\n"


def install_sample(environment):
    for path, content in SAMPLE_MODULE.items():
        put(environment / "modules/sample" / path, content, 0o755 if path.endswith(".sh") else 0o644)


def files_in(directory):
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}
