#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hiera/config.h"
#include "hiera/data_file.h"
#include "support/file_stamp.h"
#include "support/string_map.h"

namespace bunraku::hiera {

/// Nothing if there is no such file. Throws Error if that cannot be known.
std::optional<FileStamp> data_file_stamp(const std::string& path);

/// Whether a compile depends only on those entries of such a file that it looks up.
inline bool is_logged_by_key(Format format) { return format == Format::Yaml || format == Format::Json; }

/// Parsed configurations and data files, kept between compiles. Each compile is a round, which checks a file once, when
/// it first needs it, and reads it again if it has changed.
class Cache {
 public:
  void start_round() { ++round_; }

  bool exists(const std::string& path) { return entry(path).stamp.has_value(); }
  /// The caller tells the InputLog which keys it reads, or that it reads the whole file.
  Ref<const DataFile> data(const std::string& path, Format format);
  Ref<const Config> config(const std::string& path);

  /// What backends have made of files with `cached_file_data`, by path. The caller checks the stamp.
  struct BackendFile {
    std::optional<FileStamp> stamp;
    Value data;
  };
  StringMap<BackendFile>& backend_files() { return backend_files_; }

 private:
  struct Entry {
    uint64_t round = 0;
    std::optional<FileStamp> stamp;
    bool doubtful = false;  ///< Read so soon after an edit that another might leave the stamp as it is.
    Ref<const DataFile> data;
    Ref<const Config> config;
  };

  Entry& entry(const std::string& path);

  uint64_t round_ = 1;
  StringMap<Entry> entries_;
  StringMap<BackendFile> backend_files_;
};

}  // namespace bunraku::hiera
