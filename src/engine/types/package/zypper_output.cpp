#include "engine/types/package/zypper_output.h"

#include "support/regex.h"

namespace bunraku::engine {
namespace {

/// The rows of a table that `row` matches. It captures the name, the version and the architecture.
std::vector<PackageBuild> parse_zypper_table(std::string_view table, const char* row) {
  std::vector<PackageBuild> builds;
  Regex::get(row).each_match(table, [&](const Match& match) {
    const auto column = [&](size_t group) { return std::string(match.group(group).value_or("")); };
    builds.push_back({.name = column(1), .version = column(2), .architecture = column(3)});
  });
  return builds;
}

}  // namespace

std::vector<PackageBuild> parse_zypper_updates(std::string_view table) {
  // Status | Repository | Name | Current Version | Available Version | Arch
  return parse_zypper_table(table, R"(^v +\|.*\| (\S+) +\| \S+ +\| (\S+) +\| (\S+) *$)");
}

std::vector<PackageBuild> parse_zypper_search(std::string_view table) {
  // Status | Name | Type | Version | Arch | Repository
  return parse_zypper_table(table, R"(^[^|\n]*\| (\S+) +\| package +\| (\S+) +\| (\S+))");
}

}  // namespace bunraku::engine
