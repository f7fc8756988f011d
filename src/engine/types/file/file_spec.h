#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/selinux.h"
#include "engine/files/source.h"
#include "engine/files/tree.h"
#include "engine/resource.h"

namespace bunraku::engine {

/// What a file resource asks for, checked and with defaults filled in. Where a property has several values, any of
/// them is in sync, and the first is the one to set.
struct FileSpec {
  enum class Recursion : uint8_t { None, Local, Remote };

  std::string path;
  /// "absent", "present", "file", "directory", "link", or empty to leave that alone.
  std::string_view ensure;
  Value content;
  std::vector<std::string> sources;
  std::vector<std::string> targets;
  Array owners;
  Array groups;
  std::vector<std::string> modes;
  SecurityLabel label;
  bool default_label = true;

  const ChecksumKind* checksum = nullptr;
  bool trusts_etag = false;
  std::optional<std::string> checksum_value;
  /// A suffix that starts with a dot, the name of a filebucket, or empty for none.
  std::string backup;
  std::string_view source_permissions;
  std::optional<std::string> staging_location;
  std::optional<std::string> validate_command;
  std::string validate_marker;
  bool replace = true;
  bool force = false;
  bool show_diff = true;

  Recursion recursion = Recursion::None;
  /// `tree.links` holds for the file itself too.
  TreeOptions tree;
  bool purge = false;
  bool all_sources = false;
  /// The source, where a recursion has found it already.
  std::optional<SourceFile> found_source;
  /// Only for what a `tidy` removes: whether the file, as it is by its turn, still matches. A directory must be empty.
  std::function<bool(const FileStatus&)> still_untidy;

  /// Whether a file with the type and permissions in `current` needs no new mode.
  bool accepts_mode(mode_t current) const;
};

/// How to look for the sources of `file`.
SourceOptions source_options(const Resource& file, const FileSpec& spec);

/// Throws Error for a bad attribute, or for attributes that contradict each other.
FileSpec parse_file_spec(Resource& file);

}  // namespace bunraku::engine
