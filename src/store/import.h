#pragma once

#include <cstdint>
#include <string>

#include "support/function_ref.h"

namespace bunraku {

class Store;

struct ImportCounts {
  int64_t facts = 0;
  int64_t outdated_facts = 0;  ///< Not stored, since the store has newer ones.
  int64_t catalogs = 0;
  int64_t reports = 0;
};

/// Stores, in order, a file with one JSON document on each line: facts, a catalog or a report, as Puppet writes them.
/// Facts may have an `environment` beside their `name` and `values`; if not, they are in `environment`.
/// Each document counts as made when the file was, except facts that have a `timestamp`.
///
/// Throws Error with the line of the first error. Earlier lines may have been stored, and can be stored again.
ImportCounts import_documents(Store& store, const std::string& path, const std::string& environment,
                              FunctionRef<void(int lines)> progress);

}  // namespace bunraku
