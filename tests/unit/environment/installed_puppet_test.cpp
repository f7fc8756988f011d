#include "environment/installed_puppet.h"

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "scratch_directory.h"

namespace bunraku {
namespace {

void put_version_file(const ScratchDirectory& root, const std::string& library, std::string_view version,
                      std::string_view more = "") {
  root.put(
      library + "/puppet/version.rb",
      fmt::format("# PUPPETVERSION = '1.0.0'\r\nmodule Puppet\r\n  PUPPETVERSION = \"{}\"\r\n{}end", version, more));
}

}  // namespace

TEST_CASE("the all-in-one package comes before a distribution's") {
  const ScratchDirectory root;
  CHECK(!find_installed_puppet(root.path()));
  put_version_file(root, "usr/share/ruby/vendor_ruby", "8.6.0");
  CHECK(find_installed_puppet(root.path()).value().release() == PuppetRelease{"puppet", "8.6.0", "", ""});

  put_version_file(root, "opt/puppetlabs/puppet/lib/ruby/vendor_ruby", "8.24.2", "  IMPLEMENTATION = 'openvox'\n");
  root.put("opt/puppetlabs/puppet/VERSION", "8.24.2.1\n");
  root.put("opt/puppetlabs/puppet/lib/ruby/gems/3.2.0/gems/openfact-5.2.0/lib/facter/version.rb", "VERSION = '5.2.0'");
  const InstalledPuppet found = find_installed_puppet(root.path()).value();
  CHECK(found.vendor_modules == root.path("opt/puppetlabs/puppet/vendor_modules"));
  CHECK(found.release() == PuppetRelease{"openvox", "8.24.2", "5.2.0", "8.24.2.1"});
}

TEST_CASE("of several gems the highest version counts") {
  const ScratchDirectory root;
  root.put("usr/local/bin/puppet");
  put_version_file(root, "var/lib/gems/3.1.0/gems/puppet-8.9.0/lib", "8.9.0");
  put_version_file(root, "var/lib/gems/3.1.0/gems/puppet-8.10.0-universal-linux/lib", "8.10.0");
  root.put("var/lib/gems/3.1.0/gems/puppet-lint-9.0.0/lib/puppet-lint.rb");
  root.put("var/lib/gems/3.1.0/gems/facter-4.9.0/lib/facter/version.rb", "VERSION = '4.9.0' unless defined?(VERSION)");
  const InstalledPuppet found = find_installed_puppet(root.path()).value();
  CHECK(found.vendor_modules.empty());
  CHECK(found.release() == PuppetRelease{"puppet", "8.10.0", "4.9.0", ""});
}

TEST_CASE("a version file that gives no version is no installation") {
  for (const char* version : {"", "eight", "8.1 \\r\\nX-Header: 1"}) {
    const ScratchDirectory root;
    put_version_file(root, "usr/lib/ruby/vendor_ruby", version);
    CHECK(!find_installed_puppet(root.path()));
  }
}

}  // namespace bunraku
