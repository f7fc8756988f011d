#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "environment/lock_file.h"

namespace bunraku {

struct ListedFile {
  enum class Type : char { File = 'f', Program = 'x', Link = 'l', Directory = 'd' };

  std::string path;  ///< From the top, which is itself "."
  Type type = Type::File;
  int64_t size = 0;
  int64_t modified = 0;  ///< Nanoseconds. While it and the size stand, the contents are not read.
  std::string digest;

  bool same_contents(const ListedFile& other) const { return type == other.type && digest == other.digest; }
};

/// Everything in a directory but its `.git`, each directory before what it holds.
using Listing = std::vector<ListedFile>;

Listing list_files(const std::string& directory);
/// Whether what is at `file`'s path in `directory` still has those contents.
bool is_as_listed(const std::string& directory, const ListedFile& file);
/// The paths in `directory` that were changed, removed or added since it was listed.
std::vector<std::string> changed_files(const std::string& directory, const Listing& listing);

/// What a deploy put in a directory, by which a later one knows that the directory is its own and has not been edited.
struct Record {
  LockedModule pin;
  bool without_spec = false;
  Listing files;
};

/// Nothing if it is absent or damaged. Throws Error if a newer release wrote it.
std::optional<Record> read_record(const std::string& path);
std::string record_text(const Record& record);

}  // namespace bunraku
