#include "preview/difference/links.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "catalog/schema.h"
#include "catalog/wire.h"
#include "support/files.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku::difference {
namespace {

/// The first String of a parameter; empty if there is none.
std::string_view first_text(const CatalogResource& resource, std::string_view name) {
  const Value* value = resource.find(name);
  if (value != nullptr && value->is_array() && !value->as_array().empty()) value = &value->as_array().front();
  return value != nullptr && value->is_string() ? value->as_string() : "";
}

std::string_view without_last_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

class Linker {
 public:
  explicit Linker(const Catalog& catalog) : resources_(catalog.resources) {
    for (uint32_t id = 0; id < resources_.size(); ++id) index(id);
    for (const auto& [container, member] : catalog.edges) {
      const auto id = static_cast<uint32_t>(member);
      links_.push_back({static_cast<uint32_t>(container), id, Link::Kind::Contains, id});
    }
  }

  std::vector<Link> link() {
    for (uint32_t id = 0; id < resources_.size(); ++id) add_explicit(id);
    std::sort(related_.begin(), related_.end());
    for (uint32_t id = 0; id < resources_.size(); ++id) add_implied(id);
    return std::move(links_);
  }

 private:
  using Names = std::unordered_map<std::string_view, uint32_t>;
  struct OfType {
    Names by_name;
    std::vector<uint32_t> all;
    std::optional<Names> by_any_parameter;
  };

  static void add_names(Names& names, const Value& value, uint32_t id) {
    if (value.is_string()) names.emplace(value.as_string(), id);
    if (!value.is_array()) return;
    for (const Value& item : value.as_array()) add_names(names, item, id);
  }

  void index(uint32_t id) {
    const CatalogResource& resource = resources_[id];
    OfType& type = types_[resource.type.view()];
    type.all.push_back(id);
    type.by_name[resource.title] = id;
    for (const auto& [name, value] : resource.parameters) {
      if (name == "alias" || name == "name") add_names(type.by_name, value, id);
    }
    if (resource.type == "File") type.by_name.emplace(file_path(resource), id);
  }

  static std::string_view file_path(const CatalogResource& file) {
    const std::string_view path = first_text(file, "path");
    return without_last_slashes(path.empty() ? std::string_view(file.title) : path);
  }

  std::optional<uint32_t> find(std::string_view type, std::string_view name) const {
    const auto of_type = types_.find(type);
    if (of_type == types_.end()) return std::nullopt;
    const auto found = of_type->second.by_name.find(type == "File" ? without_last_slashes(name) : name);
    return found != of_type->second.by_name.end() ? std::optional(found->second) : std::nullopt;
  }

  /// A reference may give a namevar, and only the type's Ruby knows which parameter that is.
  std::optional<uint32_t> find_by_parameter(std::string_view type, std::string_view text) {
    const auto entry = types_.find(type);
    if (entry == types_.end()) return std::nullopt;
    std::optional<Names>& names = entry->second.by_any_parameter;
    if (!names) {
      names.emplace();
      for (const uint32_t id : entry->second.all) {
        for (const CatalogParameter& parameter : resources_[id].parameters) add_names(*names, parameter.value, id);
      }
    }
    const auto found = names->find(text);
    return found != names->end() ? std::optional(found->second) : std::nullopt;
  }

  std::optional<uint32_t> resolve(const Value& reference) {
    const Value text = references_as_text(reference);
    auto parts = text.is_string() ? parse_reference_text(text.as_string()) : std::nullopt;
    if (!parts) return std::nullopt;
    if (parts->type == "Class") {
      const std::string_view name = without_prefix(parts->title, "::");
      return find("Class", equals_ignoring_case(name, "main") ? "main" : capitalize_segments(name));
    }
    const std::optional<uint32_t> found = find(parts->type, parts->title);
    return found ? found : find_by_parameter(parts->type, parts->title);
  }

  void add_explicit(uint32_t id) {
    for (const auto& [name, value] : resources_[id].parameters) {
      if (!is_relationship_parameter(name)) continue;
      const Link::Kind kind = name == "notify" || name == "subscribe" ? Link::Kind::Notifies : Link::Kind::Before;
      const bool leads = name == "notify" || name == "before";
      for (const Value& reference : flatten(value)) {
        const std::optional<uint32_t> other = resolve(reference);
        if (!other) continue;
        links_.push_back({leads ? id : *other, leads ? *other : id, kind, id});
        related_.push_back(pair_of(id, *other));
      }
    }
  }

  static std::pair<uint32_t, uint32_t> pair_of(uint32_t a, uint32_t b) { return std::minmax(a, b); }

  /// What the manifest says about two resources, in either direction, overrules what would be implied.
  bool require(uint32_t id, std::string_view type, std::string_view name) {
    const std::optional<uint32_t> other = name.empty() ? std::nullopt : find(type, name);
    if (other && *other != id && !std::binary_search(related_.begin(), related_.end(), pair_of(id, *other)))
      links_.push_back({*other, id, Link::Kind::Implied, id});
    return other.has_value();
  }

  void add_implied(uint32_t id) {
    const CatalogResource& resource = resources_[id];
    if (resource.type == "File") {
      add_for_file(id);
    } else if (resource.type == "Exec") {
      add_for_exec(id);
    } else if (resource.type == "User") {
      require(id, "Group", first_text(resource, "gid"));
      const Value* groups = resource.find("groups");
      for (const Value& group : groups != nullptr ? flatten(*groups) : Array()) {
        if (group.is_string()) require(id, "Group", group.as_string());
      }
    } else if (resource.type == "Package") {
      for (const char* name : {"responsefile", "adminfile", "source"}) require_path(id, first_text(resource, name));
    } else if (resource.type == "Concat_fragment") {
      const std::string_view target = first_text(resource, "target");
      auto file = find("Concat_file", target);
      if (!file) file = find_by_parameter("Concat_file", target);
      if (file) links_.push_back({id, *file, Link::Kind::Feeds, id});
    }
  }

  void require_path(uint32_t id, std::string_view path) {
    if (path.starts_with('/')) require(id, "File", path);
  }

  void add_for_file(uint32_t id) {
    const CatalogResource& file = resources_[id];
    for (std::string_view path = file_path(file); path.size() > 1 && path.starts_with('/');) {
      path = parent_path(path);
      if (require(id, "File", path)) break;
    }
    require(id, "File", first_text(file, "target"));
    require_path(id, first_text(file, "ensure"));
    require(id, "User", first_text(file, "owner"));
    require(id, "Group", first_text(file, "group"));
  }

  void add_for_exec(uint32_t id) {
    const CatalogResource& exec = resources_[id];
    const std::string_view command = exec.find("command") != nullptr ? first_text(exec, "command") : exec.title;
    for (const std::string_view script : {command, first_text(exec, "onlyif"), first_text(exec, "unless")}) {
      for (const std::string_view line : split(script, "\n")) require_path(id, line.substr(0, line.find(' ')));
    }
    require_path(id, first_text(exec, "cwd"));
    require(id, "User", first_text(exec, "user"));
  }

  const std::vector<CatalogResource>& resources_;
  std::unordered_map<std::string_view, OfType> types_;
  std::vector<std::pair<uint32_t, uint32_t>> related_;
  std::vector<Link> links_;
};

}  // namespace

std::vector<Link> links_of(const Catalog& catalog) { return Linker(catalog).link(); }

bool is_container(const CatalogResource& resource) {
  return resource.kind == ResourceKind::DefinedType || resource.type == "Class" || resource.type == "Node" ||
         resource.type == "Stage" || contains(resource.type, "::");
}

}  // namespace bunraku::difference
