#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "support/error_names.h"
#include "support/source.h"

namespace bunraku {

/// The one exception for a user's mistake or a failure of the machine. Our own bugs assert.
///
///     throw Error("hiera-level-repeated", "hierarchy level '{}' appears twice", name)
///         .at(level.location)
///         .note("the first one is here", earlier.location);
class Error : public std::exception {
 public:
  struct Note {
    std::string text;
    Location location;
  };

  /// `name` identifies the kind of error and outlasts changes of wording: a literal, or a constant of error_names.h.
  template <class... Args>
  Error(const char* name, fmt::format_string<Args...> format, Args&&... args)
      : Error(name, fmt::string_view(format), fmt::format_args(fmt::make_format_args(args...))) {}
  Error(const char* name, fmt::string_view format, fmt::format_args args);
  Error(const Error&);
  Error(Error&&) noexcept;
  Error& operator=(const Error&);
  Error& operator=(Error&&) noexcept;
  ~Error() override;

  /// Sets the location unless it is set already, so that each caller on the way out may offer its own.
  Error&& at(Location location);
  /// Adds a line below the message: another location, advice, or what was being evaluated.
  Error&& note(std::string text, Location location = {});
  /// Adds "did you mean ...?" if one of `candidates` is close to `given`.
  Error&& suggest(std::string_view given, const std::vector<std::string>& candidates);
  /// Puts `context` and a colon before the message.
  Error&& prefix(std::string_view context);

  std::string_view name() const { return name_; }
  const std::string& message() const { return message_; }
  Location location() const { return location_; }
  const std::vector<Note>& notes() const { return notes_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// The message and its location, on one line.
  std::string summary() const;
  /// The summary, the two lines of the source with a caret, and each note with its indentation.
  std::vector<std::string> lines() const;
  /// Those lines as one string.
  std::string render() const;

 private:
  const char* name_;
  std::string message_;
  Location location_;
  std::vector<Note> notes_;
};

/// "cannot ACTION SUBJECT: REASON", with the reason taken from errno.
Error system_failure(std::string_view action, std::string_view subject);

/// Runs `work`, and gives `location` to an Error of its that has none.
template <class Work>
decltype(auto) located_at(Location location, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    throw error.at(location);
  }
}

/// Runs `work`, and tells whether it threw no Error. For a caller that has no use for the reason.
template <class Work>
bool succeeds(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// What `work` gives, or an empty T if it throws Error. For what can be done without, such as a damaged cache.
template <class T, class Work>
T empty_on_error(const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace bunraku
