#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

class KeyLocations;

struct JsonOptions {
  /// Ruby's limit. Catalogs and reports may want more.
  int max_nesting = 100;
  /// Filled in by `parse_json_source`, if given.
  KeyLocations* locations = nullptr;
};

/// Reads one JSON document as Ruby does: comments are allowed and a repeated key keeps its last value. A byte order
/// mark is skipped. An integer beyond 64 bits becomes a String of its digits. Throws Error "json-syntax" with the line
/// in `path`, which may be any name for the text, or empty. The text is not kept, and no error quotes it.
Value parse_json(std::string_view text, std::string_view path = "", const JsonOptions& options = {});
/// The same for a source registered with `add_source`; errors also give the column.
Value parse_json_source(uint32_t file, const JsonOptions& options = {});
/// JSON, or else PSON, which a Puppet 7 server falls back on when a string is not UTF-8. Allows a catalog's nesting.
Value parse_json_or_pson(std::string_view text, std::string_view path);
/// Reads and parses a file.
Value read_json_file(const std::string& path, const JsonOptions& options = {});

/// Ruby's `JSON.generate`. Keys that are not strings, and rich values, are written as their `to_s`, so convert to
/// rich data first where that matters. Throws Error "json-unwritable" for NaN, infinity and a string that is not UTF-8.
std::string to_json(const Value& value);
/// JSON for any value: a byte that is not UTF-8 becomes U+FFFD, and NaN or infinity a string. One odd line of a
/// command's output must not cost a whole report.
std::string to_lossy_json(const Value& value);
void append_json(std::string& out, const Value& value);
void append_json_string(std::string& out, std::string_view text);
/// Ruby's `JSON.pretty_generate`, with no last newline.
std::string to_pretty_json(const Value& value);

}  // namespace bunraku
