#include "support/puppet_exception.h"

namespace bunraku {
namespace {

/// The note reads "Puppet raises CLASS: MESSAGE". It comes first, since an Error keeps only so many notes.
constexpr std::string_view kExceptionNote = "Puppet raises ";

bool puppet_wording_is_on = false;

bool carries_exception(const Error& error) {
  return puppet_wording_is_on && !error.notes().empty() && error.notes().front().text.starts_with(kExceptionNote);
}

Error with_first_note(const Error& error, std::optional<std::string> text) {
  // A name is a literal, and so ends in a NUL byte.
  Error copy(error.name().data(), "{}", error.message());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  copy.at(error.location());
  if (text) copy.note(std::move(*text));
  for (size_t i = carries_exception(error) ? 1 : 0; i < error.notes().size(); ++i)
    copy.note(error.notes()[i].text, error.notes()[i].location);
  return copy;
}

}  // namespace

void use_puppet_wording() { puppet_wording_is_on = true; }

bool uses_puppet_wording() { return puppet_wording_is_on; }

void attach_exception(Error& error, const PuppetException& exception) {
  error = with_first_note(error, fmt::format("{}{}: {}", kExceptionNote, exception.ruby_class, exception.message));
}

std::optional<PuppetException> attached_exception(const Error& error) {
  if (!carries_exception(error)) return std::nullopt;
  const std::string text = error.notes().front().text.substr(kExceptionNote.size());
  const size_t end = text.find(": ");
  return PuppetException{text.substr(0, end), text.substr(end + 2)};
}

Error without_exception(const Error& error) { return with_first_note(error, std::nullopt); }

std::string line_suffix(Location location) {
  if (!location.known()) return "";
  if (location.path().empty()) return fmt::format(" (line: {})", location.line());
  return fmt::format(" (file: {}, line: {})", location.path(), location.line());
}

}  // namespace bunraku
