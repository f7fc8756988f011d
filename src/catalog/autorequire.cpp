#include "catalog/autorequire.h"

#include <algorithm>

#include "catalog/core_types.h"
#include "catalog/parameter_values.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// Of a parameter that offers alternatives, only the first counts. Undef if there is none.
Value first_item(const Value& value) {
  if (!value.is_array()) return value;
  const Array items = items_of(value);
  return items.empty() ? Value() : items.front();
}

Value namevar_value(const CatalogResource& resource, std::string_view namevar) {
  for (const std::string_view name : {namevar, std::string_view("name")}) {
    if (resource.find(name) != nullptr) return unwrapped_parameter(resource, name);
  }
  return Value::string(resource.title);
}

/// An account that is given by its number is not required.
void require_account(Autorequirer& catalog, std::string_view type, const Value& account) {
  if (account.is_string() && !integer_in(account)) catalog.require(type, account.as_string());
}

void require_absolute_path(Autorequirer& catalog, const Value& path) {
  if (path.is_string() && path.as_string().starts_with('/')) catalog.require("File", path.as_string());
}

/// `command` is a script, or an array of arguments.
void require_programs(Autorequirer& catalog, const Value& command, bool also_quoted) {
  const std::string script = ruby_to_s(first_item(command));
  for (const std::string_view line : split(script, "\n")) {
    if (line.starts_with('/')) catalog.require("File", line.substr(0, line.find_first_of(" \t\r")));
    if (also_quoted && line.starts_with('"')) catalog.require("File", line.substr(1, line.find('"', 1) - 1));
  }
}

/// Any `ensure` that is not one of the known words is the target of a link, and overrules `target`.
Value link_target(const CatalogResource& file) {
  static const Attribute& row = *find_core_type("file")->find("ensure");
  const Value ensure = first_item(unwrapped_parameter(file, "ensure"));
  if (ensure.is_undef() || row.word_for(ruby_to_s(ensure))) return first_item(unwrapped_parameter(file, "target"));
  return ensure.is_string() ? ensure : Value();
}

}  // namespace

std::vector<Relationship> Autorequirer::requirements_of(ResourceId id, const CatalogResource& resource,
                                                        const TypeSchema& schema) {
  if (schema.autorequire == nullptr) return {};
  required_.clear();
  schema.autorequire(resource, *this);
  std::vector<Relationship> requirements;
  requirements.reserve(required_.size());
  for (const ResourceId other : required_) requirements.push_back({other, id, Relationship::Kind::Automatic, id});
  return requirements;
}

bool Autorequirer::require(std::string_view type, std::string_view name) {
  const std::optional<ResourceId> found = names_.find(type, name);
  if (found) required_.push_back(*found);
  return found.has_value();
}

void Autorequirer::require_group(int64_t gid) {
  for (; indexed_groups_ < names_.of_type("Group").size(); ++indexed_groups_) {
    const ResourceId group = names_.of_type("Group")[indexed_groups_];
    if (const std::optional<int64_t> number = integer_in(gid_of_(group))) groups_by_gid_.emplace(*number, group);
  }
  if (const auto found = groups_by_gid_.find(gid); found != groups_by_gid_.end()) required_.push_back(found->second);
}

void autorequire_exec(const CatalogResource& exec, Autorequirer& catalog) {
  require_absolute_path(catalog, unwrapped_parameter(exec, "cwd"));
  require_programs(catalog, namevar_value(exec, "command"), true);
  for (const std::string_view guard : {"onlyif", "unless"}) {
    const Value commands = unwrapped_parameter(exec, guard);
    if (commands.is_undef()) continue;
    for (const Value& command : commands.is_array() ? commands.as_array() : Array{commands})
      require_programs(catalog, command, false);
  }
  require_account(catalog, "User", unwrapped_parameter(exec, "user"));
}

void autorequire_file(const CatalogResource& file, Autorequirer& catalog) {
  const std::string path = normal_file_path(ruby_to_s(namevar_value(file, "path")));
  for (std::string_view above = path; above.size() > 1 && above.starts_with('/');) {
    above = parent_path(above);
    if (catalog.require("File", above)) break;
  }
  if (const Value target = link_target(file); !target.is_undef()) catalog.require("File", ruby_to_s(target));
  require_account(catalog, "User", first_item(unwrapped_parameter(file, "owner")));
  require_account(catalog, "Group", first_item(unwrapped_parameter(file, "group")));
}

void autorequire_package(const CatalogResource& package, Autorequirer& catalog) {
  for (const std::string_view name : {"responsefile", "adminfile", "source"})
    require_absolute_path(catalog, unwrapped_parameter(package, name));
}

void autorequire_user(const CatalogResource& user, Autorequirer& catalog) {
  for (const Value& group : items_of(unwrapped_parameter(user, "gid"))) {
    if (const std::optional<int64_t> gid = integer_in(group)) {
      catalog.require_group(*gid);
    } else {
      catalog.require("Group", ruby_to_s(group));
    }
  }
  std::vector<std::string> groups = strings_of(unwrapped_parameter(user, "groups"));
  std::sort(groups.begin(), groups.end());
  for (const std::string& group : groups) catalog.require("Group", group);
}

}  // namespace bunraku
