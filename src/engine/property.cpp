#include "engine/property.h"

#include "engine/resource.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

/// Hashes take a line for each entry, as in Puppet.
std::string indented_text(const Value& value, const std::string& indent) {
  check_stack();
  if (value.is_string()) return quote_string(value.as_string());
  if (value.is_float()) return fmt::format("{:f}", value.as_number());
  const auto item_text = [&](const Value& item) { return indented_text(item, indent); };
  if (value.is_array()) return "[" + join(strings_of(value.as_array(), item_text), ", ") + "]";
  if (!value.is_hash()) return format_value(value, Value::string("%p"));
  const std::string inner = indent + "  ";
  const auto entry_line = [&](const Hash::Entry& entry) {
    return fmt::format("{}{} => {}", inner, indented_text(entry.key, inner), indented_text(entry.value, inner));
  };
  return fmt::format("{{\n{}\n{}}}", join(strings_of(value.as_hash(), entry_line), ",\n"), indent);
}

}  // namespace

Property::Property(Resource& resource, Symbol name, Value current, Value desired)
    : resource_(resource),
      name_(name),
      current_(std::move(current)),
      desired_(std::move(desired)),
      sensitive_(resource.is_sensitive(name)) {}

bool Property::in_sync() {
  const Value is = current();
  const Value should = desired();
  return is == should || (is.is_string() && is == ruby_to_s(should));
}

std::string Property::text_of(const Value& value) { return event_text(value); }

std::string Property::change_text() {
  const bool was_absent = current() == "absent";
  const bool is_ensure = name_ == "ensure";
  if (is_ensure && (was_absent || current().is_undef())) return "created";
  if (was_absent) return fmt::format("defined '{}' as {}", name_.view(), desired_text());
  if (desired() == "absent") {
    return is_ensure ? "removed" : fmt::format("undefined '{}' from {}", name_.view(), current_text());
  }
  return fmt::format("{} changed {} to {}", name_.view(), current_text(), desired_text());
}

std::string Property::event_name() {
  if (name_ != "ensure") return name_.str() + "_changed";
  const Value wanted = desired();
  const std::string type = resource_.type().schema().name.str();
  if (wanted == "present") return type + "_created";
  return type + (wanted == "absent" ? "_removed" : "_changed");
}

std::string event_text(const Value& value) { return indented_text(value, ""); }

Value absent() {
  static const Value text = Value::string("absent");
  return text;
}

}  // namespace bunraku::engine
