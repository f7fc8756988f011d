#pragma once

#include <set>
#include <vector>

#include "engine/report.h"
#include "engine/run.h"

namespace bunraku::engine {

/// The providers that a run has used so far: each prefetches before its first resource, and finishes after the last.
class ProviderUses {
 public:
  explicit ProviderUses(Run& run) : run_(run) {}

  /// Called at each resource's turn. False if its provider could not prefetch, now or earlier.
  ///
  /// A resource is left out of a prefetch that fails to resolve one of its late values. If that value can be resolved
  /// by the resource's own turn, the provider prefetches again.
  bool prefetch(Resource& resource);
  /// A provider may save its changes only now, so if it fails, so do those of its resources that changed.
  void finish(Report& report);

 private:
  struct Use {
    Provider* provider;
    Symbol type;
    bool failed = false;
    std::set<const Resource*> left_out;
  };

  void prefetch_users(Use& use, Resource& current);
  void leave_out(Use& use, std::vector<Resource*>& users, const UnresolvedValue& unresolved);

  Run& run_;
  std::vector<Use> uses_;
};

}  // namespace bunraku::engine
