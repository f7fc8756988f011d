#include "hiera/editing/document.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <utility>

#include "hiera/eyaml_format.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/saved_text.h"
#include "support/source.h"
#include "support/text.h"

namespace bunraku::eyaml {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kClosingMark = "]!";

/// `DEC(1)::PKCS7[`, by its offsets.
struct OpeningMark {
  size_t begin = 0;
  size_t end = 0;
  std::optional<size_t> number;
  std::string_view method;
};

std::optional<OpeningMark> opening_mark_at(std::string_view text, size_t begin) {
  OpeningMark mark{.begin = begin};
  std::string_view rest = text.substr(begin + 3);
  if (rest.starts_with('(')) {
    size_t number = 0;
    const auto [after, failure] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), number);
    rest.remove_prefix(after - rest.data());
    if (failure != std::errc() || !rest.starts_with(')')) return std::nullopt;
    rest.remove_prefix(1);
    mark.number = number;
  }
  if (!rest.starts_with("::")) return std::nullopt;
  rest.remove_prefix(2);
  mark.method = rest.substr(0, std::ranges::find_if_not(rest, is_word) - rest.begin());
  if (mark.method.empty() || !rest.substr(mark.method.size()).starts_with('[')) return std::nullopt;
  mark.end = text.size() - rest.size() + mark.method.size() + 1;
  return mark;
}

std::optional<OpeningMark> next_opening_mark(std::string_view text, size_t from) {
  for (size_t begin = text.find("DEC", from); begin != kNowhere; begin = text.find("DEC", begin + 1)) {
    if (const auto mark = opening_mark_at(text, begin)) return mark;
  }
  return std::nullopt;
}

/// What follows the last line end.
std::string_view last_line(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

std::string_view line_around(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset - last_line(text.substr(0, offset)).size());
  return rest.substr(0, rest.find('\n'));
}

Location location_in(std::string_view path, std::string_view text, size_t offset) {
  return location_at_line(path, 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n')));
}

/// If `before` ends by opening a folded scalar, the line end and indentation with which that goes on.
std::optional<std::string> folded_line_break(std::string_view before) {
  const std::string_view indentation = last_line(before);
  if (!trim(indentation).empty() || indentation.size() == before.size()) return std::nullopt;
  const std::string_view header = trim(before);
  if (!header.ends_with('>') && !header.ends_with(">-") && !header.ends_with(">+")) return std::nullopt;
  before.remove_suffix(indentation.size());
  return (before.ends_with("\r\n") ? "\r\n" : "\n") + std::string(indentation);
}

std::string form_after(std::string_view before, std::string_view envelope) {
  const std::optional<std::string> line_break = folded_line_break(before);
  return line_break ? block_form(envelope, *line_break) : string_form(envelope);
}

/// As in "see [1", where nothing looks like an attempt at an opening mark.
bool ends_in_ordinary_brackets(std::string_view line) {
  const size_t open = line.rfind('[');
  return open != kNowhere && !contains(line.substr(open), ']') && !contains(line, "DEC") &&
         !contains(ascii_upper(line), "PKC");
}

/// How much of `edited` is the value `plain`, up to its closing mark. Editors convert the line ends of a whole file.
size_t size_if_unchanged(std::string_view edited, const std::string& plain) {
  const std::string with_lf = replace_all(plain, "\r\n", "\n");
  for (const std::string& form : {plain, with_lf, replace_all(with_lf, "\n", "\r\n")}) {
    if (edited.starts_with(form + std::string(kClosingMark))) return form.size();
  }
  return kNowhere;
}

/// A value of several lines, as a literal scalar.
std::string literal_scalar(std::string_view plain) {
  std::string scalar = "|\n  ";
  for (size_t index = 0; index < plain.size(); ++index) {
    scalar += plain[index];
    const bool last_break = index + 1 == plain.size() || !contains("\r\n", plain[index + 1]);
    if (contains("\r\n", plain[index]) && last_break) scalar += "  ";
  }
  return scalar;
}

}  // namespace

std::string string_form(std::string_view envelope) { return fmt::format("ENC[PKCS7,{}]", base64_encode(envelope)); }

std::string block_form(std::string_view envelope, std::string_view line_break) {
  constexpr size_t kWidth = 60;
  const std::string whole = string_form(envelope);
  std::vector<std::string> lines;
  for (size_t start = 0; start < whole.size(); start += kWidth) lines.push_back(whole.substr(start, kWidth));
  return join(lines, line_break);
}

Document::Document(std::string path, std::string encrypted, Cipher& cipher)
    : path_(std::move(path)), encrypted_(std::move(encrypted)), cipher_(cipher) {
  // No block would be found in UTF-16, and the file would pass for one without secrets.
  saved_text(encrypted_.substr(0, 2), path_);
  require_line_feeds(encrypted_, location_at_line(path_, 1));
}

std::string Document::replace_secrets(Writer write) {
  std::string out;
  size_t copied = 0;
  size_t number = 0;
  for (hiera::EncryptedBlock& block : hiera::find_encrypted_blocks(encrypted_)) {
    // hiera-eyaml's numbers count the stretches between the values too.
    number += block.begin > copied ? 1 : 0;
    out.append(encrypted_, copied, block.begin - copied);
    Secret& secret = secrets_[number] = {block.begin, block.end, std::move(block.envelope), ""};
    try {
      secret.plain = cipher_.decrypt(secret.envelope);
    } catch (Error& error) {
      throw error.prefix("cannot decrypt a value").at(location_in(path_, encrypted_, block.begin));
    }
    write(out, number++, secret);
    copied = block.end;
  }
  return out.append(encrypted_, copied);
}

