#include "value/dotted_key.h"

#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::optional<Value> take_key_segment(std::string_view& rest) {
  const size_t stop = std::min(rest.find_first_of(".'\""), rest.size());
  const std::string_view word = trim(rest.substr(0, stop));
  if (stop == rest.size() || rest[stop] == '.') {
    if (stop == 0) return std::nullopt;
    rest.remove_prefix(stop);
    const bool digits = word.find_first_not_of("+-0123456789") == std::string_view::npos;
    const auto number = digits ? ruby_integer(word, 10) : std::nullopt;
    return number ? Value::integer(*number) : Value::string(word);
  }
  const size_t close = rest.find(rest[stop], stop + 1);
  if (!word.empty() || close == std::string_view::npos || close == stop + 1) return std::nullopt;
  Value quoted = Value::string(rest.substr(stop + 1, close - stop - 1));
  rest.remove_prefix(close + 1);
  while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
  return quoted;
}

}  // namespace

std::optional<Array> split_dotted_key(std::string_view path) {
  Array segments;
  while (std::optional<Value> segment = take_key_segment(path)) {
    segments.push_back(std::move(*segment));
    if (path.empty()) return segments;
    if (path[0] != '.') break;
    path.remove_prefix(1);
  }
  return std::nullopt;
}

}  // namespace bunraku
