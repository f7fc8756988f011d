#include "environment/site_ruby.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include "environment/gem_homes.h"
#include "environment/own_runtime.h"
#include "environment/puppetserver_files.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/hocon.h"

namespace bunraku {
namespace {

/// The value is an array, or a string with colons.
void add_configured(std::vector<std::string>& directories, const Value& paths) {
  const std::string list = paths.is_array() ? join(strings_of(paths.as_array(), ruby_to_s), ":") : ruby_to_s(paths);
  for (const std::string& directory : comma_list(list, ":")) add_listable(directories, directory);
}

void add_configured_directories(SiteRuby& site, const Settings& settings) {
  for (const std::string& path : puppetserver_files(settings, "jruby-puppet")) {
    const Value section = read_hocon_file(path).as_hash().get("jruby-puppet");
    if (!section.is_hash()) continue;
    add_configured(site.directories, section.as_hash().get("ruby-load-path"));
    add_configured(site.gem_homes, section.as_hash().get("gem-home"));
    add_configured(site.gem_homes, section.as_hash().get("gem-path"));
  }
}

void add_puppetserver_directories(SiteRuby& site, const Settings& settings) {
  try {
    add_configured_directories(site, settings);
  } catch (const Error& error) {
    // Every `require` of an absent library comes here, and modules expect no other error from that.
    log::warning_once("puppetserver-gems", "the gems that puppetserver.conf names are not used: " + error.summary());
  }
  for (const char* home : {"/opt/puppetlabs/server/data/puppetserver/jruby-gems", "/var/lib/puppetserver/jruby-gems"}) {
    add_listable(site.gem_homes, home);
  }
}

/// RubyGems starts a specification with "# stub: NAME VERSION PLATFORM PATHS", and a second such line lists extensions.
std::optional<SiteRuby::Gem> read_installed_gem(const std::string& home, std::string_view file) {
  constexpr std::array<std::string_view, 11> kPuppetsOwn{
      "puppet",          "openvox",          "facter", "openfact", "hiera", "semantic_puppet", "puppet-resource_api",
      "puppetserver-ca", "openvoxserver-ca", "bolt",   "openbolt"};
  constexpr std::string_view kStub = "# stub: ";
  const std::string path = fmt::format("{}/specifications/{}", home, file);
  if (!file.ends_with(".gemspec") || access(path.c_str(), R_OK) != 0) return std::nullopt;
  const std::string text = read_file(path);
  std::vector<std::string_view> stubs = split(text, "\n");
  std::erase_if(stubs, [&](std::string_view line) { return !line.starts_with(kStub); });
  const std::vector<std::string_view> words = split(stubs.empty() ? "" : stubs[0].substr(kStub.size()), " ");
  if (words.size() < 3 || contains(kPuppetsOwn, words[0])) return std::nullopt;
  const std::string_view extension = stubs.size() > 1 ? "has a native extension that is built for another Ruby" : "";
  return SiteRuby::Gem{.name = std::string(words[0]),
                       .directory = fmt::format("{}/gems/{}", home, without_suffix(file, ".gemspec")),
                       .specification = path,
                       .obstacle = std::string(contains(words[2], "java") ? "is built for Java" : extension)};
}

}  // namespace

bool is_built_in_processor(std::string_view name) {
  constexpr std::array<std::string_view, 5> kBuiltIn{"http", "log", "none", "puppetdb", "store"};
  return contains(kBuiltIn, name);
}

std::optional<std::string> SiteRuby::find_report_processor(std::string_view name) const {
  if (is_built_in_processor(name) || !consists_of(name, [](char c) { return is_word(c) || c == '-'; })) return {};
  std::vector<std::string> libraries = directories;
  // The latest version of a gem is listed last.
  for (const auto& gem : std::views::reverse(gems)) libraries.push_back(join_path(gem.directory, "lib"));
  for (const std::string& library : libraries) {
    if (std::string path = fmt::format("{}/puppet/reports/{}.rb", library, name); is_file(path)) return path;
  }
  return {};
}

SiteRuby find_site_ruby(const Settings& settings) {
  SiteRuby site;
  // Not by the run mode, which `lookup`, `diff` and others share with the server.
  if (geteuid() != 0 || settings.string("name") == "server") add_puppetserver_directories(site, settings);
  add_versioned(site.directories, join_path(kPackagedRuby, "site_ruby"));
  add_listable(site.directories, join_path(kPackagedRuby, "vendor_ruby"));
  add_listable(site.directories, "/usr/lib/ruby/vendor_ruby");
  add_listable(site.directories, "/usr/share/ruby/vendor_ruby");
  for (const std::string& home : puppet_gem_homes()) add_listable(site.gem_homes, home);
  if (has_own_runtime()) {
    for (const std::string& home : system_gem_homes()) add_listable(site.gem_homes, home);
  }
  for (const std::string& home : site.gem_homes) {
    const std::string specifications = join_path(home, "specifications");
    if (!can_list(specifications)) continue;
    std::vector<std::string> files = list_directory(specifications);
    std::ranges::sort(files,
                      [](const auto& one, const auto& other) { return strverscmp(one.c_str(), other.c_str()) < 0; });
    for (const std::string& file : files) {
      if (auto gem = read_installed_gem(home, file)) site.gems.push_back(std::move(*gem));
    }
  }
  return site;
}

}  // namespace bunraku
