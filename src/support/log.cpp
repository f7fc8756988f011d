#include "support/log.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "support/invisible.h"
#include "support/printable.h"
#include "support/redactor.h"
#include "support/string_map.h"
#include "support/terminal.h"
#include "support/text.h"

namespace bunraku::log {
namespace {

struct Style {
  std::string_view name;
  std::string_view label;
  std::string_view color;
  int priority;
};

constexpr std::array<Style, 8> kStyles{{
    {"debug", "Debug", "\033[0;36m", LOG_DEBUG},
    {"info", "Info", "\033[0;32m", LOG_INFO},
    {"notice", "Notice", "\033[m", LOG_NOTICE},
    {"warning", "Warning", "\033[1;33m", LOG_WARNING},
    {"err", "Error", "\033[1;31m", LOG_ERR},
    {"alert", "Alert", "\033[1;31m", LOG_ALERT},
    {"emerg", "Emergency", "\033[1;31m", LOG_EMERG},
    {"crit", "Critical", "\033[1;31m", LOG_CRIT},
}};

std::vector<Sink*>& sinks() {
  static auto* const all = new std::vector<Sink*>();
  return *all;
}

bool& progress_shown() {
  static bool shown = false;
  return shown;
}

/// systemd names the stream that it connects to its journal. Children inherit the name, whatever their streams are.
bool leads_to_journal(FILE* stream) {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return journal != nullptr && fstat(fileno(stream), &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == journal;
}

/// The journal makes an entry of each line, and takes its priority from a prefix.
std::string with_priority(std::string_view lines, int priority) {
  std::string marked;
  lines.remove_suffix(1);
  for (const std::string_view line : split(lines, "\n")) marked += fmt::format("<{}>{}\n", priority, line);
  return marked;
}

void print_entry(const Entry& entry) {
  if (progress_shown()) show_progress("");
  const Style& style = kStyles.at(static_cast<size_t>(entry.level));
  FILE* stream = options().notices_to_stdout && entry.level <= Level::Notice ? stdout : stderr;
  const bool to_journal = leads_to_journal(stream);
  const bool color = options().color && !to_journal;
  std::string line = fmt::format("{}{}: {}{}{}{}", color ? style.color : "", style.label, entry.source,
                                 entry.source.empty() ? "" : ": ", entry.message, color ? "\033[0m" : "");
  if (!line.ends_with('\n')) line += '\n';
  if (to_journal) line = with_priority(line, style.priority);
  // A closed pipe must not stop a run halfway through changing a machine.
  (void)std::fwrite(line.data(), 1, line.size(), stream);
  (void)std::fflush(stream);
}

bool& escaping_entries() {
  static bool escaping = false;
  return escaping;
}

/// Entries at these two levels tell of the run in the manifest's own words. What quotes a program is redacted before.
bool needs_redaction(Level level) { return !known_secrets().empty() && level != Level::Info && level != Level::Notice; }

/// Redaction comes first, since an escaped secret would no longer be recognised.
std::string text_to_show(const std::string& text, Level level) {
  std::string redacted = needs_redaction(level) ? known_secrets().redact(text) : decrypted_secrets().redact(text);
  if (!escaping_entries()) return redacted;
  return printable(std::string_view(redacted).substr(0, redacted.size() - (redacted.ends_with('\n') ? 1 : 0)));
}

void deliver_entry(const Entry& entry) {
  if (options().console) print_entry(entry);
  for (Sink* sink : sinks()) sink->write(entry);
}

StringSet& warning_keys() {
  static auto* const keys = new StringSet();
  return *keys;
}

}  // namespace

std::string_view level_name(Level level) { return kStyles.at(static_cast<size_t>(level)).name; }

std::optional<Level> parse_level(std::string_view name) {
  for (size_t i = 0; i < kStyles.size(); ++i) {
    if (kStyles[i].name == name) return static_cast<Level>(i);
  }
  return std::nullopt;
}

Sink::Sink() { sinks().push_back(this); }
Sink::~Sink() { std::erase(sinks(), this); }

Options& options() {
  static Options current;
  return current;
}

void escape_entries() { escaping_entries() = true; }

void write(const Entry& entry) {
  if (!enabled(entry.level)) return;
  const Redactor& decrypted = decrypted_secrets();
  if (!escaping_entries() && !needs_redaction(entry.level) && decrypted.empty()) return deliver_entry(entry);
  Entry shown = entry;
  shown.message = text_to_show(entry.message, entry.level);
  shown.source = decrypted.redact(entry.source);
  for (std::string& tag : shown.tags) tag = decrypted.redact(tag);
  if (escaping_entries()) shown.source = printable(shown.source);
  deliver_entry(shown);
}

void diagnostic(const Error& error, std::string_view context) {
  if (!enabled(Level::Err)) return;
  std::vector<std::string> lines = error.lines();
  if (!context.empty()) lines.front() = fmt::format("{}: {}", context, lines.front());
  for (std::string& line : lines) line = text_to_show(line, Level::Err);
  deliver_entry({.level = Level::Err, .message = join(lines, "\n")});
}

void debug(std::string message) { write({.level = Level::Debug, .message = std::move(message)}); }
void info(std::string message) { write({.level = Level::Info, .message = std::move(message)}); }
void notice(std::string message) { write({.level = Level::Notice, .message = std::move(message)}); }
void error(std::string message) { write({.level = Level::Err, .message = std::move(message)}); }

bool attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    diagnostic(error);
    return false;
  }
}

void show_progress(std::string_view text) {
  static const bool on_terminal = can_redraw(STDERR_FILENO);
  if (!on_terminal || !options().console || (text.empty() && !progress_shown())) return;
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  (void)std::fputs(fmt::format("\r{}{}\r", kEraseLine, unwrapped(line)).c_str(), stderr);
  progress_shown() = !text.empty();
}

void warning(std::string message, Location location) {
  const std::string blame = blame_invisible_character(message, {&location, 1}, Blame::Line);
  if (const std::string where = location.describe(); !where.empty()) message += " " + where;
  if (!blame.empty()) message += "; " + blame;
  write({.level = Level::Warning, .message = std::move(message), .location = location});
}

void warning_once(std::string_view key, std::string message, Location location) {
  if (warning_keys().emplace(key).second) warning(std::move(message), location);
}

void forget_warnings() { warning_keys().clear(); }

}  // namespace bunraku::log
