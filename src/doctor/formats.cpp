// A diagnosis as text and as data.

#include <algorithm>
#include <iterator>

#include "doctor/doctor.h"
#include "support/terminal.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::doctor {
namespace {

struct EffectWords {
  std::string_view name;
  std::string_view heading;
  Color color;
};

/// In the order of Effect.
constexpr EffectWords kEffectWords[] = {
    {"changes", "Would change machines, with no error", Color::BoldRed},
    {"fails", "Would fail", Color::BoldYellow},
    {"lacks", "Would be missing", Color::Bold},
};

const EffectWords& words_for(const Finding& finding) { return kEffectWords[static_cast<size_t>(finding.effect)]; }

std::vector<std::string> roles_of(const Diagnosis& diagnosis) {
  std::vector<std::string> roles;
  if (diagnosis.server) roles.emplace_back("server");
  if (diagnosis.agent) roles.emplace_back("agent");
  return roles;
}

std::string heading_of(const Diagnosis& diagnosis) {
  std::vector<std::string> parts{"the settings"};
  for (const std::string& role : roles_of(diagnosis)) parts.push_back("the " + role);
  if (!diagnosis.environments.empty()) parts.push_back(counted(diagnosis.environments.size(), "environment"));
  return fmt::format("{} is installed, and bunraku would take profile {}.\nExamined: {}.\n",
                     diagnosis.installed.empty() ? "Neither Puppet nor OpenVox" : diagnosis.installed,
                     diagnosis.profile, join(parts, ", "));
}

std::string text_of(const Finding& finding) {
  std::string text =
      fmt::format("  {}: {} [{}]\n", printable(finding.location.describe()), printable(finding.message), finding.kind);
  if (!finding.environments.empty()) text += fmt::format("    in {}\n", some_names(finding.environments));
  return text + fmt::format("    {}\n", printable(finding.advice));
}

Value data_of(const Finding& finding) {
  Hash data{{"effect", Value::string(words_for(finding).name)},
            {"kind", Value::string(finding.kind)},
            {"message", preview::json_text(finding.message)}};
  finding.location.add_to(data).set("environments", Value::strings(finding.environments));
  return Value::hash(data.set("advice", preview::json_text(finding.advice)));
}

}  // namespace

std::string Diagnosis::to_text() const {
  std::string text = heading_of(*this);
  const EffectWords* section = nullptr;
  for (const Finding& finding : findings) {
    if (section != &words_for(finding)) {
      section = &words_for(finding);
      text += fmt::format("\n{}\n", paint(section->heading, section->color));
    }
    text += text_of(finding);
  }
  return text + (findings.empty() ? "Nothing would differ.\n" : "\n" + counted(findings.size(), "difference") + ".\n");
}

Value Diagnosis::to_data() const {
  Hash data = preview::json_document();
  data.set("installed", installed.empty() ? Value() : Value::string(installed)).set("profile", Value::integer(profile));
  data.set("roles", Value::strings(roles_of(*this))).set("environments", Value::strings(environments));
  return Value::hash(data.set("findings", array_from(findings, data_of)));
}

}  // namespace bunraku::doctor
