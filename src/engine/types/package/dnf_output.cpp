#include "engine/types/package/dnf_output.h"

#include "engine/tools.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

std::string captured(const Match& match, size_t group) { return std::string(match.group(group).value_or("")); }

/// Visits each "name.architecture version repository" of a table, whose long rows may be folded.
void each_dnf_row(std::string_view table, FunctionRef<void(const PackageBuild&, bool is_indented)> visit) {
  Regex::get(R"(^( *)(\S+)\.(\w+)\s+(?:0:)?(\S+-\S+)\s+\S+)").each_match(table, [&](const Match& row) {
    const PackageBuild build{.name = captured(row, 2), .version = captured(row, 4), .architecture = captured(row, 3)};
    if (build.architecture != "src") visit(build, !captured(row, 1).empty());
  });
}

}  // namespace

std::vector<PackageBuild> parse_dnf_list(std::string_view output) {
  std::vector<PackageBuild> builds;
  each_dnf_row(output, [&](const PackageBuild& build, bool /*is_indented*/) { builds.push_back(build); });
  return builds;
}

void parse_dnf_updates(std::string_view output, RpmUpdates& updates) {
  const auto heading = Regex::get("^Obsoleting [Pp]ackages").search(output);
  const std::string_view upgrades = heading ? heading->before() : output;
  for (const PackageBuild& build : parse_dnf_list(upgrades)) updates.newer[build.name].push_back(build);
  // Each package is followed by those that it replaces.
  std::optional<PackageBuild> successor;
  each_dnf_row(output.substr(upgrades.size()), [&](const PackageBuild& build, bool is_indented) {
    if (!is_indented) {
      successor = build;
    } else if (successor && successor->name != build.name) {
      updates.obsoleting[build.name].push_back(*successor);
    }
  });
}

std::vector<DnfGroup> parse_dnf4_groups(std::string_view output) {
  std::vector<DnfGroup> groups;
  std::string_view heading;
  for (const std::string_view line : output_lines(output)) {
    if (const auto row = Regex::get(R"(\A +(.*) \((\S+)\)(?: \[\S+\])?\z)").search(line)) {
      groups.push_back({.id = captured(*row, 2),
                        .name = captured(*row, 1),
                        .installed = heading.starts_with("Installed"),
                        .is_environment = contains(heading, "Environment")});
    } else if (line.ends_with("Groups:")) {
      heading = line;
    }
  }
  return groups;
}

std::vector<DnfGroup> parse_dnf5_groups(std::string_view output, bool are_environments) {
  std::vector<DnfGroup> groups;
  Regex::get(R"(^(\S+) +(.*?) +(yes|no)$)").each_match(output, [&](const Match& row) {
    groups.push_back({.id = captured(row, 1),
                      .name = captured(row, 2),
                      .installed = captured(row, 3) == "yes",
                      .is_environment = are_environments});
  });
  return groups;
}

std::vector<std::string> parse_dnf_members(std::string_view output) {
  std::vector<std::string> members;
  Regex::get(R"(^ ?(?:Mandatory|Default|Required) (?:packages|groups) *(:.*(?:\n   .*)*))", Regex::kIgnoreCase)
      .each_match(output, [&](const Match& section) {
        for (const std::string_view line : output_lines(section.group(1).value_or(""))) {
          if (const std::string_view member = trim(without_prefix(trim(line), ":")); !member.empty())
            members.emplace_back(member);
        }
      });
  return members;
}

}  // namespace bunraku::engine
