#pragma once

#include <span>
#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

// PQL means what PostgreSQL's type jsonb does, so SQLite is given the same operations on JSON text.
namespace pql {

/// Reads a JSON column. Keys come in jsonb's order, the shorter first, as they do from PuppetDB.
Value read_jsonb(std::string_view text);
/// Adds the same as compact JSON, without building values.
void append_jsonb(std::string& out, std::string_view text);

/// A function that SqlWriter uses for SQLite. It is not called if its first argument is NULL, and the result is NULL.
struct SqlFunction {
  const char* name;
  Value (*call)(const Array& arguments);
};
std::span<const SqlFunction> jsonb_functions();

}  // namespace pql
}  // namespace bunraku
