#include "preview/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/plural.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

std::string with_word_replaced(std::string_view text, std::string_view word, char mark) {
  const auto joins = [&](size_t at) { return at < text.size() && (is_alpha(text[at]) || is_digit(text[at])); };
  std::string replaced;
  size_t done = 0;
  for (size_t at = 0; !word.empty() && (at = text.find(word, at)) != std::string_view::npos; at += word.size()) {
    if (joins(at - 1) || joins(at + word.size())) continue;
    replaced.append(text.substr(done, at - done)).push_back(mark);
    done = at + word.size();
  }
  return replaced.append(text.substr(done));
}

}  // namespace

std::string some_nodes(const std::vector<std::string>& names) {
  NodeSet all(names.size());
  std::iota(all.begin(), all.end(), 0);
  return some_nodes(names, all);
}

std::string some_nodes(const std::vector<std::string>& names, const NodeSet& nodes) {
  constexpr size_t kNamesShown = 3;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(nodes.size(), kNamesShown); ++i) shown.push_back(names[nodes[i]]);
  const size_t rest = nodes.size() - shown.size();
  return fmt::format("{}: {}{}", counted(nodes.size(), "node"), join(shown, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string place_text(std::string_view file, uint32_t line) {
  return file.empty() || line == 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

Hash json_document() { return Hash().set("version", Value::integer(1)); }

Value json_text(std::string_view text) { return Value::string(with_bad_bytes_escaped(text)); }

void set_place(Hash& data, std::string_view file, uint32_t line) {
  if (file.empty()) return;
  data.set("file", json_text(file));
  if (line != 0) data.set("line", Value::integer(line));
}

std::string without_node_name(std::string_view text, std::string_view node, bool or_host) {
  return with_word_replaced(with_word_replaced(text, node, '\1'), or_host ? node.substr(0, node.find('.')) : "", '\2');
}

}  // namespace bunraku::preview
