#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "store/store.h"

namespace bunraku {

/// Files that hold the facts and catalogs which a server could not store, until the store is back: for each node the
/// newest of each. They have nothing that the store would leave out. Any number of processes may add, and one drains.
class WriteQueue {
 public:
  explicit WriteQueue(const Settings& settings);

  const std::string& directory() const { return directory_; }

  /// These take what `Store` does.
  void put_facts(const NodeFacts& facts) const;
  void put_catalog(Catalog catalog, std::string_view transaction_uuid, const CatalogDetails& details = {}) const;

  bool empty() const;
  /// Moves what is queued into the store, and returns how many documents that was. Throws Error if the store is still
  /// locked or down. A document that fails for another reason is logged and dropped.
  size_t drain(Store& store) const;
  void forget(std::string_view node) const;

 private:
  std::string path_for(std::string_view node, std::string_view kind) const;
  void write(const std::string& path, Hash entry, EpochMillis time) const;

  std::string directory_;
};

}  // namespace bunraku
