#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/files/staged_file.h"
#include "engine/types/file/content.h"
#include "engine/types/file/file_spec.h"
#include "support/string_map.h"

namespace bunraku::engine {

enum class Ownership : uint8_t { User, Group };

/// Remembers the numbers of accounts until the run changes something, since most files name the same few.
class OwnerCache {
 public:
  explicit OwnerCache(const Run& run) : run_(run) {}
  std::optional<uint32_t> number(Ownership role, const Value& account);

 private:
  const Run& run_;
  uint64_t change_count_ = 0;
  StringMap<std::optional<uint32_t>> users_;
  StringMap<std::optional<uint32_t>> groups_;
};

/// A file resource during its turn: what is on the disk, and the ways to change that.
class ManagedFile : NonCopyable {
 public:
  /// Looks at the disk, and at the source, which decides the kind of file and may give its owner and mode.
  ManagedFile(Resource& resource, FileSpec spec, OwnerCache& owners);

  Resource& resource() const { return resource_; }
  const FileSpec& spec() const { return spec_; }
  bool exists() const { return status_.st_mode != 0; }
  /// "absent", or see `kind_name`. With `links => follow`, this and the next two are about what a link leads to.
  std::string_view kind() const { return exists() ? kind_name(status_) : "absent"; }
  const FileStatus& status() const { return status_; }
  const PathHandle& handle() const;
  /// Null unless the contents are managed.
  Content* content() { return content_ ? &*content_ : nullptr; }

  /// The numbers of the accounts that are acceptable, the preferred one first. Throws Error for an unknown name.
  std::vector<uint32_t> wanted_numbers(Ownership role) const;
  bool owned_as_wanted(Ownership role) const;
  /// The parts that are not wanted are as in `current`.
  SecurityLabel wanted_label(const SecurityLabel& current) const;

  /// Whether a file that should be absent stays all the same: a directory without `force`, or what no longer matches
  /// its `tidy`.
  bool is_spared() const;

  // The first four also back up what they replace, and see to owner, mode and label.
  void remove();
  void write();
  void make_directory();
  void make_link();
  void fix_ownership(Ownership role);
  void fix_mode();
  void fix_label();

 private:
  void inspect();
  SourceFile find_first_source() const;
  void adopt_source();
  void adopt_permissions(const FileStatus& source);
  void adopt_literal();
  PathHandle prepare_replacement();
  StagedFile::Attributes new_file_attributes() const;
  void validate(const PathHandle& staged) const;
  void finish_change();

  Resource& resource_;
  FileSpec spec_;
  OwnerCache& owners_;
  std::optional<PathHandle> handle_;
  FileStatus status_{};
  std::optional<Content> content_;
};

/// The properties that a file manages or audits. They keep `file` alive.
CurrentState read_file_properties(const std::shared_ptr<ManagedFile>& file);

}  // namespace bunraku::engine
