#include "support/packing.h"

#include <limits>

#include "support/string_map.h"
#include "support/symbol.h"

namespace bunraku {
namespace {

/// A source that gives the same line, column and excerpt as that of `location` and holds nothing else, and the offset
/// in it.
std::pair<std::string, uint32_t> reduced_source(Location location, bool quotable) {
  std::string source(location.line() - 1, '\n');
  if (!quotable) return {source.append(location.column() - 1, ' '), source.size()};
  const std::string_view whole = source_text(location.file);
  const size_t start = whole.substr(0, location.offset).rfind('\n') + 1;
  const size_t offset = source.size() + location.offset - start;
  return {source.append(whole.substr(start, whole.find('\n', start) - start)), offset};
}

}  // namespace

void pack(std::string& out, std::string_view string) {
  if (string.size() > std::numeric_limits<uint32_t>::max()) {
    throw Error("message-too-large", "a string of {} MiB is too large to pass to another process", string.size() >> 20);
  }
  pack(out, static_cast<uint32_t>(string.size()));
  out += string;
}

void pack(std::string& out, Location location) {
  pack(out, location.known());
  if (!location.known()) return;
  const bool has_column = location.column() > 0;
  const bool quotable = !location.excerpt().empty();
  out += packed(has_column, location.path());
  out += has_column ? packed(quotable, reduced_source(location, quotable)) : packed(location.line());
}

void Unpacker::read_one(Location& location) {
  location = {};
  if (!get<bool>()) return;
  const std::string_view from = rest_;
  const bool has_column = get<bool>();
  const std::string_view path = text();
  if (!has_column) {
    location = location_at_line(path, get<int>());
    return;
  }
  const Quoting quoting = get<bool>() ? Quoting::Allowed : Quoting::Secret;
  const std::string_view source = text();
  // Sources are never freed, so each is registered once.
  static auto* const files = new StringMap<uint32_t>();
  const auto [entry, is_new] = files->emplace(from.substr(0, from.size() - rest_.size()), 0);
  if (is_new) entry->second = add_source(std::string(path), std::string(source), quoting);
  location = {entry->second, number()};
  if (location.offset > source.size()) throw_malformed("has a location outside its source");
}

void pack(std::string& out, const log::Entry& entry) {
  out += packed(entry.level, entry.source, entry.message, entry.location, entry.tags);
}

void Unpacker::read_one(log::Entry& entry) {
  read(entry.level, entry.source, entry.message, entry.location, entry.tags);
  if (entry.level > log::Level::Crit) throw_malformed("has an unknown log level");
}

void pack(std::string& out, const Error& error) {
  out += packed(error.name(), error.message(), error.location(), static_cast<uint32_t>(error.notes().size()));
  for (const Error::Note& note : error.notes()) out += packed(note.text, note.location);
}

Error Unpacker::error() {
  // An Error does not own its name. A symbol lasts, and ends with a NUL.
  const char* name = Symbol(text()).view().data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
  Error error(name, "{}", text());
  error.at(get<Location>());
  for (auto& [note, location] : get<std::vector<std::pair<std::string, Location>>>()) {
    error.note(std::move(note), location);
  }
  return error;
}

void Unpacker::throw_malformed(std::string_view problem) {
  throw Error("message-malformed", "a message from another process {}", problem);
}

}  // namespace bunraku
