#pragma once

#include "catalog/node_store.h"

// Requests that module code makes of PuppetDB's API during a compile, which the compile's store answers.
namespace bunraku {

/// For a NodeStore that stands in front of another, and so is asked in its place.
class StoreRequestWatcher {
 public:
  virtual Value request(const Value& parts) = 0;

 protected:
  ~StoreRequestWatcher() = default;
};

/// `parts` is a Hash of Strings: `method`, `path`, `fields` and `body`. The result is an Array of the status, a Hash of
/// headers and the body. Throws Error if the store is locked, down or broken: module code could take that for no rows.
Value request_of_store(NodeStore& store, const Value& parts);

/// Lets `Bunraku::StoreTransfer` make such requests.
void define_store_callbacks();

}  // namespace bunraku
