#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/code_version.h"
#include "support/files.h"
#include "support/path_redirect.h"

namespace bunraku {

/// Keeps a reader on one version of the code. Every Environment has one, held from the start.
///
/// Deployed code is plain directories at their usual paths. A deploy prepares everything aside, holds new readers back,
/// waits until the pins are released, and only then renames the new directories into place (tree_change.h). It waits
/// `kDeployWaitSeconds` seconds at most, because a reader may be stuck. A reader that takes longer learns of the deploy
/// from `current`, and must throw its result away.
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
/// A run lasts too long to hold a deploy back. It takes a `lease`, and after compiling calls `follow`. From then on it
/// reads the code through a PathRedirect to this pin, which finds its version wherever a deploy has put it.
///
/// Where nothing was ever deployed, each call costs a few failed `stat`s and locks nothing.
class TreePin final : public PathRedirect::Map {
 public:
  /// Pins the directory `root` too, which is one that may hold a Puppetfile. Waits while a deploy is renaming.
  void add(const std::string& root);
  /// The same for a version that may have been replaced. Throws Error "code-version-gone" unless it was then kept.
  void add(const TreeVersion& version);
  std::vector<TreeVersion> versions() const;

  /// Pins again. If a deploy has come since `add`, returns false and holds nothing.
  bool hold();
  void release();
  /// Whether the code is still where `add` found it. Takes no lock and never waits.
  bool current() const;
  /// Throws Error "tree-replaced" unless `current`.
  void verify() const;

  /// From now on, deploys keep this version.
  void lease();
  /// Verifies, and releases for good.
  void follow();

  /// Whether any of the code is read from a kept version.
  bool reads_kept() const;
  /// Where a file of this version is. For one that a deploy has replaced and not kept, throws "code-version-gone".
  std::string locate(const std::string& path) override;
  void refresh(const std::string& path) override;
  /// As `locate`, but the answer holds through later deploys, since it may lead through a stand-in (kept_trees.h).
  std::string lasting_path(const std::string& path) const;
  /// Turns the paths of kept versions in a string back into the usual ones.
  void restore_paths(std::string& text) const;

 private:
  struct Tree {
    TreeVersion version;
    std::string gate_path;
    Descriptor gate{-1};
    std::string real_root;  ///< Ruby resolves the links in a path. Empty until it may ask.
    bool replaced = false;
    std::string kept;  ///< Where a replaced one is; empty if it is lost.

    /// What follows the root in `path`, if that is within it.
    std::optional<std::string_view> below(std::string_view path) const;
    bool is_intact() const;
  };

  const Tree* replaced_tree_of(const std::string& path) const;

  std::vector<Tree> trees_;
  std::vector<VersionLease> leases_;
  bool following_ = false;
};

constexpr int kDeployWaitSeconds = 5;

}  // namespace bunraku
