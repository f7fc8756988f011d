#pragma once

#include <string_view>

#include "value/value.h"

// The decrypted eyaml values of the catalog that this process applies.
namespace bunraku {

/// From now on, keeps `text` and its derived forms out of the log, as one of the `decrypted_secrets`. A short word or
/// number, such as "admin", is hidden only where it stands alone, and fewer than four bytes not at all: otherwise
/// they would turn up in every line, and be plain from what is missing.
void hide_decrypted_text(std::string_view text);

/// A report in Puppet's format, without any such text.
Value without_hidden_text(const Value& report);

}  // namespace bunraku
