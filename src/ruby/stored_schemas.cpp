#include "ruby/stored_schemas.h"

#include <utility>

#include "environment/environment.h"
#include "environment/settings.h"
#include "ruby/agent/schemas.h"
#include "ruby/cache.h"
#include "ruby/context.h"
#include "ruby/vm.h"
#include "support/file_stamp.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/packing.h"
#include "support/ranges.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::ruby {
namespace {

/// The names and files of the types that have not been loaded.
std::vector<std::pair<std::string, std::string>>& skipped_types() {
  static auto* const types = new std::vector<std::pair<std::string, std::string>>;
  return *types;
}

class StoredSchema final : public TypeSchema {
 public:
  StoredSchema(std::string_view type_name, std::string path, const Hash& entry)
      : path_(std::move(path)), title_is_key_(entry.get("whole_title").truthy()) {
    name = Symbol(type_name);
    properties = symbols_in(entry.get("properties"));
    parameters = symbols_in(entry.get("parameters"));
    key_attributes = symbols_in(entry.get("keys"));
    isomorphic = entry.get("isomorphic").truthy();
    refreshable = entry.get("refreshable").truthy();
  }

  /// Title patterns may hold procs.
  std::vector<CatalogParameter> parse_title(std::string_view title) const override {
    if (title_is_key_) return TypeSchema::parse_title(title);
    if (!loaded_) loaded_ = load_schema(name, path_);
    if (!loaded_) throw Error("type-changed", "{} no longer defines the type '{}'", path_, name);
    return loaded_->parse_title(title);
  }

 private:
  std::string path_;
  bool title_is_key_;
  mutable std::unique_ptr<RubySchema> loaded_;
};

Hash schema_entry(const RubySchema& schema, const Value& requires_by_file) {
  return {{"properties", symbol_names(schema.properties)},
          {"parameters", symbol_names(schema.parameters)},
          {"keys", symbol_names(schema.key_attributes)},
          {"isomorphic", Value::boolean(schema.isomorphic)},
          {"refreshable", Value::boolean(schema.refreshable)},
          {"whole_title", call(schema.ruby_class(), "title_is_key?")},
          {"requires", requires_by_file}};
}

/// Stands for this program, and for those of its Ruby files that decide what a declaration means.
std::string implementation_stamps() {
  const FileTrace::Recording untraced(nullptr);
  std::vector<std::string> paths = {"/proc/self/exe"};
  for (const char* name : {"bunraku/types.rb", "puppet/type.rb", "puppet/parameter.rb", "puppet/property.rb"}) {
    paths.push_back(join_path(data_path("ruby"), name));
  }
  const std::string parts = data_path("ruby/bunraku/types");
  for (const std::string& name : list_directory(parts)) paths.push_back(join_path(parts, name));
  std::string stamps;
  for (const std::string& path : paths) {
    const FileStamp stamp = FileStamp::of(path).value_or(FileStamp());
    stamps += packed(stamp.inode, stamp.size, stamp.changed_seconds, stamp.changed_nanoseconds);
  }
  return stamps;
}

/// The path and the text of each file in turn. Empty if one cannot be read, which loading will report.
std::vector<std::string> read_sources(const std::vector<std::string>& paths) {
  std::vector<std::string> sources;
  try {
    for (const std::string& path : paths) sources.insert(sources.end(), {path, read_file(path)});
  } catch (const Error&) {
    return {};
  }
  return sources;
}

std::string schema_key(const std::vector<std::string>& sources) {
  static const std::string stamps = implementation_stamps();
  return packed(std::string_view("schema"), std::string_view(stamps), used_environment().settings().compat(), sources);
}

bool is_type_loaded(std::string_view name) {
  return booted() && call(constant("Bunraku::SkippedTypes"), "loaded?", {Value::string(name)}).truthy();
}

/// Whether the type can stay unloaded, once what its files require has been loaded.
bool can_skip(std::string_view name, const Hash& entry) {
  if (entry.empty()) return false;
  const Value statements = entry.get("requires");
  if (statements.as_hash().empty()) return true;
  return call(constant("Bunraku::SkippedTypes"), "run_requires", {statements}).truthy() && !is_type_loaded(name);
}

}  // namespace

std::vector<std::string> StoredSchemas::provider_files(std::string_view type) {
  if (!provider_directories_) {
    StringMap<std::vector<std::string>> found;
    for (const std::string& library : used_environment().library_directories()) {
      const std::string parent = join_path(library, "puppet/provider");
      for (const std::string& name : list_directory(parent)) found[name].push_back(join_path(parent, name));
    }
    provider_directories_ = std::move(found);
  }
  std::vector<std::string> files;
  for (const std::string& directory : (*provider_directories_)[std::string(type)]) {
    for (const std::string& name : list_directory(directory)) {
      if (name.ends_with(".rb")) files.push_back(join_path(directory, name));
    }
  }
  return files;
}

std::unique_ptr<TypeSchema> StoredSchemas::load(std::string_view name, const std::string& path) {
  // Whoever has loaded the type may have changed it.
  if (!disk_cache().is_open() || is_type_loaded(name)) return load_schema(name, path);
  std::vector<std::string> paths = {path};
  try {
    for (std::string& file : provider_files(name)) paths.push_back(std::move(file));
  } catch (const Error&) {
    return load_schema(name, path);
  }
  const std::vector<std::string> sources = read_sources(paths);
  if (sources.empty()) return load_schema(name, path);

  const std::string key = schema_key(sources);
  if (const std::optional<std::string> stored = disk_cache().find(key)) {
    const Value entry = parse_json(*stored, "a cached schema");
    if (!can_skip(name, entry.as_hash())) return load_schema(name, path);
    skipped_types().emplace_back(name, path);
    return std::make_unique<StoredSchema>(name, path, entry.as_hash());
  }
  std::unique_ptr<RubySchema> schema = load_schema(name, path);
  if (schema == nullptr || read_sources(paths) != sources) return schema;
  const Value statements =
      call(constant("Bunraku::Types::Declarations"), "requires_of", {Value::string(name), Value::strings(sources)});
  // An empty entry spares the next process the judging.
  disk_cache().store(key, to_json(Value::hash(statements.is_hash() ? schema_entry(*schema, statements) : Hash())));
  return schema;
}

bool load_skipped_types() {
  const auto types = std::exchange(skipped_types(), {});
  for (const auto& [name, path] : types) load_schema(name, path);
  return !types.empty();
}

}  // namespace bunraku::ruby
