#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bunraku {

/// A position in a registered source. Line and column are worked out only when someone asks.
struct Location {
  uint32_t file = 0;  ///< 0 means that the location is unknown.
  uint32_t offset = 0;

  bool known() const { return file != 0; }
  /// Empty for code that came from no file.
  std::string_view path() const;
  /// Both count from 1, and are 0 for an unknown location. Columns count characters.
  int line() const;
  int column() const;
  /// "(file: F, line: L, column: C)", as Puppet writes it; empty for an unknown location.
  std::string describe() const;
  /// The source line with a caret under this location, or nothing if the source may hold secrets.
  std::string excerpt() const;

  bool operator==(const Location&) const = default;
};
static_assert(sizeof(Location) == 8);

/// Whether errors may show lines of a source. Data files hold passwords, so they are `Secret`.
enum class Quoting : uint8_t { Allowed, Secret };

/// Keeps a string until `release_source`, and returns its id for `Location::file`.
uint32_t add_source(std::string path, std::string text, Quoting quoting = Quoting::Allowed);
/// Frees a source. Its id will be used again, so a Location in it that is still about will name a wrong line.
void release_source(uint32_t file);

/// The registered text. It never moves, and a NUL byte follows it.
std::string_view source_text(uint32_t file);

/// A location of which only the path and line are known: in a Ruby file, say, or a catalog read from JSON.
Location location_at_line(std::string_view path, int line);

}  // namespace bunraku
