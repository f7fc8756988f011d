#include "support/regex.h"

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/oniguruma.h"
#include "support/regex_dialect.h"
#include "support/string_map.h"
#include "support/text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

const OnigUChar* onig_bytes(const char* text) { return reinterpret_cast<const OnigUChar*>(text); }

std::string onig_message(int code, OnigErrorInfo* details) {
  std::array<OnigUChar, ONIG_MAX_ERROR_MESSAGE_LEN> buffer{};
  const int length = oniguruma().describe_error(buffer.data(), code, details);
  return {reinterpret_cast<const char*>(buffer.data()), static_cast<size_t>(length)};
}

/// Folding only ASCII in a pattern that names nothing else compiles much faster, and keeps "ss" usable in a
/// look-behind.
bool names_only_ascii(std::string_view source) {
  return unicode::is_ascii(source) && std::ranges::none_of(std::array{"\\u", "\\p", "\\P", "\\x", "[:"},
                                                           [&](const char* part) { return contains(source, part); });
}

regex_t* compile_pattern(std::string_view source, unsigned flags) {
  if (utf8::find_invalid(source)) throw Error(errors::kRegexInvalid, "it is not valid UTF-8");
  const std::string pattern = to_oniguruma_dialect(source, flags);
  static_assert(Regex::kIgnoreCase == ONIG_OPTION_IGNORECASE && Regex::kExtended == ONIG_OPTION_EXTEND &&
                Regex::kMultiline == ONIG_OPTION_MULTILINE);
  const OnigOptionType options = flags | (names_only_ascii(source) ? ONIG_OPTION_IGNORECASE_IS_ASCII : 0);
  regex_t* program = nullptr;
  OnigErrorInfo details{};
  const int code =
      oniguruma().compile(&program, onig_bytes(pattern.data()), onig_bytes(pattern.data() + pattern.size()), options,
                          oniguruma().utf8, oniguruma().ruby_syntax, &details);
  if (code != ONIG_NORMAL) throw Error(errors::kRegexInvalid, "{}", onig_message(code, &details));
  return program;
}

size_t after_character(std::string_view text, size_t offset) {
  if (offset >= text.size()) return offset + 1;
  utf8::decode(text, offset);
  return offset;
}

}  // namespace

std::optional<std::string_view> Match::group(size_t number) const {
  if (number >= size() || bounds_[2 * number] < 0) return std::nullopt;
  return subject_.substr(bounds_[2 * number], bounds_[(2 * number) + 1] - bounds_[2 * number]);
}

std::span<const int> Match::groups_named(std::string_view name) const {
  int* numbers = nullptr;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end is passed too.
  const int count = oniguruma().groups_named(static_cast<regex_t*>(regex_->program_), onig_bytes(name.data()),
                                             onig_bytes(name.data() + name.size()), &numbers);
  return {numbers, static_cast<size_t>(std::max(count, 0))};
}

std::optional<std::string_view> Match::named(std::string_view name) const {
  std::optional<std::string_view> last;
  for (const int number : groups_named(name)) {
    if (const auto text = group(number)) last = text;
  }
  return last;
}

std::optional<std::string_view> Match::short_reference(char letter) const {
  if (letter == '0' || letter == '&') return text();
  if (letter == '`') return before();
  if (letter == '\'') return after();
  if (letter == '\\') return "\\";
  if (letter == '+') {
    size_t number = size() - 1;
    while (number > 0 && !group(number)) --number;
    return number > 0 ? group(number) : "";
  }
  if (!is_digit(letter)) return std::nullopt;
  // Once any group has a name, numbers refer to nothing.
  if (oniguruma().count_names(static_cast<regex_t*>(regex_->program_)) > 0) return "";
  return group(letter - '0').value_or("");
}

void Match::expand(std::string& out, std::string_view replacement) const {
  for (size_t at = 0; (at = replacement.find('\\')) != std::string_view::npos && at + 1 < replacement.size();) {
    out += replacement.substr(0, at);
    replacement.remove_prefix(at);
    if (!replacement.starts_with("\\k<")) {
      out += short_reference(replacement[1]).value_or(replacement.substr(0, 2));
      replacement.remove_prefix(2);
      continue;
    }
    const size_t end = replacement.find('>');
    const std::string_view name = replacement.substr(3, end - 3);
    if (end == std::string_view::npos || groups_named(name).empty()) {
      throw Error("regex-unknown-group", "the replacement refers to '{}', but /{}/ has no group of that name", name,
                  regex_->source_);
    }
    out += named(name).value_or("");
    replacement.remove_prefix(end + 1);
  }
  out += replacement;
}

