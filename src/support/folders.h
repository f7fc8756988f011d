#pragma once

#include <sys/stat.h>

#include <string>

#include "support/function_ref.h"

namespace bunraku {

// Whole folders. None of these follows a link at or below the path that it is given. They throw Error naming the path.

/// Whether anything has this name, even a link that leads nowhere.
bool entry_exists(const std::string& path);
/// Removes a file, a link, or a folder with all that it holds. It may be absent.
void remove_tree(const std::string& path);
/// Renames to a path that is free and on the same file system. A folder that cannot be renamed there, as in the lower
/// layer of a container, is copied and then removed.
void move_entry(const std::string& from, const std::string& to);

/// Visits everything below `folder` in the order of its names, a folder before what it holds. `visit` gets the path
/// from `folder`, and returns whether to enter a folder.
void walk_tree(const std::string& folder, FunctionRef<bool(const std::string&, const struct stat&)> visit);
/// Where a link points.
std::string read_link(const std::string& path);

}  // namespace bunraku
