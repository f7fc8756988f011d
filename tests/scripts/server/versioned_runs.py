"""Code of which every part names its version, and machines whose runs can be held at each step."""

import re
import shutil
import subprocess

from rig import PROGRAM, TIMEOUT, bare_environment, wait_for

# usage: pause OUT STEP
PAUSE = """[ -e "$1.hold-$2" ] || exit 0
: >"$1.paused-$2"
i=0; while [ -e "$1.hold-$2" ] && [ $((i += 1)) -lt 30000 ]; do sleep 0.02; done"""
RESULTS = {"catalog", "first", "second", "tree/same", "tree/only", "deferred", "provided"}


def versioned_code(number):
    v = f"v{number}"
    return {
        "hiera.yaml": "{version: 5, hierarchy: [{name: all, path: common.yaml}]}",
        "data/common.yaml": f"data: {v}",
        "modules/m/facts.d/external.txt": f"external={v}\n",
        "modules/m/lib/facter/plugin.rb":
            f"Facter.add(:plugin) {{ setcode {{ system(ENV['FACTER_pause'], ENV['FACTER_out'], 'facts'); '{v}' }} }}",
        "modules/m/templates/t.erb": f"{v} <%= __FILE__ %>",
        "modules/m/files/first": v, "modules/m/files/second": v, "modules/m/files/tree/same": v,
        f"modules/m/files/only/{v}/only": v,
        "modules/m/lib/puppet/functions/m/late.rb":
            f"Puppet::Functions.create_function(:'m::late') {{ def late = '{v}' }}",
        "modules/m/lib/puppet_x/same.rb": f"SAME = '{v}'",
        "modules/m/lib/puppet_x/beside.rb": f"BESIDE = '{v}'",
        f"modules/m/lib/puppet_x/only/{v}.rb": f"ONLY = '{v}'",
        "modules/m/lib/puppet/type/marker.rb": "Puppet::Type.newtype(:marker) { ensurable; newparam(:name) }",
        "modules/m/lib/puppet/provider/marker/ruby.rb": f"""Puppet::Type.type(:marker).provide(:ruby) do
              def exists? = false
              def create
                require 'puppet_x/same'
                require 'puppet_x/only/{v}'
                require_relative '../../../puppet_x/beside'
                File.write(resource[:name], "{v} #{{SAME}} #{{ONLY}} #{{BESIDE}}")
              end
            end""",
        "manifests/site.pp": f"""
            $words = ['{v}', $facts['plugin'], $facts['external'], lookup('data'), template('m/t.erb')]
            file {{ "$out/catalog": content => $words.join(' ') }}
            -> file {{ "$out/first": source => 'puppet:///modules/m/first' }}
            -> exec {{ "${{facts['pause']}} $out applying": }}
            -> file {{ "$out/second": source => 'puppet:///modules/m/second' }}
            -> file {{ "$out/tree": source => ['puppet:///modules/m/tree', 'puppet:///modules/m/only/{v}'],
                                   recurse => true, sourceselect => all }}
            -> file {{ "$out/deferred": content => Deferred('m::late') }}
            -> marker {{ "$out/provided": ensure => present }}""",
    }


def drop_own_files(site):
    """Before a deploy: removes the files that only the last version has."""
    for name in ("files/only", "lib/puppet_x/only"):
        shutil.rmtree(site.path(f"control/modules/m/{name}"), ignore_errors=True)


class Machine:
    """`kind` is `ours` or `puppet` for an agent, or `apply`."""

    def __init__(self, site, name, kind):
        self.site, self.kind, self.root = site, kind, site.path(f"machines/{name}")
        self.out = self.root / "out"
        self.pause = site.script(f"machines/{name}/pause", PAUSE)
        places = "".join(f"{kind}dir = {self.root}/{kind}\n" for kind in ("var", "ssl", "log", "run", "public", "code"))
        site.write(f"machines/{name}/puppet.conf", f"{places}certname = {name}\nserver = localhost\nkeylength = 2048\n"
                   f"color = false\npreprocess_deferred = false\nvendormoduledir = {site.path('vendor')}\n")
        self.variables = bare_environment(HOME="/root", LC_ALL="C.UTF-8", FACTER_out=self.out, FACTER_pause=self.pause)
        self.process, self.output = None, ""

    def start(self, *words, hold=()):
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        for step in hold:
            self.out.with_suffix(f".paused-{step}").unlink(missing_ok=True)
            self.out.with_suffix(f".hold-{step}").touch()
        environments = self.site.path("code/environments")
        command = ["agent", "--test", "--serverport", str(self.site.port)] if self.kind != "apply" else [
            "apply", "--test", f"--environmentpath={environments}", environments / "production/manifests/site.pp"]
        with (self.root / "output").open("w") as output:
            self.process = subprocess.Popen(
                ["puppet" if self.kind == "puppet" else PROGRAM, *command, "--confdir", self.root, *words],
                env=self.variables, stdout=output, stderr=output, start_new_session=True)
        return self

    def reach(self, step):
        wait_for(lambda: self.out.with_suffix(f".paused-{step}").exists() or self.process.poll() is not None, step)
        assert self.process.poll() is None, (self.root / "output").read_text()

    def release(self, step):
        self.out.with_suffix(f".hold-{step}").unlink()

    def finish(self):
        """The exit status."""
        status = self.process.wait(TIMEOUT)
        self.output = (self.root / "output").read_text(errors="replace")
        return status

    def results(self):
        return {str(path.relative_to(self.out)): path.read_text() for path in self.out.rglob("*") if path.is_file()}

    def versions(self):
        """Every version that the run's results name."""
        words = " ".join(self.results().values()).split()
        return {int(word[1:]) for word in words if re.fullmatch(r"v\d+", word)}
