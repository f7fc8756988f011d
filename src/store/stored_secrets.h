#pragma once

// Keeps decrypted eyaml values out of reports. A report may reach another process than the one that compiled its
// catalog, so the store remembers the ciphertexts of each node's last few catalogs.

#include <string_view>

#include "value/value.h"

namespace bunraku {

class Compiler;
class Store;

/// Starts the name of each node's record among the store's shared values.
constexpr std::string_view kCiphertextsPrefix = "eyaml/";

/// Call it after a compile, and before its catalog is applied. Does nothing if no value was decrypted.
void remember_ciphertexts(Store& store, const Compiler& compiler);

/// `report`, which is in Puppet's format, without the values that its node's catalogs were made with. Reads the eyaml
/// keys. If those of the report's own catalog cannot be had, it warns and withholds every title, value and message.
Value without_remembered_secrets(Store& store, const Value& report);
/// `report` without the values that `compiler` has decrypted.
Value without_secrets_of(const Compiler& compiler, const Value& report);

}  // namespace bunraku
