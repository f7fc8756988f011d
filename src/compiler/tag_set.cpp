#include "compiler/tag_set.h"

#include <algorithm>

#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"

namespace bunraku {
namespace {

bool is_valid_tag(std::string_view tag) {
  if (tag.ends_with('\n')) tag.remove_suffix(1);
  bool beyond_ascii = false;
  for (const char c : tag) {
    if ((c & 0x80) != 0) {
      beyond_ascii = true;
    } else if (!is_word(c) && c != ':' && c != '.' && c != '-') {
      return false;
    }
  }
  if (!beyond_ascii) return !tag.empty() && is_word(tag.front());
  return !utf8::find_invalid(tag) && Regex::get(R"(\A[[:alnum:]_][[:alnum:]_:.-]*\z)").matches(tag);
}

}  // namespace

void TagSet::add(std::string_view tag) {
  if (!is_valid_tag(tag)) {
    throw Error("invalid-tag", "invalid tag '{}'", tag).note("a tag is made of letters, digits, '_', ':', '.' and '-'");
  }
  insert(tag);
}

void TagSet::add(const Value& tags) {
  for (const Value& tag : flatten(tags)) {
    if (!tag.is_undef()) add(ruby_to_s(tag));
  }
}

void TagSet::add_if_valid(std::string_view tag) {
  if (is_valid_tag(tag)) insert(tag);
}

void TagSet::add_type(Symbol name) {
  static auto* const known = new SymbolMap<TagSet>();
  const TagSet* tags = known->find(name);
  if (tags == nullptr) {
    TagSet made;
    made.add(name.view());
    tags = &known->set(name, std::move(made));
  }
  merge(*tags);
}

void TagSet::merge(const TagSet& other) {
  if (&other == this) return;
  if (tags_.size() < other.tags_.size()) tags_.reserve(tags_.size() + other.tags_.size());
  for (const Symbol tag : other.tags_) keep(tag);
}

bool TagSet::contains(Symbol tag) const {
  return index_.empty() ? std::find(tags_.begin(), tags_.end(), tag) != tags_.end() : index_.contains(tag);
}

void TagSet::keep(Symbol tag) {
  constexpr size_t kMostSearched = 96;
  if (contains(tag)) return;
  tags_.push_back(tag);
  if (tags_.size() <= kMostSearched) return;
  for (size_t position = index_.size(); position < tags_.size(); ++position) index_.set(tags_[position], true);
}

void TagSet::insert(std::string_view valid_tag) {
  const std::string tag = unicode::downcase(valid_tag);
  keep(Symbol(tag));
  if (!bunraku::contains(tag, "::")) return;
  std::vector<std::string_view> segments = split(tag, "::");
  while (segments.back().empty()) segments.pop_back();
  for (const std::string_view segment : segments) keep(Symbol(segment));
}

}  // namespace bunraku
