"""Puppet's own agent enrols and converges."""
# needs: throwaway puppet

import json
import os
import subprocess
import tempfile
from pathlib import Path

from rig import PROGRAM, TIMEOUT, run
from scripts.server.fixtures import ServerTest

NODE = "agent.example.com"
CODE = {
    "modules/m/lib/facter/colour.rb": "Facter.add(:colour) { setcode { 'blue 1+1 %41 é' } }",
    "modules/m/facts.d/size.txt": "size=large\n",
    "modules/m/lib/puppet/functions/m/shout.rb":
        "Puppet::Functions.create_function(:'m::shout') { def shout(text) = text.upcase }",
    "modules/m/lib/puppet/type/marker.rb": "Puppet::Type.newtype(:marker) { ensurable; newparam(:name) }",
    "modules/m/lib/puppet/provider/marker/ruby.rb": """Puppet::Type.type(:marker).provide(:ruby) do
          def exists? = File.exist?(resource[:name])
          def create = File.write(resource[:name], 'marked')
        end""",
    "modules/m/templates/facts.erb":
        "<%= @facts['colour'] %>, <%= @facts['size'] %>, <%= @trusted['extensions']['pp_role'] %>",
    "modules/m/files/tree/a+b é.txt": "one",
    "modules/m/files/tree/deep/er/large": bytes(range(256)) * 4000,
    "modules/m/files/tree/skipped.bak": "",
    "modules/m/manifests/init.pp": """class m($out) {
          file { "${out}/facts": content => template('m/facts.erb') }
          file { "${out}/tree": source => 'puppet:///modules/m/tree', recurse => true, purge => true,
                                ignore => '*.bak' }
          file { "${out}/mounted": source => ['puppet:///modules/m/absent', 'puppet:///own/key'], backup => server }
          file { "${out}/deferred": content => Sensitive(Deferred('m::shout', ['hunter2'])) }
          marker { "${out}/marker": ensure => present }
          filebucket { 'server': path => false }
        }""",
}


class PuppetAgent(ServerTest):
    system = Path("/")

    def puppet(self, *words, status=0):
        command = ["chroot", self.system, "/usr/bin/puppet", *words, "--confdir", self.home,
                   "--vardir", f"{self.home}/var", "--ssldir", f"{self.home}/ssl", "--publicdir", f"{self.home}/public"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT,
                              env={"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "LC_ALL": "C.UTF-8"})
        output = done.stdout + done.stderr
        self.assertEqual(done.returncode, status, output + self.site.log)
        self.assertNotRegex(output, "Error:|Warning:")
        return output

    def prepare_agent(self):
        if self.system != Path("/"):
            for directory in ("proc", "dev", "sys"):
                subprocess.run(["mount", "--rbind", f"/{directory}", self.system / directory], check=True)
            # The last two keep Facter from asking cloud metadata services.
            for name in ("etc/hosts", "etc/puppetlabs/facter/facter.conf", "etc/facter/facter.conf"):
                (self.system / name).parent.mkdir(parents=True, exist_ok=True)
                (self.system / name).write_bytes(Path("/", name).read_bytes())
            self.assertRegex(run(["chroot", self.system, "puppet", "--version"]).stdout, r"^8\.")
        home = Path(tempfile.mkdtemp(dir=self.system / "tmp"))
        self.home = f"/{home.relative_to(self.system)}"
        (home / "puppet.conf").write_text(f"server = localhost\nserverport = {self.site.port}\ncertname = {NODE}\n"
                                          "keylength = 2048\ncolor = false\n")
        (home / "csr_attributes.yaml").write_text("extension_requests: {pp_role: web}")
        (home / "out").mkdir()
        (home / "out/mounted").write_text("precious")
        return home / "out"

    def test_takes_a_catalog_that_names_its_decrypted_values(self):
        site = self.site = self.new_site().start()
        out = self.prepare_agent()
        key = site.path("eyaml.key")
        eyaml = [PROGRAM, "eyaml", "--pkcs7-private-key", key, "--pkcs7-public-key", site.path("eyaml.pem")]
        run([*eyaml, "createkeys"])
        key.chmod(0o644)
        level = {"name": "all", "lookup_key": "eyaml_lookup_key", "path": "all.eyaml",
                 "options": {"pkcs7_private_key": str(key)}}
        site.code({"hiera.yaml": json.dumps({"version": 5, "hierarchy": [level]}),
                   "data/all.eyaml": run([*eyaml, "encrypt", "-s", "hunter2", "-l", "pw", "-o", "string"]).stdout,
                   "manifests/site.pp": f"file {{ '{self.home}/out/pw': content => lookup('pw') }}"})
        self.puppet("agent", "--test", "--waitforcert=1", status=2)
        self.assertEqual((out / "pw").read_text(), "hunter2")

    def test_enrols_and_converges(self):
        site = self.site = self.new_site(node_terminus="exec", external_nodes="$confdir/enc")
        site.write(f"private/{NODE}/key", "own key")
        site.write("conf/fileserver.conf", f"[own]\npath {site.path('private')}/%H\n")
        tree = site.code(CODE, "staging") / "modules/m/files/tree"
        (tree / "link").symlink_to("deep")
        site.start()
        out = self.prepare_agent()
        site.script("conf/enc", f"echo '{{environment: staging, classes: {{m: {{out: {self.home}/out}}}}}}'")

        self.puppet("agent", "--test", "--waitforcert=1", status=2)
        for name, contents in {"facts": "blue 1+1 %41 é, large, web", "tree/a+b é.txt": "one", "mounted": "own key",
                               "deferred": "HUNTER2", "marker": "marked"}.items():
            self.assertEqual((out / name).read_text(), contents)
        self.assertEqual((out / "tree/deep/er/large").read_bytes(), CODE["modules/m/files/tree/deep/er/large"])
        self.assertEqual((sorted(os.listdir(out / "tree")), os.readlink(out / "tree/link")),
                         (["a+b é.txt", "deep", "link"], "deep"))
        self.assertEqual([path.read_text() for path in site.path("var/bucket").rglob("contents")], ["precious"])
        self.puppet("agent", "--test")

        # With a code id, contents come from the command and the agent asks for no metadata of the tree.
        site.stop()
        site.configure(serverport=site.port, code_id_command=site.script("id", "echo v1"),
                       code_content_command=site.script("content", f'cat "{site.path("code/environments")}/$1/$3"'))
        site.path("log/access.log").unlink()
        (tree / "a+b é.txt").write_text("two")
        site.start()
        self.puppet("agent", "--test", status=2)
        self.assertEqual((out / "tree/a+b é.txt").read_text(), "two")
        self.assertIn("/static_file_content/modules/m/files/tree/", site.path("log/access.log").read_text())
        self.assertNotIn("/file_metadatas/modules/", site.path("log/access.log").read_text())
        reports = json.loads(site.run("reports", NODE, "--json").stdout)
        self.assertEqual([report["status"] for report in reports], ["changed", "unchanged", "changed"])
