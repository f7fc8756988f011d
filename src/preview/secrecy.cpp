#include "preview/secrecy.h"

#include "support/stack_guard.h"

namespace bunraku::preview {

void Secrecy::add_all(const Value& contents) {
  check_stack();
  if (contents.is_string()) add(contents.as_string());
  if (contents.is_array()) {
    for (const Value& item : contents.as_array()) add_all(item);
  } else if (contents.is_hash()) {
    for (const Hash::Entry& entry : contents.as_hash()) add_all(entry.value);
  }
}

std::string Secrecy::conceal(std::string_view text, bool or_parts) const {
  return or_parts && redactor_.is_part_of_secret(text) ? std::string(kRedacted) : redactor_.redact(text);
}

Value Secrecy::conceal(const Value& data, bool or_parts) const {
  check_stack();
  if (data.is_string()) return Value::string(conceal(data.as_string(), or_parts));
  if (data.is_array()) {
    Array items;
    for (const Value& item : data.as_array()) items.push_back(conceal(item, or_parts));
    return Value::array(std::move(items));
  }
  if (!data.is_hash()) return data;
  Hash entries;
  for (const auto& [key, item] : data.as_hash()) entries.set(conceal(key, false), conceal(item, or_parts));
  return Value::hash(std::move(entries));
}

}  // namespace bunraku::preview
