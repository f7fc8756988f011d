#include "preview/catalog_diff/snapshot.h"

#include <algorithm>
#include <cmath>

#include "catalog/parameter_values.h"
#include "catalog/wire.h"
#include "preview/secrecy.h"
#include "support/digest.h"
#include "support/packing.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/rich_data.h"
#include "value/sensitive.h"

namespace bunraku::preview {
namespace {

constexpr ResourceId kNoResource{UINT32_MAX};

/// A fragment names its file by title, path or tag. That orders nothing.
ResourceId file_of_fragment(const CatalogResource& resource, const Catalog& catalog, const ResourceNames& names) {
  if (resource.type != "Concat_fragment") return kNoResource;
  const std::string target = ruby_to_s(unwrapped_parameter(resource, "target"));
  if (const std::optional<ResourceId> file = names.find("Concat_file", target)) return *file;
  for (const ResourceId file : names.of_type("Concat_file")) {
    if (std::ranges::count(strings_of(unwrapped_parameter(catalog[file], "tag")), target) > 0) return file;
  }
  return kNoResource;
}

class SnapshotPacker {
 public:
  explicit SnapshotPacker(SnapshotContext& context) : context_(context) {}

  std::string write(const Catalog& catalog, const ResolvedCatalog& resolved, const std::vector<Export>& exports) {
    for (size_t i = 0; i < catalog.resources.size(); ++i) {
      const CatalogResource& resource = catalog.resources[i];
      add_resource(resource, "", resolved.schemas[i], file_of_fragment(resource, catalog, resolved.names));
    }
    for (const auto& [resource, exporter] : exports) add_resource(resource, exporter, nullptr, kNoResource);
    for (const Value& secret : context_.opened_secrets) note_secrets(secret);
    const std::vector<Relationship>& relationships = resolved.relationships.all();
    const std::string_view relationship_bytes(reinterpret_cast<const char*>(relationships.data()),
                                              relationships.size() * sizeof(Relationship));
    return packed(packed(relationship_bytes) + resources_, uncompared_, secrets_, sources_);
  }

 private:
  using Form = Snapshot::Form;

  /// The view lasts until the next call.
  std::string_view renamed(std::string_view text) {
    for (const auto& [from, to] : context_.renamed_directories) {
      if (contains(text, from)) text = renamed_ = replace_all(text, from, to);
    }
    return text;
  }

  /// `exporter` is empty unless the resource is exported.
  void add_resource(const CatalogResource& resource, std::string_view exporter, const TypeSchema* schema,
                    ResourceId part_of) {
    const bool container = is_container(resource, schema);
    attributes_.clear();
    const Value* show_diff = resource.find("show_diff");
    for (const auto& [name, value] : resource.parameters) {
      if (is_kept_from_logs(resource.type, name, show_diff) && !value.is(Kind::Sensitive)) {
        add_secret(name, value);
      } else {
        add_value(name, value);
      }
    }
    if (const Value* source = resource.find("source"); source != nullptr && !container)
      add_source_content(resource, *source);
    const std::string reference = std::string(exporter.empty() ? "" : "@@").append(renamed(resource.reference()));
    const bool refreshable = schema != nullptr && schema->refreshable;
    pack(resources_, std::tie(reference, container, attributes_));
    const auto line = static_cast<uint32_t>(resource.location.line());
    pack(uncompared_, std::tuple(renamed(resource.location.path()), line, refreshable, part_of));
    pack(uncompared_, renamed(exporter));
  }

  void add_attribute(std::string_view name, Form form, std::string_view text, std::string_view hidden = "") {
    pack(attributes_, std::tuple(name, form, renamed(text)));
    pack(attributes_, renamed(hidden));
  }

  void add_value(std::string_view name, const Value& value) {
    if (value.is_string()) {
      add_attribute(name, is_byte_string(value) ? Form::Bytes : Form::Text, value.as_string());
    } else if (const auto* binary = value.get_if<Binary>()) {
      add_attribute(name, Form::Bytes, binary->bytes());
    } else if (const auto* sensitive = value.get_if<Sensitive>()) {
      if (!sensitive->unwrap().is_undef()) add_secret(name, sensitive->unwrap());
    } else {
      std::string hidden;
      const std::string json = to_json(comparable(as_data(value), &hidden));
      add_attribute(name, Form::Data, json, hidden);
    }
  }

