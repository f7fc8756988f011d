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
           const Options& options, const Repository::Meanwhile& meanwhile = {});

  /// Installs the modules that its Puppetfile pins. Call it before anything is compiled. Throws Error.
  void install_modules();
  /// The same, with an Error that is fit to be printed.
  void install_modules_or_advise();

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

  bool is_temporary(std::string_view path) const { return path.starts_with(scratch_ / ""); }
  /// A path in a form that means the same in any tree of any checkout: "./a/b" from the top, or else absolute.
  std::string portable(std::string_view path) const;
  /// A path that `paths` leads to the right place.
  std::string from_portable(std::string_view path) const;

  /// Our temporary directories, each with the directory of the checkout that it stands for.
  const std::vector<std::pair<std::string, std::string>>& stand_ins() const { return stand_ins_; }
  /// `text` with the paths in it as they are written from the root.
  std::string relative(std::string_view text) const;
  FileLine relative(Location location) const {
    return {relative(location.path()), static_cast<uint32_t>(location.line())};
  }
  /// The same for an Error that is to be printed, and so must name no temporary directory.
  Error relative(const Error& error) const;

 private:
  void surround_module(const std::string& name);
  void link_ignored_files() const;
  void link_neighbours() const;
  void make_own_directory(std::string_view path) const;
  void adopt_modules(const std::string& fetched, std::string_view path);
  void map_paths(const Options& options);
  void move_settings();
  void list_stand_ins();

  const Repository& repository_;
  /// Compiled Ruby is cached under its path.
  Scratch scratch_{Scratch::Temporary{"bunraku-preview-", repository_.root()}};
  std::string top_;
  std::string root_;
  std::string branch_;
  bool has_pins_ = false;
  Settings settings_;
  PathMap paths_;
  StringSet pinned_;
  std::vector<std::pair<std::string, std::string>> stand_ins_;
};

}  // namespace bunraku::preview
