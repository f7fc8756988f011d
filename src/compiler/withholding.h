#pragma once

// What a store is not given of a catalog, and what keeps other catalogs from being built on the gaps.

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

/// What a store is given of `catalog`, which is just as `compiler` made it: it has the exports that the node did not
/// itself collect too, and each name that differs from its title as an `alias`. Sensitive values are still in it,
/// wrapped. Decrypted eyaml values are only in exported resources.
Catalog catalog_for_store(Compiler& compiler, Catalog catalog);

/// Takes `values` out of every resource that is not exported, and tags the exports that have them.
void withhold_decrypted_text(Catalog& catalog, const std::vector<hiera::Decrypted>& values);

/// Whether a string that is only a piece of a value counts too. It must not for a catalog that is sent: a node whose
/// facts come back in its catalog could spell out, a character at a time, a value that it was never given.
enum class Pieces : bool { Ignored, Included };
/// The parts of the catalog's titles and parameters that hold one of `values`, each once and as it is written there.
std::vector<std::string> decrypted_text_in(const Catalog& catalog, const std::vector<hiera::Decrypted>& values,
                                           Pieces pieces);
/// Makes the decrypted text in a resource that is being collected as secret as the compile's own.
void adopt_decrypted_text(Compiler& compiler, const ExportedResource& offered);

/// Whether `kWithheldText` is in a string of `value`, at any depth.
bool holds_withheld_text(const Value& value);
/// Throws Error if a resource would be applied or exported with `kWithheldText` from the answer to a query.
void check_nothing_withheld_is_used(Compiler& compiler);

/// A warning for each Sensitive parameter of an exported resource, which no collector will get.
std::vector<Error> find_sensitive_exports(Compiler& compiler);

}  // namespace bunraku
