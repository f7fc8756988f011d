#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/environment.h"
#include "preview/code_tree.h"
#include "support/log.h"
#include "support/scoped_value.h"

namespace bunraku::preview {

/// A site's own module may have metadata too, but it has no home page, and is usually kept apart in `site-modules`.
bool looks_published(const Module& module);

/// Which code is the repository's to answer for.
class Site {
 public:
  Site(const CodeTree& tree, const Environment& environment);

  /// The directories of the modules that are in the repository, and not from its Puppetfile.
  const std::vector<std::string>& modules() const { return modules_; }
  /// With its last slash.
  const std::string& root() const { return root_; }
  bool holds(std::string_view path) const { return path.starts_with(root_); }
  /// Whether the file is in the repository, and in no module of somebody else's. A copy of such a module must work, but
  /// what is unused in it is not reported.
  bool wrote(std::string_view path) const;
  /// The directories of those modules, from the root.
  std::vector<std::string> foreign_modules() const;

 private:
  std::string root_;
  std::vector<std::string> modules_;
  std::vector<std::string> foreign_;  ///< Directories, each with its last slash.
};

/// The files below a directory that have one of the suffixes, sorted. Hidden ones, such as an editor's, are left out.
std::vector<std::string> files_ending(const std::string& directory, std::initializer_list<std::string_view> suffixes);

/// Keeps the log off the terminal while the result lives, unless --verbose is given.
inline ScopedValue<bool> quiet_console() {
  return {log::options().console, log::options().console && log::enabled(log::Level::Info)};
}

/// Keeps the warnings about the site's own files that are logged while it lives, and keeps all off the terminal.
class WarningTrap final : private log::Sink {
 public:
  /// `site` must outlive it.
  explicit WarningTrap(const Site& site) : site_(site) {}

  std::vector<Error> warnings;

 private:
  void write(const log::Entry& entry) override;

  const Site& site_;
  ScopedValue<bool> quiet_ = quiet_console();
};

}  // namespace bunraku::preview
