#include "hiera/key.h"

#include <algorithm>

#include "support/error.h"
#include "value/display.h"
#include "value/dotted_key.h"

namespace bunraku::hiera {

Key::Key(std::string_view text) : text_(text) {
  if (std::ranges::none_of(text, [](char c) { return c == '.' || c == '\'' || c == '"'; })) {
    root_ = Value::string(text);
    return;
  }
  const std::optional<Array> segments = split_dotted_key(text);
  if (!segments) {
    throw Error("hiera-key-syntax", "the key '{}' is malformed", text)
        .note("dots separate the parts of a key, and a part that holds a dot goes in quotes: a.\"b.c\".d");
  }
  root_ = Value::string(ruby_to_s(segments->front()));
  path_.assign(segments->begin() + 1, segments->end());
}

std::optional<std::string_view> Key::module() const {
  const size_t colons = root_.as_string().find("::");
  if (colons == std::string_view::npos) return std::nullopt;
  return root_.as_string().substr(0, colons);
}

std::optional<Value> Key::dig(Value value, size_t first) const {
  for (size_t position = first; position < path_.size(); ++position) {
    const Value& segment = path_[position];
    const Value* inner = nullptr;
    if (value.is_hash()) {
      inner = value.as_hash().find(segment);
    } else if (value.is_array() && segment.is_integer()) {
      const auto index = static_cast<size_t>(segment.as_integer());
      if (index < value.as_array().size()) inner = &value.as_array()[index];
    } else if (!value.is_undef()) {
      throw Error("hiera-dig-mismatch", "'{}' looks for '{}' in {}, not in a Hash", text_, display(segment),
                  a_type_label(value));
    }
    if (inner == nullptr) return std::nullopt;
    value = *inner;
  }
  return value;
}

Value Key::bury(Value value) const {
  constexpr int64_t kLongestPadding = 1'000'000;
  for (size_t position = path_.size(); position-- > 0;) {
    const Value& segment = path_[position];
    if (segment.is_integer() && segment.as_integer() >= 0 && segment.as_integer() <= kLongestPadding) {
      Array items(segment.as_integer());
      items.push_back(std::move(value));
      value = Value::array(std::move(items));
    } else {
      value = Value::hash(Hash().set(segment, std::move(value)));
    }
  }
  return value;
}

}  // namespace bunraku::hiera
