#include "store/report_censor.h"

#include <algorithm>

#include "hiera/decrypted_text.h"
#include "store/documents.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku {
namespace {

/// The fields of a log line, a resource's status and an event that manifests or machines fill with text.
constexpr std::string_view kFreeTextFields[] = {"message",        "source",        "tags",
                                                "title",          "resource",      "containment_path",
                                                "previous_value", "desired_value", "historical_value"};

/// Passes all of a report's free text through one function.
class ReportRewriter {
 public:
  explicit ReportRewriter(FunctionRef<std::string(std::string_view)> rewrite) : rewrite_(rewrite) {}

  Value report(const Value& report) const {
    if (!report.is_hash()) return report;
    Hash fields = report.as_hash();
    for (const std::string_view name : {"logs", "resource_statuses"}) {
      if (const Value* records = fields.find(name)) fields.set(name, each(*records, &ReportRewriter::record));
    }
    return Value::hash(std::move(fields));
  }

 private:
  Value record(const Value& record) const {
    if (!record.is_hash()) return text(record);
    Hash fields;
    for (const auto& [name, value] : record.as_hash()) {
      const bool is_free = std::ranges::any_of(kFreeTextFields, [&](std::string_view field) { return name == field; });
      fields.set(name, name == "events" ? each(value, &ReportRewriter::record) : is_free ? text(value) : value);
    }
    return Value::hash(std::move(fields));
  }

  Value text(const Value& value) const {
    if (value.is_array() || value.is_hash()) return each(value, &ReportRewriter::text);
    if (value.is_undef() || value.is_boolean()) return value;
    const std::string before = ruby_to_s(value);
    const std::string after = rewrite_(before);
    return after == before ? value : Value::string(after);
  }

  /// Keys are free text too, and those that come out the same are numbered.
  Value each(const Value& members, Value (ReportRewriter::*change)(const Value&) const) const {
    check_stack();
    if (members.is_array()) return array_from(members.as_array(), std::bind_front(change, this));
    if (!members.is_hash()) return members;
    Hash entries;
    for (const auto& [key, item] : members.as_hash()) {
      Value name = text(key);
      if (entries.contains(name)) name = Value::string(fmt::format("{} ({})", ruby_to_s(name), entries.size() + 1));
      entries.set(name, (this->*change)(item));
    }
    return Value::hash(std::move(entries));
  }

  FunctionRef<std::string(std::string_view)> rewrite_;
};

/// A property whose value is a secret had another secret before, which no catalog of ours need have held.
void add_replaced_values(const Value& report, hiera::DecryptedText& secrets) {
  Array found;
  for (const Value& status : report_members(report, "resource_statuses")) {
    for (const Value& event : report_members(status, "events")) {
      if (!event.is_hash()) continue;
      const std::string desired = ruby_to_s(event.get("desired_value"));
      const bool is_piece = secrets.is_piece(desired);
      if (!is_piece && !secrets.found_in(desired)) continue;
      if (is_piece) found.push_back(Value::string(desired));
      for (const std::string_view field : {"previous_value", "historical_value"}) flatten_into(found, event.get(field));
    }
  }
  for (const Value& value : found) {
    if (value != "absent" && value != "notrun") secrets.add(ruby_to_s(value));
  }
}

}  // namespace

Value censor_report(const Value& report, const std::vector<hiera::Decrypted>& values) {
  if (values.empty()) return report;
  hiera::DecryptedText secrets(values);
  add_replaced_values(report, secrets);
  StringMap<std::string> known;
  const auto rewrite = [&](std::string_view text) {
    const auto [entry, is_new] = known.try_emplace(std::string(text));
    // Agents start a file's diff on a new line, whichever program makes it.
    if (is_new) {
      entry->second = secrets.redact(text);
      if (text.starts_with('\n') && contains(entry->second, Redactor::kRedacted)) entry->second = "[diff redacted]";
    }
    return entry->second;
  };
  return ReportRewriter(rewrite).report(report);
}

Value withhold_report_text(const Value& report) {
  const auto rewrite = [](std::string_view) { return std::string(Redactor::kRedacted); };
  return ReportRewriter(rewrite).report(report);
}

}  // namespace bunraku
