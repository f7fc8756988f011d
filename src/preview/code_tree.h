#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "environment/settings.h"
#include "preview/options.h"
#include "preview/repository.h"
#include "preview/wording.h"
#include "support/error.h"
#include "support/path_map.h"
#include "support/scratch.h"

namespace bunraku::preview {

/// For an Error of `install_modules`.
constexpr std::string_view kInstalledModulesAdvice = "--installed-modules uses those in the checkout instead";

/// One version of a control repository as an environment that can be compiled, made in a temporary directory of its
/// own.
class CodeTree : NonCopyable {
 public:
  /// Without a `revision`, the working tree. `repository` must outlive it.
  CodeTree(const Repository& repository, const std::optional<Revision>& revision, const Settings& settings,
           const Options& options);

  /// Installs the modules that its Puppetfile pins. Call it before anything is compiled. Throws Error.
  void install_modules();

  const Repository& repository() const { return repository_; }
  const std::string& root() const { return root_; }
  /// They make `root` the environment, and every path into the checkout a path into this tree.
  const Settings& settings() const { return settings_; }
  /// Leads every other path into the checkout, or into its deployed copy, into this tree. Use it while compiling.
  const PathMap& paths() const { return paths_; }
  /// Whether `path` leads to something that belongs to a revision: in this tree, and not ignored by git.
  bool holds(const std::string& path) const;
  /// Whether the Puppetfile put this directory here.
  bool is_pinned(std::string_view directory) const { return pinned_.contains(directory); }

  /// Our temporary directories, each with the directory of the checkout that it stands for.
  std::vector<std::pair<std::string, std::string>> stand_ins() const;
  /// `text` with the paths in it as they are written from the root.
  std::string relative(std::string_view text) const;
  FileLine relative(Location location) const {
    return {relative(location.path()), static_cast<uint32_t>(location.line())};
  }
  /// The same for an Error that is to be printed, and so must name no temporary directory.
  Error relative(const Error& error) const;

 private:
  void link_ignored_files() const;
  void link_neighbours() const;
  void make_own_directory(std::string_view path) const;
  void adopt_modules(const std::string& fetched, std::string_view path);
  void map_paths(const Options& options);
  void move_settings();

  const Repository& repository_;
  Scratch scratch_{Scratch::Temporary{"bunraku-preview-"}};
  std::string top_;
  std::string root_;
  std::string branch_;
  bool has_pins_ = false;
  Settings settings_;
  PathMap paths_;
  StringSet pinned_;
};

}  // namespace bunraku::preview
