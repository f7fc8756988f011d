#include "environment/gem_homes.h"

#include <unistd.h>

#include "support/files.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {

bool can_list(const std::string& directory) { return access(join_path(directory, ".").c_str(), R_OK | X_OK) == 0; }

void add_listable(std::vector<std::string>& directories, const std::string& directory) {
  if (directory.starts_with('/') && !contains(directories, directory) && can_list(directory)) {
    directories.push_back(directory);
  }
}

void add_versioned(std::vector<std::string>& directories, const std::string& parent) {
  if (!can_list(parent)) return;
  for (const std::string& name : list_directory(parent)) {
    if (is_digit(name.front())) add_listable(directories, join_path(parent, name));
  }
}

std::vector<std::string> puppet_gem_homes() {
  std::vector<std::string> homes;
  add_listable(homes, join_path(kPackagedRuby, "vendor_gems"));
  add_versioned(homes, join_path(kPackagedRuby, "gems"));
  return homes;
}

std::vector<std::string> system_gem_homes() {
  std::vector<std::string> homes;
  for (const char* home : {"/usr/share/rubygems-integration/all", "/usr/share/gems", "/usr/local/share/gems"}) {
    add_listable(homes, home);
  }
  for (const char* parent : {"/var/lib/gems", "/usr/lib64/ruby/gems"}) add_versioned(homes, parent);
  return homes;
}

std::vector<std::string> project_gem_homes(const std::string& directory) {
  std::vector<std::string> homes;
  for (const char* bundle : {"vendor/bundle", "vendor", ".vendor", ".bundle", ".bundle/gems"}) {
    add_versioned(homes, absolute_path(join_path(bundle, "ruby"), directory));
  }
  return homes;
}

std::vector<std::string> all_gem_homes() {
  std::vector<std::string> homes;
  for (const char* variable : {"GEM_HOME", "GEM_PATH"}) {
    for (const std::string& home : comma_list(environment_variable(variable).value_or(""), ":")) {
      add_listable(homes, absolute_path(home));
    }
  }
  if (const std::optional<std::string> user = environment_variable("HOME")) {
    for (const char* parent : {".gem/ruby", ".local/share/gem/ruby"}) add_versioned(homes, join_path(*user, parent));
  }
  for (const std::string& home : system_gem_homes()) add_listable(homes, home);
  for (const std::string& home : puppet_gem_homes()) add_listable(homes, home);
  return homes;
}

}  // namespace bunraku