std::string Document::plain() {
  return replace_secrets([](std::string& out, size_t, const Secret& secret) {
    if (folded_line_break(out) && trim(out).ends_with('>')) out.erase(out.rfind('>'));
    const bool is_in_yaml = !trim(out).empty() && secret.plain.find_first_of("\r\n") != kNowhere;
    out += is_in_yaml ? literal_scalar(secret.plain) : secret.plain;
  });
}

std::string Document::marked(bool numbered) {
  return replace_secrets([&](std::string& out, size_t number, const Secret& secret) {
    out += fmt::format("DEC{}::PKCS7[{}]!", numbered ? fmt::format("({})", number) : "", secret.plain);
  });
}

std::string Document::recrypted() {
  std::string out = replace_secrets(
      [&](std::string& to, size_t, const Secret& secret) { to += form_after(to, cipher_.encrypt(secret.plain)); });
  // A broken block would stay under the old key.
  const auto check_between = [&](size_t begin, size_t end) {
    const std::string_view between = std::string_view(encrypted_).substr(begin, end - begin);
    if (!contains(between, "ENC[")) return;
    located_at(location_in(path_, encrypted_, begin + between.find("ENC[")),
               [&] { hiera::without_broken_block(utf8::scrub(between)); });
  };
  size_t checked = 0;
  for (const auto& [number, secret] : secrets_) check_between(std::exchange(checked, secret.end), secret.begin);
  check_between(checked, encrypted_.size());
  return out;
}

/// A block of several lines that was indented anew, or put in a comment, cannot keep its layout.
std::string Document::block_for(const Secret& unchanged, std::string_view out) const {
  const std::string_view whole = encrypted_;
  const std::string_view written = whole.substr(unchanged.begin, unchanged.end - unchanged.begin);
  const auto lead = [](std::string_view before) {
    const std::string_view line = last_line(before);
    return std::pair(line.substr(0, line.find_first_not_of(" \t")), contains(line, '#'));
  };
  const bool fits = !contains(written, '\n') || lead(out) == lead(whole.substr(0, unchanged.begin));
  return fits ? std::string(written) : form_after(out, unchanged.envelope);
}

/// A closing mark outside any value is what remains of a value that holds one, or of a mistyped opening mark.
void Document::check_clear_text(std::string_view edited, size_t begin, size_t end) const {
  const std::string_view clear = edited.substr(begin, end - begin);
  for (size_t stray = clear.find(kClosingMark); stray != kNowhere; stray = clear.find(kClosingMark, stray + 1)) {
    const std::string_view before = last_line(clear.substr(0, stray));
    const std::string_view rest = clear.substr(stray - before.size());
    if (contains(encrypted_, rest.substr(0, rest.find('\n')))) continue;
    const bool follows_value = begin > 0 && before.size() == stray;
    if (!follows_value && ends_in_ordinary_brackets(before)) continue;
    throw Error("eyaml-mark", "this ]! closes no DEC::PKCS7[, so the text before it would not be encrypted")
        .at(location_in(path_, edited, begin + stray))
        .note("for a value that itself holds ]!, paste what 'eyaml encrypt' prints");
  }
}

std::string Document::encrypt_marked(std::string_view edited) const {
  std::string out;
  std::set<size_t> reused;
  size_t copied = 0;
  for (size_t from = 0; const std::optional<OpeningMark> mark = next_opening_mark(edited, from);) {
    from = mark->end;
    // An old comment that shows the notation is no value.
    const std::string_view line = trim(line_around(edited, mark->begin));
    if (line.starts_with('#') && contains(encrypted_, line)) continue;
    check_clear_text(edited, copied, mark->begin);
    out.append(edited.substr(copied, mark->begin - copied));

    const std::string_view rest = edited.substr(mark->end);
    const auto old = mark->number ? secrets_.find(*mark->number) : secrets_.end();
    const size_t old_size = old != secrets_.end() ? size_if_unchanged(rest, old->second.plain) : kNowhere;
    const bool unchanged = old_size != kNowhere;
    const std::string_view plain = rest.substr(0, unchanged ? old_size : rest.find(kClosingMark));
    try {
      hiera::require_pkcs7(mark->method);
      if (!unchanged && (plain.size() == rest.size() || next_opening_mark(plain, 0)))
        throw Error("eyaml-mark", "this DEC::PKCS7[ has no ]! to close it");
    } catch (Error& error) {
      throw error.at(location_in(path_, edited, mark->begin));
    }
    // A copy gets a block of its own, or the file would show that two secrets are equal.
    out += unchanged && reused.insert(old->first).second
               ? block_for(old->second, out)
               : form_after(out, cipher_.encrypt(unchanged ? old->second.plain : plain));
    from = copied = mark->end + plain.size() + kClosingMark.size();
  }
  check_clear_text(edited, copied, edited.size());
  return out.append(edited.substr(copied));
}

std::string encrypt_marked(const std::string& path, std::string_view marked, Cipher& cipher) {
  return Document(path, "", cipher).encrypt_marked(marked);
}

}  // namespace bunraku::eyaml
