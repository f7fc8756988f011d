#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.h"

namespace bunraku::ruby {

/// Ruby's view of one run. Ruby knows each resource by a number that no other run uses, so a resource that a module
/// keeps for too long gives an error and not a crash.
class Bridge : NonCopyable {
 public:
  /// That of the run under way, or null.
  static Bridge* active() { return newest_; }
  /// The same, but outside a run it is that of a spare one with an empty catalog: facts create native resources just
  /// to learn their providers.
  static Bridge& current();

  explicit Bridge(engine::Run& run) : run_(run) {}
  ~Bridge();

  engine::Run& run() const { return run_; }
  /// Tells runs apart.
  int64_t serial() const { return serial_; }

  /// Undef for null.
  Value identify(const engine::Resource* resource) const;
  Value identify(const std::vector<engine::Resource*>& resources) const;
  engine::Resource& resource(const Value& id) const;
  std::vector<engine::Resource*> resources(const Value& ids) const;

 private:
  class SpareRun;

  static inline Bridge* newest_ = nullptr;
  static inline int64_t count_ = 0;
  engine::Run& run_;
  Bridge* outer_ = std::exchange(newest_, this);
  int64_t serial_ = ++count_;
};

/// A resource's parameters as declared, by name.
Value parameters_of(const engine::Resource& resource);

void define_run_callbacks();
void define_parent_callbacks();
void define_file_callbacks();
void define_command_callbacks();

}  // namespace bunraku::ruby
