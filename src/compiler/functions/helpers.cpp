#include "compiler/functions/helpers.h"

#include "compiler/compiler.h"
#include "compiler/declaration.h"
#include "environment/settings.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/type.h"

namespace bunraku {
namespace {

Value legacy_leaf(const Value& value) {
  switch (value.kind()) {
    case Kind::Regexp: return Value::string(ruby_inspect(value));
    case Kind::Binary:
    case Kind::SemVer:
    case Kind::SemVerRange:
    case Kind::Timespan:
    case Kind::Timestamp: return Value::string(ruby_to_s(value));
    case Kind::Type: return to_attribute_value(value);
    case Kind::Iterator: throw Error("iterator-not-allowed", "an Iterator cannot be used here; make an Array of it");
    default: return value;
  }
}

struct JoinedString {
  std::string text;
  bool bytes = false;  ///< Ruby takes the encoding of the first element, unless a later one is not ASCII.
  bool started = false;

  void add(const Array& items, std::string_view separator) {
    check_stack();
    for (const Value& item : items) {
      if (&item != items.data()) text += separator;
      if (item.is_array()) {
        add(item.as_array(), separator);
        continue;
      }
      const size_t start = text.size();
      text += item.is_string() ? item.as_string() : std::string_view(ruby_to_s(item));
      const bool first = !std::exchange(started, true);
      if (bytes != is_byte_string(item) && (first || !unicode::is_ascii(std::string_view(text).substr(start))))
        bytes = !bytes;
    }
  }
};

}  // namespace

Error bad_argument(const Call& call, std::string_view problem) {
  return {"bad-argument", "'{}' {}", call.name, problem};
}

void warn_deprecated(const Call& call, std::string_view problem) {
  if (contains(call.compiler().settings().list("disable_warnings"), "deprecations")) return;
  log::warning_once(fmt::format("{} {} {}", call.name, call.location.file, call.location.offset),
                    fmt::format("'{}' {}", call.name, problem), call.location);
}

bool follows_puppet_8(const Call& call) { return call.compiler().settings().compat() >= 8; }

Value legacy_argument(const Value& argument) {
  return argument.is_undef() ? Value::string("") : map_leaves(argument, legacy_leaf);
}

Array legacy_arguments(Arguments arguments) { return vector_of<Value>(arguments, legacy_argument); }

std::string legacy_string(const Call& call, size_t position) {
  const Value value = legacy_argument(call.arg(position));
  if (!value.is_string()) throw bad_argument(call, "expects a String, got " + type_label(value));
  return std::string(value.as_string());
}

Value derived_string(const Value& original, std::string_view text) {
  return is_byte_string(original) ? byte_string(text) : Value::string(text);
}

std::string ruby_join(const Array& items, std::string_view separator) {
  return std::string(joined_string(items, separator).as_string());
}

Value joined_string(const Array& items, std::string_view separator) {
  JoinedString joined;
  joined.add(items, separator);
  return joined.bytes ? byte_string(joined.text) : Value::string(joined.text);
}

int order_by_block(const Call& call, const Value& a, const Value& b) {
  const Value answer = (*call.block)({a, b});
  if (const auto order = ruby_compare(answer, Value::integer(0))) return *order;
  throw bad_argument(call, "expects its lambda to give a number, got " + type_label(answer))
      .note("compare($a, $b) gives -1, 0 or 1");
}

void Groups::add(const Value& key, Value member) {
  if (const Value* position = positions_.find(key))
    return members_[position->as_integer()].push_back(std::move(member));
  positions_.set(key, Value::integer(static_cast<int64_t>(members_.size())));
  members_.push_back({std::move(member)});
}

Hash Groups::take() {
  Hash groups;
  for (const auto& [key, position] : positions_)
    groups.set(key, Value::array(std::move(members_[position.as_integer()])));
  return groups;
}

}  // namespace bunraku
