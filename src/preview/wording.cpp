#include "preview/wording.h"

#include <fmt/core.h>

#include <span>

#include "support/digest.h"
#include "support/ranges.h"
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
  return fmt::format("{}: {}", counted(names.size(), "node"), some_names(names));
}

std::string some_nodes(const std::vector<std::string>& names, const NodeSet& nodes) {
  return fmt::format("{}: {}", counted(nodes.size(), "node"), some_node_names(names, nodes));
}

std::string some_node_names(const std::vector<std::string>& names, const NodeSet& nodes, size_t most) {
  // Only the names that are shown are copied, since a change may concern thousands of nodes.
  const auto shown =
      strings_of(std::span(nodes).first(std::min(nodes.size(), most)), [&](uint32_t node) { return names[node]; });
  return join(shown, ", ") + (nodes.size() > most ? fmt::format(" and {} more", nodes.size() - most) : "");
}

std::string FileLine::describe() const { return file.empty() || line == 0 ? file : fmt::format("{}:{}", file, line); }

Hash& FileLine::add_to(Hash& data) const {
  if (!file.empty()) data.set("file", json_text(file));
  return file.empty() || line == 0 ? data : data.set("line", Value::integer(line));
}

Hash json_document() { return {{"version", Value::integer(1)}}; }

Value json_text(std::string_view text) { return Value::string(with_bad_bytes_escaped(text)); }

std::string size_and_digest(std::string_view bytes) {
  return fmt::format("({} bytes, sha256 {})", bytes.size(), hex_digest(Digest::Algorithm::Sha256, bytes));
}

std::string without_node_name(std::string_view text, std::string_view node, bool or_host) {
  return with_word_replaced(with_word_replaced(text, node, '\1'), or_host ? node.substr(0, node.find('.')) : "", '\2');
}

}  // namespace bunraku::preview
