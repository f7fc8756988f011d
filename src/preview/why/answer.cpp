#include "preview/why/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "preview/encrypted_values.h"
#include "preview/secrecy.h"
#include "support/table.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

/// In the order of Source::Standing.
constexpr std::string_view kStandingNames[] = {"won", "merged", "lost"};
constexpr size_t kLongestBriefValue = 70;

std::string location_cell(const FileLine& location) { return location.file.empty() ? "-" : location.describe(); }

std::string brief_value(const Value& value) {
  const std::string text = value.is_undef() ? "undef" : to_json(value);
  return utf8::count(text) <= kLongestBriefValue ? text
                                                 : text.substr(0, utf8::offset_of(text, kLongestBriefValue)) + "...";
}

void add_line(std::string& out, std::string_view text) { out.append(printable(text)).push_back('\n'); }

void add_table(std::string& out, std::string_view indent, const TableRows& rows) {
  for (const std::string& line : table_lines(rows)) add_line(out, std::string(indent).append(trim(line)));
}

void add_sources(std::string& out, std::string_view indent, const Answer::Setting& setting) {
  TableRows rows;
  for (const Answer::Source& source : setting.sources) {
    const bool says_more =
        source.value && (source.standing != Answer::Source::Standing::Won || *source.value != setting.value);
    rows.push_back({std::string(kStandingNames[static_cast<size_t>(source.standing)]), location_cell(source.location),
                    says_more ? fmt::format("{}: {}", source.origin, brief_value(*source.value)) : source.origin});
  }
  add_table(out, indent, rows);
  if (!setting.merge.empty()) add_line(out, fmt::format("{}merge: {}", indent, setting.merge));
}

void add_steps(std::string& out, std::string_view title, const std::vector<Answer::Step>& steps) {
  if (steps.empty()) return;
  out += fmt::format("\n{}\n", title);
  TableRows rows;
  for (const Answer::Step& step : steps) rows.push_back({step.what, step.how, location_cell(step.location)});
  add_table(out, "  ", rows);
}

Hash& add_setting_data(Hash& data, const Answer::Setting& setting) {
  Array sources;
  for (const Answer::Source& source : setting.sources) {
    Hash entry{{"standing", Value::string(kStandingNames[static_cast<size_t>(source.standing)])},
               {"origin", json_text(source.origin)}};
    if (source.value) entry.set("value", *source.value);
    sources.push_back(Value::hash(source.location.add_to(entry)));
  }
  data.set("value", setting.value).set("sources", Value::array(std::move(sources)));
  return setting.merge.empty() ? data : data.set("merge", json_text(setting.merge));
}

Value step_as_data(const Answer::Step& step) {
  return Value::hash(step.location.add_to(Hash().set("what", json_text(step.what)).set("how", json_text(step.how))));
}

void conceal_setting(Answer::Setting& setting, const Answer::Setting* control, const Secrecy& secrecy) {
  const auto holds_secret = [&](const Value& value) {
    const std::string json = to_json(value);
    return secrecy.conceal(std::string_view(json)) != json;
  };
  const auto have_same_value = [&](const Answer::Source& a, const Answer::Source& b) {
    return a.value == b.value && !(a.value && holds_secret(*a.value));
  };
  const bool derived = control == nullptr || control->value != setting.value || holds_secret(setting.value);
  if (derived) setting.value = Value::string(Answer::kSensitive);
  if (derived || !std::ranges::equal(setting.sources, control->sources, have_same_value)) setting.hide_source_values();
}

}  // namespace

void Answer::Setting::hide_source_values() {
  for (Source& source : sources) source.value.reset();
}

void Answer::conceal_derived(const Answer& control, const Array& secrets) {
  const Secrecy secrecy(secrets);
  std::vector<std::string> innocent = control.remarks;
  innocent.insert(innocent.end(), {control.subject, control.failure});
  for (const auto* steps : {&control.chain, &control.others}) {
    for (const Step& step : *steps) innocent.push_back(step.what);
  }
  const auto conceal = [&, words = join(innocent, " ")](std::string& text) {
    text = without_derived_words(secrecy.conceal(std::string_view(text)), words);
  };
  for (auto* steps : {&chain, &others}) {
    for (Step& step : *steps) conceal(step.what);
  }
  for (std::string& remark : remarks) conceal(remark);
  conceal(subject);
  conceal(failure);
  if (setting) conceal_setting(*setting, control.setting ? &*control.setting : nullptr, secrecy);
  for (Setting& attribute : attributes) {
    const auto twin = std::ranges::find(control.attributes, attribute.name, &Setting::name);
    conceal_setting(attribute, twin != control.attributes.end() ? &*twin : nullptr, secrecy);
  }
}

std::string Answer::to_text() const {
  std::string out;
  add_line(out, fmt::format("{} on {}", subject, node));
  if (setting) {
    const bool is_long = setting->value.is_container() && to_json(setting->value).size() > kLongestBriefValue;
    const std::string value = "value: " + (is_long                     ? to_pretty_json(setting->value)
                                           : setting->value.is_undef() ? "undef"
                                                                       : to_json(setting->value));
    for (const std::string_view line : split(value, "\n")) add_line(out, fmt::format("  {}", line));
    add_sources(out, "  ", *setting);
    for (const FileLine& location : lookups) add_line(out, "  looked up at " + location_cell(location));
  }
  for (const std::string& remark : remarks) add_line(out, "  " + remark);
  add_steps(out, setting ? "Its class is declared through" : "Declared through", chain);
  add_steps(out, "Also", others);
  if (!attributes.empty()) out += "\nAttributes\n";
  for (const Setting& attribute : attributes) {
    add_line(out, fmt::format("  {} => {}", attribute.name, brief_value(attribute.value)));
    add_sources(out, "      ", attribute);
  }
  return out;
}

Value Answer::to_data() const {
  Hash data = json_document();
  data.set("node", json_text(node)).set("subject", json_text(subject));
  const auto lookup_as_data = [](const FileLine& location) {
    Hash entry;
    return Value::hash(location.add_to(entry));
  };
  const auto attribute_as_data = [](const Setting& attribute) {
    return Value::hash(add_setting_data(Hash().set("name", json_text(attribute.name)), attribute));
  };
  if (setting) add_setting_data(data, *setting).set("lookups", array_from(lookups, lookup_as_data));
  data.set("chain", array_from(chain, step_as_data)).set("also", array_from(others, step_as_data));
  data.set("attributes", array_from(attributes, attribute_as_data));
  data.set("remarks", Value::strings(remarks));
  if (!failure.empty()) data.set("failure", json_text(failure));
  return Value::hash(std::move(data));
}

}  // namespace bunraku::preview
