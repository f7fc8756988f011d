#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/source.h"

namespace bunraku {

/// A Puppetfile's declarations as they were written, before validation.
struct PuppetfileCall {
  struct Argument {
    enum class Type : uint8_t { Nil, String, Symbol, Other };

    Type type = Type::Nil;
    std::string text;
    std::string key;  ///< Empty unless it is an option.
    Location location;
  };

  std::string name;
  std::vector<Argument> arguments;
  Location location;
};

/// Reads a registered source that holds only declarations with literal arguments; nothing if it holds more. Throws
/// Error for a missing comma.
std::optional<std::vector<PuppetfileCall>> read_plain_calls(uint32_t file);
/// Runs a registered source in a Ruby process, as the file `path`. Throws Error, with the line, for what it raises.
std::vector<PuppetfileCall> evaluate_calls(uint32_t file, const std::string& path);

}  // namespace bunraku
