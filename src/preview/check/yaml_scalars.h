#pragma once

#include <string>
#include <vector>

#include "support/error.h"

namespace bunraku::preview {

/// An unquoted scalar that YAML reads as something other than what it seems to say: `0750`, `NO`, `3.10`, `22:22`.
struct LossyScalar {
  std::string text;
  std::string meaning;            ///< "the number 488".
  std::string kind;               ///< "a number".
  std::vector<std::string> keys;  ///< The keys that lead to it from the top.
  Location location;

  /// If it `is_secret`, or a key on the way suggests so, the words leave out the value.
  Error warning(bool is_secret) const;
};

enum class YamlDialect : uint8_t { Ruby, Python };

/// For a file that parses. Hiera reads as Ruby does, and the inventory as Python does.
std::vector<LossyScalar> find_lossy_scalars(const std::string& path, YamlDialect dialect);

}  // namespace bunraku::preview
