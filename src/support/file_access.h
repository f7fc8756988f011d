#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"

// "There is no such file" is an answer, and "the system will not say" is an error. A compile that took the second for
// the first would use the next Hiera level, or the next module's copy, and give a wrong catalog.
namespace bunraku {

enum class Links : bool { Follow, Keep };

/// Nothing if the path leads nowhere. Throws Error if that cannot be known, as behind a closed directory.
std::optional<struct stat> examine_path(const std::string& path, Links links = Links::Follow);

/// Throws Error unless this process may read the file. For files that Ruby or another program will open.
void require_readable(const std::string& path);

/// Whether the path is known to exist. Only for guesses about the machine, never for something that will be read.
bool is_visible(const std::string& path);

/// Whether the error is a `system_failure`, and so says nothing about a file's contents.
bool is_system_failure(const Error& error);

/// The directory at the top of a file system that only root may enter. It never holds code or data.
constexpr std::string_view kLostAndFound = "lost+found";

}  // namespace bunraku
