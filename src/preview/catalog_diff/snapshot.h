#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "preview/catalog_diff/change.h"
#include "preview/dependencies.h"

namespace bunraku::preview {

/// What a `source` parameter would deliver.
struct SourceContent {
  std::string path;    ///< Empty if there is no such file.
  std::string digest;  ///< Of the file, or of all that is below the directory.
  bool is_directory = false;
  /// A line for each file that may be executed, which is all that git keeps of a mode.
  std::string executables;
};

/// Where a catalog was compiled, as far as that bears on comparing it.
class SnapshotContext {
 public:
  /// Null for a URL that no module serves.
  virtual const SourceContent* find_source(std::string_view url) = 0;
  /// The links below a source's directory, by their paths from it, that lead to something of the revision.
  using Links = std::vector<std::pair<std::string, const SourceContent*>>;
  virtual Links follow_links(const std::string& directory) = 0;

  /// Directories whose names must not count as a difference, each with the name that replaces it.
  std::vector<std::pair<std::string, std::string>> renamed_directories;
  /// The contents of the Sensitive values that the compile unwrapped, whether or not they are in the catalog.
  Array opened_secrets;

 protected:
  ~SnapshotContext() = default;
};

struct Export {
  CatalogResource resource;
  std::string exporter;  ///< The reference of the class or defined resource that declares it.
};

/// A catalog and the resources that it exports, as the bytes of a Snapshot. Sensitive values are in them, unwrapped.
std::string pack_snapshot(const Catalog& catalog, const std::vector<Export>& exports, Loader& loader,
                          SnapshotContext& context);

/// Adds to the `bytes` of a catalog that was compiled with real eyaml values: those of its `control`, which had other
/// values in their place, and strings that must not be shown. None of that is compared.
void add_control(std::string& bytes, std::string_view control, const Array& secrets);

/// A catalog in a form that is quick to pass between processes and to compare: equal things are equal bytes.
class Snapshot : NonCopyable {
 public:
  enum class Form : uint8_t {
    Text,
    Bytes,
    Data,    ///< JSON, with sorted keys.
    Secret,  ///< Nothing of it may be shown.
    File,    ///< The digest of a module's file; see `source_path`.
    Directory,
    MissingSource,
  };

  struct Attribute {
    std::string_view name;
    Form form = Form::Text;
    std::string_view text;
    std::string_view hidden;  ///< What is compared but never shown: a Secret, or those within Data.

    bool operator==(const Attribute&) const = default;
  };

  struct Resource {
    std::string_view reference;  ///< "File[/a]", or "@@File[/a]" for an export.
    bool is_container = false;
    std::string_view packed;  ///< Its attributes.
    std::string_view file;
    uint32_t line = 0;
    bool refreshable = false;
    std::optional<ResourceId> part_of;  ///< For a concat fragment, its file.
    std::string_view exporter;          ///< For an export, its container, to which it has no relationship.

    std::string_view type() const { return reference.substr(0, reference.find('[')); }
    std::string_view title() const { return reference.substr(type().size() + 1, reference.size() - type().size() - 2); }
    FileLine location() const { return {std::string(file), line}; }
    std::vector<Attribute> attributes() const;
    std::optional<Attribute> find(std::string_view name) const;
    /// A change of this resource, with no details yet.
    Change change(Change::Kind kind) const;
  };

  explicit Snapshot(std::string bytes);

  /// If so there is no difference. If not there may still be none.
  bool is_identical(const Snapshot& other) const { return compared_ == other.compared_; }
  const std::vector<Resource>& resources() const { return resources_; }
  const Resource& operator[](ResourceId id) const { return resources_[static_cast<size_t>(id)]; }
  DependencyGraph graph() const;
  const std::vector<Relationship>& relationships() const { return relationships_; }
  /// Null if there is none. It is quicker if it stands at `likely_position`.
  const Resource* find(std::string_view reference, size_t likely_position) const;
  uint32_t position_of(const Resource& resource) const { return &resource - resources_.data(); }
  /// Every string within a Sensitive value.
  const std::vector<std::string_view>& secrets() const { return secrets_; }
  /// Null unless it has real eyaml values. Nothing of it may be shown.
  const Snapshot* control() const { return control_.get(); }
  std::string_view source_path(std::string_view digest) const { return source_paths_.at(digest); }

 private:
  std::string bytes_;
  std::string_view compared_;
  std::vector<Resource> resources_;
  std::vector<Relationship> relationships_;
  std::vector<std::string_view> secrets_;
  std::unordered_map<std::string_view, std::string_view> source_paths_;
  std::unique_ptr<Snapshot> control_;
  mutable std::unordered_map<std::string_view, const Resource*> index_;
};

/// The same catalog before and after a change of code.
struct SnapshotPair {
  const Snapshot& before;
  const Snapshot& after;
};

}  // namespace bunraku::preview
