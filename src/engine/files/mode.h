#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace bunraku::engine {

/// The bits of a mode such as "644" or "0644"; nothing for any other text.
std::optional<mode_t> numeric_mode(std::string_view text);
/// Whether `text` is numeric, or has the form of "u=rw,go-w".
bool is_valid_mode(std::string_view text);

/// The bits that a valid mode gives to a file that has `current`. On a directory, a numeric mode lets whoever may read
/// also search. Throws Error for an `X` that is not added.
mode_t apply_mode(std::string_view text, mode_t current, bool is_directory);

/// "0644".
std::string mode_text(mode_t mode);

}  // namespace bunraku::engine
