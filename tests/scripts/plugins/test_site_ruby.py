"""Report processors and gems that a site has installed beside Puppet are found, and Puppet's own code is not."""
# needs: throwaway

import shutil
from pathlib import Path

from rig import output_of, wait_for, write
from scripts.server.fixtures import ServerTest

PACKAGED = Path("/opt/puppetlabs/puppet/lib/ruby")
SERVER_GEMS = Path("/opt/puppetlabs/server/data/puppetserver/jruby-gems")


def install_gem(home, name, files, platform="ruby", extension=None, needs=None):
    full_name = f"{name}-1.0" + ("" if platform == "ruby" else f"-{platform}")
    lines = ["# -*- encoding: utf-8 -*-", f"# stub: {name} 1.0 {platform} lib",
             f"# stub: {extension}" if extension else "",
             f"Gem::Specification.new('{name}', '1.0') do |s|", f"s.platform = '{platform}'",
             f"s.add_dependency('{needs}')" if needs else "", "end"]
    write(home / f"specifications/{full_name}.gemspec", "\n".join(lines))
    for path, text in files.items():
        write(home / f"gems/{full_name}/lib/{path}", text)


def requiring(*features):
    ruby = f"%w[{' '.join(features)}].map {{ |f| begin; require f; f; rescue LoadError; $!.message; end }}.join(%[|])"
    return f"notify {{ inline_template('<%= {ruby} %>'): }}"


class SiteRuby(ServerTest):
    def setUp(self):
        self.addCleanup(shutil.rmtree, "/opt/puppetlabs", ignore_errors=True)

    def test_gems(self):
        site = self.new_site(reports="from_gem")
        configured = site.path("gems")
        site.write("conf/puppetserver/conf.d/puppetserver.conf", f'jruby-puppet {{ gem-path: ["{configured}"] }}')
        install_gem(PACKAGED / "gems/3.2.0", "agents", {"agents.rb": "require 'shared'"}, needs="shared")
        install_gem(PACKAGED / "vendor_gems", "shared", {"shared.rb": ""})
        install_gem(PACKAGED / "gems/3.2.0", "compiled", {"compiled.rb": ""}, extension="ext/extconf.rb")
        install_gem(PACKAGED / "gems/3.2.0", "openvox", {"puppet/indirector.rb": ""})
        install_gem(SERVER_GEMS, "servers", {"servers.rb": "", "puppet/util/helper.rb": ""})
        install_gem(SERVER_GEMS, "jarred", {"jarred.rb": ""}, platform="java")
        install_gem(SERVER_GEMS, "dependent", {"dependent.rb": ""}, needs="jarred")
        install_gem(configured, "listed", {"listed.rb": "", "puppet/reports/from_gem.rb": """
            Puppet::Reports.register_report(:from_gem) { def process = Puppet.warning("a gem saw #{host}") }"""})
        loading = ["agents", "servers", "listed", "puppet/util/helper"]
        site.code({"manifests/site.pp": requiring(*loading, "compiled", "jarred", "dependent", "puppet/indirector")})
        node = site.start().enrol("a.example.com")
        *loaded, compiled, jarred, dependent, own = node.catalog().notices[0].split("|")
        self.assertEqual(loaded, loading)
        self.assertRegex(compiled, "the gem compiled-1.0 in .* native extension")
        self.assertRegex(jarred, "the gem jarred-1.0-java in .* built for Java")
        self.assertRegex(dependent, "the gem jarred-1.0-java in .* built for Java")
        self.assertIn("not a part of", own)
        self.expect(node.report(), 200)
        wait_for(lambda: "a gem saw a.example.com" in site.log, "the processor runs")

        # The server's account can write to its own gems, so root must not run them.
        self.assertIn("Notice: agents|cannot load such file -- servers",
                      output_of(site.command("apply", "-e", requiring("agents", "servers"))))
        site.code({"lib/puppet/functions/backend.rb":
                   "Puppet::Functions.create_function(:backend) { def backend(*) = { 'key' => require('servers') } }",
                   "hiera.yaml": "version: 5\nhierarchy: [{name: all, data_hash: backend}]"})
        self.assertIn("cannot load such file -- servers", output_of(site.command("lookup", "key"), status=1))

    def test_a_malformed_configuration_fails_no_compile(self):
        site = self.new_site()
        site.code({"manifests/site.pp": requiring("absent")})
        node = site.start().enrol("a.example.com")
        site.write("conf/puppetserver/conf.d/puppetserver.conf", "jruby-puppet {")
        self.assertEqual(node.catalog().notices, ["cannot load such file -- absent"])
        self.assertIn("the gems that puppetserver.conf names are not used", site.log)

    def test_a_processor_in_puppets_own_directory(self):
        for library in (PACKAGED / "vendor_ruby", Path("/usr/lib/ruby/vendor_ruby")):
            with self.subTest(library):
                name = library.parts[1]
                write(library / "puppet/util/json.rb", "raise 'the code of Puppet was loaded'")
                write(library / f"puppet/reports/{name}/greeting.rb", f"GREETING = 'hello from {name}'")
                write(library / f"puppet/reports/{name}.rb", f"""
                    require_relative '../util/json'
                    require_relative '{name}/greeting'
                    Puppet::Reports.register_report(:{name}) {{ def process = Puppet.warning(GREETING) }}""")
                said = output_of(self.new_site(reports=name).command("apply", "-e", ""))
                self.assertIn(f"hello from {name}", said)
