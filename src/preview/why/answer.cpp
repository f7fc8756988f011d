#include "preview/why/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "preview/wording.h"
#include "support/table.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

/// In the order of Source::Standing.
constexpr std::string_view kStandingNames[] = {"won", "merged", "lost"};
constexpr size_t kLongestBriefValue = 70;

std::string answer_place(const Answer::Place& place) {
  return place.file.empty() ? "-" : place_text(place.file, place.line);
}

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
    rows.push_back({std::string(kStandingNames[static_cast<size_t>(source.standing)]), answer_place(source.place),
                    says_more ? fmt::format("{}: {}", source.origin, brief_value(*source.value)) : source.origin});
  }
  add_table(out, indent, rows);
  if (!setting.merge.empty()) add_line(out, fmt::format("{}merge: {}", indent, setting.merge));
}

void add_steps(std::string& out, std::string_view title, const std::vector<Answer::Step>& steps) {
  if (steps.empty()) return;
  out += fmt::format("\n{}\n", title);
  TableRows rows;
  rows.reserve(steps.size());
  for (const Answer::Step& step : steps) rows.push_back({step.what, step.how, answer_place(step.place)});
  add_table(out, "  ", rows);
}

Value with_place(Hash data, const Answer::Place& place) {
  set_place(data, place.file, place.line);
  return Value::hash(std::move(data));
}

Hash& add_setting_data(Hash& data, const Answer::Setting& setting) {
  Array sources;
  for (const Answer::Source& source : setting.sources) {
    Hash entry;
    entry.set("standing", Value::string(kStandingNames[static_cast<size_t>(source.standing)]))
        .set("origin", json_text(source.origin));
    if (source.value) entry.set("value", *source.value);
    sources.push_back(with_place(std::move(entry), source.place));
  }
  data.set("value", setting.value).set("sources", Value::array(std::move(sources)));
  return setting.merge.empty() ? data : data.set("merge", json_text(setting.merge));
}

Value steps_as_data(const std::vector<Answer::Step>& steps) {
  Array entries;
  for (const Answer::Step& step : steps)
    entries.push_back(with_place(Hash().set("what", json_text(step.what)).set("how", json_text(step.how)), step.place));
  return Value::array(std::move(entries));
}

}  // namespace

std::string Answer::to_text() const {
  std::string out;
  add_line(out, fmt::format("{} on {}", subject, node));
  if (setting) {
    const bool is_long =
        (setting->value.is_array() || setting->value.is_hash()) && to_json(setting->value).size() > kLongestBriefValue;
    const std::string value = "value: " + (is_long                     ? to_pretty_json(setting->value)
                                           : setting->value.is_undef() ? "undef"
                                                                       : to_json(setting->value));
    for (const std::string_view line : split(value, "\n")) add_line(out, fmt::format("  {}", line));
    add_sources(out, "  ", *setting);
    for (const Place& place : lookups) add_line(out, "  looked up at " + answer_place(place));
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
  Array places;
  for (const Place& place : lookups) places.push_back(with_place({}, place));
  if (setting) add_setting_data(data, *setting).set("lookups", Value::array(std::move(places)));
  Array settings;
  for (const Setting& attribute : attributes)
    settings.push_back(Value::hash(add_setting_data(Hash().set("name", json_text(attribute.name)), attribute)));
  data.set("chain", steps_as_data(chain))
      .set("also", steps_as_data(others))
      .set("attributes", Value::array(std::move(settings)));
  data.set("remarks", Value::strings(remarks));
  if (!failure.empty()) data.set("failure", json_text(failure));
  return Value::hash(std::move(data));
}

}  // namespace bunraku::preview
