#pragma once

// Keeps decrypted eyaml values out of reports. A report may reach another process than the one that compiled its
// catalog, so the store remembers the ciphertexts of each node's last few catalogs.

#include <string_view>
#include <vector>

#include "hiera/eyaml.h"

namespace bunraku {

class Store;
struct ExportedResource;

/// Starts the name of each node's record among the store's shared values.
constexpr std::string_view kCiphertextsPrefix = "eyaml/";
inline std::string ciphertexts_name(std::string_view node) { return std::string(kCiphertextsPrefix).append(node); }

/// Call it with what a compile decrypted, before its catalog is applied. Does nothing if `values` is empty.
void remember_ciphertexts(Store& store, std::string_view node, const std::vector<hiera::Decrypted>& values);

/// The names in those of a stored export's `tags` that say where it has decrypted text.
std::vector<std::string> decrypted_parameters(const Value& tags);
/// Gives each of `exports` that has decrypted text its exporter's ciphertexts.
void add_ciphertexts(Store& store, std::vector<ExportedResource>& exports);

/// `report`, which is in Puppet's format, without the values that its node's catalogs were made with. Reads the eyaml
/// keys. If those of the report's own catalog cannot be had, it warns and withholds every title, value and message.
Value without_remembered_secrets(Store& store, const Value& report);

}  // namespace bunraku
