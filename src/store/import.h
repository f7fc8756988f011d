#pragma once

#include <cstdint>
#include <string>

#include "support/function_ref.h"

namespace bunraku {

class Settings;

constexpr size_t kImportBatchBytes = size_t{4} << 20;
constexpr size_t kLargestImportedDocument = size_t{256} << 20;

struct ImportCounts {
  int64_t facts = 0;
  int64_t outdated_facts = 0;  ///< Not stored, since the store has newer ones.
  int64_t catalogs = 0;
  int64_t reports = 0;
  // These two are counted only for an archive.
  int64_t known_reports = 0;
  int64_t failures = 0;
};

/// Stores a file, which may be a pipe. A gzipped one is PuppetDB's archive (archive_import.h), and goes into our own
/// tables even if the site has a PuppetDB.
///
/// Any other has one JSON document on each line: facts, a catalog or a report, as Puppet writes them. Facts may have an
/// `environment` beside their `name` and `values`; if not, they are in that of `settings`. Each document counts as made
/// when the file was, except facts that have a `timestamp`. Throws Error with the line of the first error. Earlier
/// lines may have been stored, and can be stored again.
ImportCounts import_file(const Settings& settings, const std::string& path, FunctionRef<void(int documents)> progress);

}  // namespace bunraku
