#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/node_store.h"
#include "pipeline/store_requests.h"
#include "preview/reach/fingerprint.h"

namespace bunraku::preview {

/// Passes a compile's questions on to a store, and keeps each with the fingerprint of its answer.
class WatchedStore final : public NodeStore, public StoreRequestWatcher {
 public:
  /// `store` must outlive it.
  explicit WatchedStore(NodeStore& store) : store_(store) {}

  std::vector<ExportedResource> exported(std::string_view type, const ExportFilter& filter,
                                         std::string_view asker) override;
  Value query(std::string_view text) override;
  Value request(const Value& parts) override;

  /// What the store now answers to one of the `questions`.
  Fingerprint ask_again(std::string_view question);

  std::vector<std::pair<std::string, Fingerprint>> questions;

 private:
  template <class Ask>
  auto watch(const Value& question, const Ask& ask);

  NodeStore& store_;
};

}  // namespace bunraku::preview
