#include "catalog/difference/secrecy.h"

#include <algorithm>

#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::difference {
namespace {

/// Shorter texts turn up everywhere by chance, and blotting them out would tell what they are.
constexpr size_t kShortestSecret = 4;

}  // namespace

void Secrecy::add(std::string_view secret) {
  secret = trim(secret);
  if (secret.size() < kShortestSecret) return;
  const auto goes_first = [](std::string_view a, std::string_view b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  };
  const auto place = std::lower_bound(secrets_.begin(), secrets_.end(), secret, goes_first);
  if (place == secrets_.end() || *place != secret) secrets_.insert(place, secret);
}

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
  std::string shown(text);
  for (const std::string_view secret : secrets_) {
    if (or_parts && trim(text).size() >= kShortestSecret && contains(secret, trim(text))) return std::string(kRedacted);
    if (contains(shown, secret)) shown = replace_all(shown, secret, kRedacted);
  }
  return shown;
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

}  // namespace bunraku::difference
