#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace bunraku {

/// Keeps deploys from changing the code that a compile is reading. Every Environment has one, held from the start.
///
/// Deployed code is plain folders at their usual paths. A deploy prepares everything aside, holds new readers back,
/// waits until the pins are released, and only then renames the new folders into place (tree_change.h). It waits
/// `kDeployPatience` seconds at most, because a reader may be stuck, or be the `apply` that started it. A reader that
/// outstays this learns of it from `current`, and must throw its result away.
///
/// A command that compiles once needs to do nothing: the compiler calls `verify`. A process that lives on must not
/// hold the pin while it is idle:
///
///     environment.pin().release();                   // after loading, and before forking
///     for each request:
///       if (!environment.pin().hold()) retire();     // deployed since: this process's code is out of date
///       serve();                                     // on Error "tree-replaced": retire, and have another serve it
///       environment.pin().release();
///
/// Where nothing was ever deployed, each call costs a few failed `stat`s and locks nothing.
class TreePin {
 public:
  /// Pins the folder `root` too, which is one that may hold a Puppetfile. Waits while a deploy is renaming.
  void add(const std::string& root);

  /// Pins again. If a deploy has come since `add`, returns false and holds nothing.
  bool hold();
  void release();
  /// Whether no deploy has changed the code since `add`. Takes no lock and never waits.
  bool current() const;
  /// Throws Error "tree-replaced" unless `current`.
  void verify() const;

 private:
  struct Tree {
    std::string root;
    std::string stamp;
    Descriptor gate;
  };

  std::vector<Tree> trees_;
};

constexpr int kDeployPatience = 5;

/// A text that changes whenever a deploy changes anything in `root`, an environment's folder; empty if none ever did.
/// It is for a process that has no Environment, and costs one or two `stat`s.
std::string deploy_stamp(const std::string& root);

}  // namespace bunraku
