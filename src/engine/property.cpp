#include "engine/property.h"

#include "engine/resource.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/type.h"

namespace bunraku::engine {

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

std::string event_text(const Value& value) {
  if (value.is_string()) return quote_string(value.as_string());
  Hash formats;
  for (const Sort sort : {Sort::Collection, Sort::Object}) formats.set(types::plain(sort), Value::string("%#p"));
  for (const Sort sort : {Sort::Binary, Sort::Runtime}) formats.set(types::plain(sort), Value::string("%p"));
  return format_value(value, Value::hash(std::move(formats)));
}

Value absent() {
  static const Value text = Value::string("absent");
  return text;
}

}  // namespace bunraku::engine
