// An explanation laid out for people.

#include "classify/explanation.h"
#include "classify/python_output.h"
#include "classify/python_text.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

std::string location_in_words(const Hash& row) {
  if (!row.contains("file")) return "";
  return fmt::format(" ({}:{})", row.get("file").as_string(), row.get("line").as_integer());
}

void write_steps(std::string& out, const Hash& row) {
  const Value steps = row.get("steps");
  for (const Value& entry : steps.as_array()) {
    const Hash& step = entry.as_hash();
    const std::string effect = python_str(step.get("effect"));
    const bool lost = effect == "overridden" || effect == "ignored";
    out += fmt::format("    {} by {}{}", lost ? "set" : effect, step.get("by").as_string(), location_in_words(step));
    if (const Value* value = step.find("value")) out += ": " + to_python_json(*value, false);
    out += lost ? fmt::format(", {}\n", effect) : "\n";
  }
}

void each_row(std::string& out, const Hash& data, std::string_view section, FunctionRef<void(const Hash&)> write) {
  const Value* rows = data.find(section);
  if (rows == nullptr || rows->as_array().empty()) return;
  out += fmt::format("\n{}\n", capitalize_segments(section));
  for (const Value& row : rows->as_array()) write(row.as_hash());
}

}  // namespace

std::string explanation_text(const Value& explanation) {
  const Hash& data = explanation.as_hash();
  std::string out = fmt::format("{} ({})\n", data.get("node").as_string(), data.get("file").as_string());
  each_row(out, data, "classes", [&](const Hash& row) {
    const Value state = row.get("state");
    out += fmt::format("{}{}{}{}\n", std::string(2 * row.get("depth").as_integer(), ' '), row.get("name").as_string(),
                       location_in_words(row),
                       state == "merged"    ? ""
                       : state == "missing" ? ", not found"
                                            : ", already merged");
  });
  each_row(out, data, "applications", [&](const Hash& row) {
    out += fmt::format("  {}{}\n", row.get("name").as_string(), row.get("present").truthy() ? "" : " (removed)");
    write_steps(out, row);
  });
  each_row(out, data, "parameters", [&](const Hash& row) {
    out += fmt::format("  {} = {}\n", row.get("key").as_string(), to_python_json(row.get("value"), false));
    write_steps(out, row);
  });
  return out;
}

}  // namespace bunraku::inventory
