#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hiera/data_file.h"
#include "hiera/search.h"

namespace bunraku::hiera {

// The built-in backends.

/// The option `path` of a built-in `data_hash` function. Throws Error if it is missing, or is not the only one.
std::string path_in_options(std::string_view function, const Hash& options);
/// A data file's frozen Hash. A YAML file that holds something else counts as empty, with a warning.
Value read_data_hash(Lookup& lookup, const std::string& path, Format format);
/// A key's value in an eyaml file, decrypted and interpolated.
std::optional<Value> find_in_eyaml(const Value& key, const Hash& options, const Search& search);

/// Runs a built-in backend for a backend that builds on it. The last of `arguments` is that backend's context, and the
/// one before it a Hash of options. Throws Error or NotFound.
Value call_builtin_backend(std::string_view function, std::span<const Value> arguments);

}  // namespace bunraku::hiera
