#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/file_access.h"
#include "support/scoped_value.h"
#include "support/string_map.h"

namespace bunraku {

/// Makes every path that leads into one directory, by whatever links, lead into a copy of it instead. It assumes that
/// no link changes during one Use.
///
/// The copy may share an entry with the original, by a link to that entry's absolute path.
class PathMap {
 public:
  /// Neither has a link in its parent directories. They may be the same.
  PathMap(std::string original, std::string copy) : original_(std::move(original)), copy_(std::move(copy)) {}

  /// Treats `path`, which need not exist, as a link to `target`.
  void add_alias(const std::string& path, std::string target);
  /// Leaves alone every path that starts with this one.
  void exempt(std::string_view path);

  /// Where `path` leads, without links; `path` itself if it never enters the original.
  std::string resolved(const std::string& path) const;
  /// Like `resolved`, but follows no link once it is in the copy. This is for a path that is shown or compared.
  std::string moved(const std::string& path) const;
  /// `text`, a list of paths or a command line, with each absolute path in it moved.
  std::string moved_within(const std::string& text) const;

  /// Applies `map`, or none if that is null, to what is read through support/files.h and file_access.h, for as
  /// long as this exists. It applies after any PathRedirect, and outlasts those: a compile sets and clears its own
  /// redirect, and must still read the copy.
  class Use {
   public:
    explicit Use(const PathMap* map);

   private:
    ScopedValue<const PathMap*> in_use_;
  };

 private:
  class Walk;

  std::string walk(const std::string& path, bool stops_in_copy) const;

  std::string original_;
  std::string copy_;
  std::vector<std::string> exempt_;
  StringMap<std::string> aliases_;
  mutable StringMap<std::string> link_targets_;  ///< Empty for what is no link.
};

bool paths_are_mapped();

// By the map that is in use. With none they return `path`.
std::string resolved_path(const std::string& path, Links last = Links::Follow);
std::string moved_path(const std::string& path);
std::string with_paths_moved(const std::string& text);

}  // namespace bunraku
