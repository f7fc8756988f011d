#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classify/config.h"
#include "classify/entity.h"
#include "support/file_stamp.h"
#include "support/string_map.h"

namespace bunraku::inventory {

/// The files of an inventory, by name. Each is read and parsed on first use, and compared with the disk on its first
/// use in each later round.
class Storage {
 public:
  struct File {
    std::string name;
    std::string path;
    /// What `class_mappings_match_path` matches.
    std::string path_name;
    uint64_t round = 0;
    std::optional<FileStamp> stamp;  ///< Nothing if a further edit might not change it.
    uint32_t source = 0;
    Ref<const Entity> entity;
  };

  /// Throws Error for a kind of storage other than a directory.
  explicit Storage(Config config);

  const Config& config() const { return config_; }
  void start_round() { ++round_; }
  uint64_t round() const { return round_; }
  /// Compares all that has been read with the disk, and returns a number that differs after any change.
  uint64_t edition();

  /// By name, unless the configuration asks for the file system's order. Pointers last until the next round.
  const std::vector<File*>& nodes() { return listed(nodes_).order; }
  const std::vector<File*>& classes() { return listed(classes_).order; }
  /// Null if there is none.
  File* find_node(std::string_view name) { return find(nodes_, name); }
  File* find_class(std::string_view name) { return find(classes_, name); }
  /// Throws Error "node-not-found".
  File& require_node(std::string_view name);

  std::string_view text(File& file);
  const Ref<const Entity>& entity(File& file);
  /// A digest of the configuration, and the name and contents of every class.
  const std::string& classes_digest();

 private:
  struct Directory {
    std::string path;
    std::optional<FileStamp> stamp;
  };

  struct Tree {
    std::string root;
    bool holds_nodes = false;
    uint64_t round = 0;
    std::vector<Directory> directories;
    StringMap<File> files;
    std::vector<File*> order;
  };

  Tree& listed(Tree& tree);
  File* find(Tree& tree, std::string_view name);
  void list_again(Tree& tree);
  void scan_directory(Tree& tree, const std::string& relative, std::vector<FileStamp>& ancestors) const;
  void add_file(Tree& tree, const std::string& relative, std::string_view file_name) const;

  Config config_;
  uint64_t round_ = 1;
  uint64_t edition_ = 0;
  Tree nodes_;
  Tree classes_;
  std::string classes_digest_;
  uint64_t digest_round_ = 0;
};

std::vector<std::string> names_of(const std::vector<Storage::File*>& files);

}  // namespace bunraku::inventory
