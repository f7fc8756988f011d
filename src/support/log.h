#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/function_ref.h"
#include "support/non_copyable.h"

namespace bunraku::log {

/// Puppet's levels, in its order.
enum class Level : uint8_t { Debug, Info, Notice, Warning, Err, Alert, Emerg, Crit };

std::string_view level_name(Level level);
std::optional<Level> parse_level(std::string_view name);

struct Entry {
  Level level = Level::Notice;
  std::string source;  ///< A resource's path or "Scope(...)"; empty for the program itself.
  std::string message;
  Location location;  ///< For reports; the console does not print it.
  std::vector<std::string> tags;
};

/// Receives each entry at or above the threshold, from construction to destruction.
class Sink : NonCopyable {
 public:
  Sink();
  virtual ~Sink();
  virtual void write(const Entry& entry) = 0;
};

struct Options {
  Level threshold = Level::Notice;
  bool console = true;
  bool color = false;
  /// Puppet's commands print notices and below on standard output. Ours keep that for results.
  bool notices_to_stdout = false;
};

/// The process's options, to read or change.
Options& options();

inline bool enabled(Level level) { return level >= options().threshold; }
void write(const Entry& entry);
void debug(std::string message);
void info(std::string message);
void notice(std::string message);
void error(std::string message);
/// Logs `context` and the rendered error. Its layout is the only source of line breaks in an escaped log.
void diagnostic(const Error& error, std::string_view context = "");
/// For work that goes on after an error: runs `step`, and if that throws Error, logs it and returns false.
bool attempt(FunctionRef<void()> step);

/// For a command whose log quotes what other machines send. From now on every entry is made `printable` before the
/// console or any sink gets it, so it is one line without control characters.
void escape_entries();

/// Shows one line of progress below the log if standard error is a terminal, until the next call or entry. An empty
/// text only clears it.
void show_progress(std::string_view text);
/// Appends the location to the message.
void warning(std::string message, Location location = {});
/// A warning that is dropped if the same `key` was given before.
void warning_once(std::string_view key, std::string message, Location location = {});
/// Lets each of those warnings be given again.
void forget_warnings();

}  // namespace bunraku::log
