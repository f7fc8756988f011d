#pragma once

#include <memory>
#include <vector>

#include "compiler/scope.h"

namespace bunraku::ruby {

/// The frames of local variables that one call into Ruby has opened. Those that it leaves open end with the call, so
/// they always nest within the evaluator's own.
class OpenFrames : NonCopyable {
 public:
  OpenFrames() = default;
  ~OpenFrames() { keep(0); }

  size_t size() const { return frames_.size(); }
  void open(Scope& scope, Scope::LocalFrame::Sees sees) {
    frames_.push_back(std::make_unique<Scope::LocalFrame>(scope, sees));
  }
  /// Closes all but the first `count`.
  void keep(size_t count) {
    while (frames_.size() > count) frames_.pop_back();
  }

 private:
  std::vector<std::unique_ptr<Scope::LocalFrame>> frames_;
};

}  // namespace bunraku::ruby
