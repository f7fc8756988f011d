#pragma once

#include <vector>

#include "compiler/provenance.h"
#include "support/error.h"

namespace bunraku {
class LocalFiles;
}

namespace bunraku::preview {

/// The error for a resource with these `urls` as its `source`, if none exists.
std::optional<Error> find_missing_source(const Array& urls, LocalFiles& files);

/// Where a compile made one resource depend on another.
struct Dependency {
  const Declaration* resource;
  Value references;
  Location location;
};

// What lets a catalog compile, and then fails on the node. `compiler` has just made `catalog`.

std::vector<Error> find_cycles(Compiler& compiler, const Catalog& catalog, const std::vector<Dependency>& dependencies);
/// A mount that this machine's fileserver.conf does not have is given the benefit of the doubt.
std::vector<Error> find_missing_sources(Compiler& compiler);
/// The values that our engine refuses before it changes anything, as far as that does not depend on the node's
/// providers.
std::vector<Error> find_refused_values(Compiler& compiler, const Catalog& catalog);
/// Our engine refuses these resources, but Puppet's agents would write the placeholder of a Sensitive value.
std::vector<Error> find_placeholders(const Catalog& catalog);

}  // namespace bunraku::preview
