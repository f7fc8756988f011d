#pragma once

#include <sys/stat.h>

#include <string>

#include "support/function_ref.h"

namespace bunraku {

// Whole directories. None of these follows a link at or below the path that it is given. They throw Error naming the
// path.

/// Whether anything has this name, even a link that leads nowhere.
bool entry_exists(const std::string& path);
/// The status of a file that must exist.
struct stat entry_status(const std::string& path);
/// Removes a file, a link, or a directory with all that it holds. It may be absent.
void remove_tree(const std::string& path);
/// Renames to a path that is free and on the same file system. A directory that cannot be renamed there, as in the
/// lower layer of a container, is copied and then removed.
void move_entry(const std::string& from, const std::string& to);

/// Visits everything below `directory` in the order of its names, a directory before what it holds. `visit` gets the
/// path from `directory`, and returns whether to enter a directory.
void walk_tree(const std::string& directory, FunctionRef<bool(const std::string&, const struct stat&)> visit);

bool is_symbolic_link(const std::string& path);
void make_symbolic_link(const std::string& target, const std::string& path);
/// Where a link points; empty if there is no link to read.
std::string link_target(const std::string& path);
/// The same for a path that must be a link.
std::string read_link(const std::string& path);
/// The same for a name in an open directory, or with an empty name for the open link itself. `path` is for errors.
std::string read_link_at(int directory, const char* name, std::string_view path);

}  // namespace bunraku
