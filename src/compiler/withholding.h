#pragma once

// What a store is not given of a catalog, and what keeps other catalogs from being built on the gaps.

#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "hiera/eyaml.h"
#include "support/error.h"

namespace bunraku {

class Compiler;
struct ExportedResource;

/// Stands in a stored catalog for a string that held decrypted text.
constexpr std::string_view kWithheldText = "[decrypted value redacted]";

/// With the name of a parameter after it, or "title": the tag of a stored export that has decrypted text there.
constexpr std::string_view kDecryptedTagPrefix = "decrypted:";

/// Takes `values` out of every resource that is not exported, and tags the exports that have them.
void withhold_decrypted_text(Catalog& catalog, const std::vector<hiera::Decrypted>& values);
/// Makes the decrypted text in a resource that is being collected as secret as the compile's own.
void adopt_decrypted_text(Compiler& compiler, const ExportedResource& offered);

/// Whether `kWithheldText` is in a string of `value`, at any depth.
bool holds_withheld_text(const Value& value);
/// Throws Error if a resource would be applied or exported with `kWithheldText` from the answer to a query.
void check_nothing_withheld_is_used(Compiler& compiler);

/// A warning for each Sensitive parameter of an exported resource, which no collector will get.
std::vector<Error> find_sensitive_exports(Compiler& compiler);

// Agents repeat a catalog's UUID in their reports. So the UUID of a catalog that was made with decrypted values is of
// version 8, and ends in a mark by which the server knows what to take out of those reports.

/// A short digest of the ciphertexts.
std::string mark_of(const std::vector<hiera::Decrypted>& values);
/// A new UUID, which is marked unless there are no `values`.
std::string new_catalog_uuid(const std::vector<hiera::Decrypted>& values);
/// Empty if `uuid` has no mark.
std::string_view mark_in_uuid(std::string_view uuid);

}  // namespace bunraku
