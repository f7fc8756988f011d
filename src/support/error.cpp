#include "support/error.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/invisible.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string with_location(std::string_view text, Location location) {
  const std::string where = location.describe();
  return where.empty() ? std::string(text) : fmt::format("{} {}", text, where);
}

std::string effective_user_name() {
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_name : std::to_string(geteuid());
}

}  // namespace

Error::Error(const char* name, fmt::string_view format, fmt::format_args args)
    : name_(name), message_(fmt::vformat(format, args)) {}

// Out of line, so that the many functions that throw stay small.
Error::Error(const Error&) = default;
Error::Error(Error&&) noexcept = default;
Error& Error::operator=(const Error&) = default;
Error& Error::operator=(Error&&) noexcept = default;
Error::~Error() = default;

Error&& Error::at(Location location) {
  if (!location_.known()) location_ = location;
  return std::move(*this);
}

Error&& Error::note(std::string text, Location location) {
  // Runaway recursion adds a note for each level; the first few tell the story.
  constexpr size_t kMostNotes = 20;
  if (notes_.size() < kMostNotes) notes_.push_back({std::move(text), location});
  return std::move(*this);
}

Error&& Error::suggest(std::string_view given, const std::vector<std::string>& candidates) {
  // An invisible character takes up to four bytes, which would put a short name out of reach.
  const auto looks_alike = [visible = without_invisible_characters(given), given](const std::string& candidate) {
    return candidate != given && without_invisible_characters(candidate) == visible;
  };
  const auto alike = std::ranges::find_if(candidates, looks_alike);
  if (const auto name = alike != candidates.end() ? *alike : nearest_name(given, candidates))
    note(fmt::format("did you mean '{}'?", *name));
  return std::move(*this);
}

Error&& Error::prefix(std::string_view context) {
  message_ = fmt::format("{}: {}", context, message_);
  return std::move(*this);
}

std::string Error::summary() const {
  const std::string blame = blame_invisible_character(*this);
  return with_location(message_, location_) + (blame.empty() ? "" : "; " + blame);
}

std::string Error::render() const { return join(lines(), "\n"); }

std::vector<std::string> Error::lines() const {
  std::vector<std::string> lines{summary()};
  const std::string excerpt = location_.excerpt();
  if (!excerpt.empty()) {
    for (const std::string_view line : split(excerpt, "\n")) lines.emplace_back(line);
  }
  for (const Note& note : notes_) lines.push_back("  " + with_location(note.text, note.location));
  return lines;
}

Error system_failure(std::string_view action, std::string_view subject) {
  const int reason = errno;
  const std::string account = reason == EACCES ? fmt::format(" (running as the user {})", effective_user_name()) : "";
  errno = reason;
  return {errors::kSystemCallFailed, "cannot {} {}: {}{}", action, subject, std::strerror(reason), account};
}

}  // namespace bunraku
