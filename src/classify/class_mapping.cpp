#include "classify/class_mapping.h"

#include "support/error.h"
#include "support/glob.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

/// In a mapping that starts with a slash, slashes quote as double quotes do.
std::vector<std::string> mapping_words(std::string_view line) {
  const std::string_view quotes = line.starts_with('/') ? "'\"/" : "'\"";
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && quote != '\'' && at + 1 < line.size()) {
      const char next = line[++at];
      if (quote != 0 && next != quote && next != '\\') words.back() += c;
      words.back() += next;
    } else if (quote == 0 ? quotes.find(c) != std::string_view::npos : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error("inventory-bad-mapping", "this class mapping lacks a closing {}", quote);
  if (words.empty()) throw Error("inventory-bad-mapping", "this class mapping is empty");
  if (line.starts_with('/')) words.front() = "/" + words.front() + "/";
  return words;
}

}  // namespace

ClassMapping::ClassMapping(std::string_view line, Location location) : location_(location) {
  try {
    classes_ = mapping_words(line);
    glob_ = classes_.front();
    classes_.erase(classes_.begin());
    if (glob_.size() > 1 && glob_.starts_with('/')) pattern_.emplace(glob_.substr(1, glob_.size() - 2));
  } catch (Error& error) {
    throw error.at(location);
  }
}

std::vector<std::string> ClassMapping::classes_for(std::string_view node) const {
  std::vector<std::string> classes;
  if (!pattern_) return glob_matches(glob_, node, {.dot_match = true}) ? classes_ : classes;
  try {
    if (const auto match = pattern_->search(node)) {
      for (const std::string& name : classes_) classes.push_back(pattern_->expand(*match, name));
    }
  } catch (Error& error) {
    throw error.at(location_);
  }
  return classes;
}

}  // namespace bunraku::inventory