const Regex& Regex::get(std::string_view source, unsigned flags) {
  constexpr unsigned kAllFlags = kIgnoreCase | kExtended | kMultiline;
  static auto& caches = *new std::array<StringMap<Regex>, kAllFlags + 1>();
  flags &= kAllFlags;
  StringMap<Regex>& cache = caches[flags];
  const auto found = cache.find(source);
  return (found != cache.end() ? found : cache.try_emplace(std::string(source), source, flags).first)->second;
}

void Regex::load_engine() { oniguruma(); }

std::string Regex::escape(std::string_view text) {
  std::string source;
  for (const char c : text) {
    const bool control = c >= '\t' && c <= '\r';
    if (control || contains(R"( #$()*+-.?[\]^{|})", {&c, 1})) source += '\\';
    source += control ? "tnvfr"[c - '\t'] : c;
  }
  return source;
}

Regex::Regex(std::string_view source, unsigned flags) : source_(source) {
  load_engine();
  try {
    program_ = compile_pattern(source, flags);
  } catch (Error& error) {
    throw error.prefix(fmt::format("/{}/ is not a valid regular expression", source));
  }
}

Regex::~Regex() { oniguruma().release(static_cast<regex_t*>(program_)); }

bool Regex::run(std::string_view text, size_t start, void* region) const {
  if (start > text.size()) return false;
  // Oniguruma trusts its input. A later start continues a scan, whose text has been checked.
  if (start == 0 && utf8::find_invalid(text)) {
    throw Error("regex-invalid-text", "cannot match /{}/ against text that is not valid UTF-8", source_);
  }
  const OnigUChar* begin = onig_bytes(text.empty() ? "" : text.data());
  const OnigUChar* end = begin + text.size();
  const int result = oniguruma().search(static_cast<regex_t*>(program_), begin, end, begin + start, end,
                                        static_cast<OnigRegion*>(region), ONIG_OPTION_NONE);
  if (result >= ONIG_MISMATCH) return result >= 0;
  throw Error(errors::kRegexTooSlow, "gave up matching /{}/: {}", source_, onig_message(result, nullptr))
      .note("a repeat within a repeat, such as (a+)+, can backtrack without end");
}

bool Regex::matches(std::string_view text) const { return run(text, 0, nullptr); }

std::optional<Match> Regex::search(std::string_view text, size_t start) const {
  static OnigRegion region{};
  if (!run(text, start, &region)) return std::nullopt;
  Match match;
  match.regex_ = this;
  match.subject_ = text;
  match.bounds_.reserve(2 * static_cast<size_t>(region.num_regs));
  for (int i = 0; i < region.num_regs; ++i) match.bounds_.insert(match.bounds_.end(), {region.beg[i], region.end[i]});
  return match;
}

void Regex::each_match(std::string_view text, FunctionRef<void(const Match&)> visit) const {
  for (size_t start = 0; const auto match = search(text, start);) {
    visit(*match);
    start = match->text().empty() ? after_character(text, match->end()) : match->end();
  }
}

std::string Regex::replace(std::string_view text, bool all, FunctionRef<void(std::string&, const Match&)> write) const {
  std::string result;
  size_t copied = 0;
  const auto replace_one = [&](const Match& match) {
    if (match.begin() > copied) result += text.substr(copied, match.begin() - copied);
    write(result, match);
    copied = match.end();
  };
  if (all) {
    each_match(text, replace_one);
  } else if (const auto match = search(text)) {
    replace_one(*match);
  }
  result += text.substr(copied);
  return result;
}

std::string Regex::replace_first(std::string_view text, std::string_view replacement) const {
  return replace(text, false, [&](std::string& out, const Match& match) { match.expand(out, replacement); });
}

std::string Regex::replace_all(std::string_view text, std::string_view replacement) const {
  return replace(text, true, [&](std::string& out, const Match& match) { match.expand(out, replacement); });
}

std::vector<std::string_view> Regex::split(std::string_view text) const {
  std::vector<std::string_view> fields;
  size_t field_start = 0;
  for (size_t start = 0; const auto match = search(text, start);) {
    // An empty match separates nothing until the field has a character.
    if (match->end() == field_start) {
      start = after_character(text, start);
      continue;
    }
    fields.push_back(text.substr(field_start, std::max(match->begin(), field_start) - field_start));
    for (size_t number = 1; number < match->size(); ++number) {
      if (const auto captured = match->group(number)) fields.push_back(*captured);
    }
    start = field_start = match->end();
  }
  fields.push_back(text.substr(field_start));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

}  // namespace bunraku
