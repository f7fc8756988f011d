#include "engine/types/service/unit_states.h"

#include "catalog/attribute.h"
#include "engine/machine_epoch.h"
#include "engine/tools.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr Words kPlainEnablements = "enabled disabled masked static indirect";

std::string ask_about_units(std::vector<std::string> command, const std::vector<std::string>& units) {
  command.emplace_back("--");
  command.insert(command.end(), units.begin(), units.end());
  return ask_systemd(command).output;
}

/// For a verb that prints a bare line for each unit. If a line is missing, nobody knows whose it is.
Lookahead::Answers ask_line_by_line(const char* verb, const std::vector<std::string>& units, Words accepted) {
  Lookahead::Answers answers;
  const std::string output = ask_about_units({"systemctl", verb}, units);
  const std::vector<std::string_view> lines = output_lines(output);
  for (size_t i = 0; lines.size() == units.size() && i < lines.size(); ++i) {
    if (has_word(accepted, lines[i])) answers.emplace(units[i], lines[i]);
  }
  return answers;
}

}  // namespace

ProcessResult ask_systemd(const std::vector<std::string>& command) {
  ProcessOptions options = tool_options();
  options.errors = Stream::Discard;
  const Inquiry inquiry;
  return run_process(command, options);
}

std::string full_unit_name(std::string_view service) {
  constexpr Words kUnitTypes = "service socket target device mount automount swap timer path slice scope";
  const size_t dot = service.rfind('.');
  const bool has_type = dot != std::string_view::npos && has_word(kUnitTypes, service.substr(dot + 1));
  return fmt::format("{}{}", service, has_type ? "" : ".service");
}

std::optional<std::string> plain_unit_name(std::string_view service) {
  std::string unit = full_unit_name(service);
  const bool plain = Regex::get(R"(\A[-:.0-9A-Z_a-z]+(@[-:.0-9A-Z_a-z]+)?\.[a-z]+\z)").matches(unit);
  return plain ? std::optional(std::move(unit)) : std::nullopt;
}

Lookahead::Answers ask_unit_activity(const std::vector<std::string>& units) {
  return ask_line_by_line("is-active", units, "active inactive failed");
}

Lookahead::Answers ask_unit_enablement(const std::vector<std::string>& units) {
  // `is-enabled` takes twice as long as the list, stops at a missing unit, and answers for init scripts out of order.
  // But the list has no instances of templates.
  std::vector<std::string> instances;
  std::vector<std::string> files;
  for (const std::string& unit : units) (contains(unit, "@") ? instances : files).push_back(unit);
  Lookahead::Answers answers;
  if (instances.size() > 1) answers = ask_line_by_line("is-enabled", instances, kPlainEnablements);
  if (files.size() < 2) return answers;
  const std::string table =
      ask_about_units({"systemctl", "list-unit-files", "--full", "--no-legend", "--no-pager"}, files);
  Regex::get(R"(^(\S+) +(\S+))").each_match(table, [&](const Match& row) {
    const std::string_view state = row.group(2).value_or("");
    if (has_word(kPlainEnablements, state)) answers.emplace(row.group(1).value_or(""), state);
  });
  return answers;
}

}  // namespace bunraku::engine