  static Value as_data(const Value& value) { return to_rich_data(references_as_text(value)); }

  void add_secret(std::string_view name, const Value& value) {
    add_attribute(name, Form::Secret, "", secret_text(value.is_string() ? value : as_data(value)));
  }

  std::string secret_text(const Value& data) {
    note_secrets(data);
    return data.is_string() ? std::string(data.as_string()) : to_json(comparable(data, nullptr));
  }

  void note_secrets(const Value& data) {
    check_stack();
    if (data.is_string()) {
      pack(secrets_, renamed(data.as_string()));
    } else if (data.is_array()) {
      for (const Value& item : data.as_array()) note_secrets(item);
    } else if (data.is_hash()) {
      for (const auto& [key, item] : data.as_hash()) {
        if (key != "__ptype") note_secrets(item);
      }
    }
  }

  /// Rich data that JSON can hold, with sorted keys. Given `hidden`, Sensitive values move there.
  Value comparable(const Value& data, std::string* hidden) {
    check_stack();
    if (data.is_float() && !std::isfinite(data.as_number())) return Value::string(display(data));
    if (data.is_string() && utf8::find_invalid(data.as_string()))
      return Value::string(size_and_digest(data.as_string()));
    if (data.is_array())
      return array_from(data.as_array(), [&](const Value& item) { return comparable(item, hidden); });
    return data.is_hash() ? comparable_hash(data.as_hash(), hidden) : data;
  }

  Value comparable_hash(const Hash& data, std::string* hidden) {
    const Value type = data.get("__ptype");
    const Value wrapped = data.get("__pvalue");
    if (type == "Binary" && wrapped.is_string())
      return Value::string(size_and_digest(base64_decode_lenient(wrapped.as_string())));
    if (type == "Sensitive" && hidden != nullptr) {
      pack(*hidden, secret_text(wrapped));
      return Value::string("(Sensitive)");
    }
    std::vector<Hash::Entry> entries(data.begin(), data.end());
    for (Hash::Entry& entry : entries) entry.key = comparable(Value::string(display(entry.key)), nullptr);
    std::ranges::sort(entries, {}, [](const Hash::Entry& entry) { return entry.key.as_string(); });
    Hash sorted;
    for (const auto& [key, item] : entries) sorted.set(key, comparable(item, hidden));
    return Value::hash(std::move(sorted));
  }

  /// What the first source that exists holds becomes `content`, so that moving a string into a file changes nothing.
  void add_source_content(const CatalogResource& resource, const Value& sources) {
    const Value* ensure = resource.find("ensure");
    if (resource.find("content") != nullptr || (ensure != nullptr && *ensure == "absent")) return;
    const Value* choice = resource.find("sourceselect");
    const auto* sensitive = sources.get_if<Sensitive>();
    const bool secret = sensitive != nullptr || is_switched_off(resource.find("show_diff"));
    size_t found = 0;
    for (const Value& url : flatten(sensitive != nullptr ? sensitive->unwrap() : sources)) {
      const SourceContent* content = url.is_string() ? context_.find_source(url.as_string()) : nullptr;
      if (content == nullptr) return;
      if (content->path.empty()) continue;
      const Value* recurse = resource.find("recurse");
      if (content->is_directory && resource.type == "File" && (recurse == nullptr || is_switched_off(recurse))) return;
      add_content(++found == 1 ? "content" : fmt::format("content {}", found), *content, secret);
      add_source_details(resource, *content, secret);
      if (!content->is_directory || choice == nullptr || *choice != "all") return;
    }
    if (found == 0) add_attribute("content", Form::MissingSource, "");
  }

  /// What the resource takes from its source only if it asks to.
  void add_source_details(const CatalogResource& resource, const SourceContent& content, bool secret) {
    const Value* permissions = resource.find("source_permissions");
    if (permissions != nullptr && *permissions != "ignore" && resource.find("mode") == nullptr &&
        !content.executables.empty())
      add_attribute("executable in its source", Form::Text, content.executables);
    const Value* links = resource.find("links");
    if (!content.is_directory || links == nullptr || *links != "follow") return;
    for (const auto& [name, target] : context_.follow_links(content.path))
      add_content("content of " + name, *target, secret);
  }

  void add_content(std::string_view name, const SourceContent& content, bool secret) {
    if (secret) return add_attribute(name, Form::Secret, "", content.digest);
    add_attribute(name, content.is_directory ? Form::Directory : Form::File, content.digest);
    pack(sources_, std::tie(content.digest, content.path));
  }

  SnapshotContext& context_;
  std::string resources_;
  std::string uncompared_;
  std::string secrets_;
  std::string sources_;
  std::string attributes_;  ///< Of the current resource.
  std::string renamed_;
};

Snapshot::Attribute unpack_attribute(Unpacker& in) {
  return {.name = in.text(), .form = in.get<Snapshot::Form>(), .text = in.text(), .hidden = in.text()};
}

}  // namespace

std::string pack_snapshot(const Catalog& catalog, const std::vector<Export>& exports, Loader& loader,
                          SnapshotContext& context) {
  return SnapshotPacker(context).write(catalog, resolve_catalog(catalog, loader), exports);
}

void add_control(std::string& bytes, std::string_view control, const Array& secrets) {
  pack(bytes, control);
  for (const Value& secret : flatten(Value::array(secrets))) pack(bytes, secret.as_string());
}

std::vector<Snapshot::Attribute> Snapshot::Resource::attributes() const {
  std::vector<Attribute> all;
  for (Unpacker in(packed); !in.done();) all.push_back(unpack_attribute(in));
  return all;
}

std::optional<Snapshot::Attribute> Snapshot::Resource::find(std::string_view name) const {
  for (Unpacker in(packed); !in.done();) {
    if (const Attribute attribute = unpack_attribute(in); attribute.name == name) return attribute;
  }
  return std::nullopt;
}

Change Snapshot::Resource::change(Change::Kind kind) const {
  return {.kind = kind, .resource = std::string(reference), .is_container = is_container, .location = location()};
}

Snapshot::Snapshot(std::string bytes) : bytes_(std::move(bytes)) {
  Unpacker sections(bytes_);
  compared_ = sections.text();
  Unpacker compared(compared_);
  const std::string_view relationships = compared.text();
  relationships_.resize(relationships.size() / sizeof(Relationship));
  std::copy(relationships.begin(), relationships.end(), reinterpret_cast<char*>(relationships_.data()));
  for (Unpacker uncompared(sections.text()); !compared.done();) {
    resources_.push_back({.reference = compared.text(),
                          .is_container = compared.get<bool>(),
                          .packed = compared.text(),
                          .file = uncompared.text(),
                          .line = uncompared.number(),
                          .refreshable = uncompared.get<bool>()});
    if (const auto file = uncompared.get<ResourceId>(); file != kNoResource) resources_.back().part_of = file;
    resources_.back().exporter = uncompared.text();
  }
  for (Unpacker secrets(sections.text()); !secrets.done();) secrets_.push_back(secrets.text());
  for (Unpacker sources(sections.text()); !sources.done();) {
    const std::string_view digest = sources.text();
    source_paths_[digest] = sources.text();
  }
  if (sections.done()) return;
  control_ = std::make_unique<Snapshot>(std::string(sections.text()));
  while (!sections.done()) secrets_.push_back(sections.text());
}

DependencyGraph Snapshot::graph() const {
  return {resources_.size(), [&](ResourceId id) { return (*this)[id].is_container; }, relationships_};
}

const Snapshot::Resource* Snapshot::find(std::string_view reference, size_t likely_position) const {
  if (likely_position < resources_.size() && resources_[likely_position].reference == reference)
    return &resources_[likely_position];
  if (index_.empty()) {
    for (const Resource& resource : resources_) index_.emplace(resource.reference, &resource);
  }
  return value_or_empty(index_, reference);
}

}  // namespace bunraku::preview
