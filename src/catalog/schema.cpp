#include "catalog/schema.h"

#include <algorithm>
#include <array>
#include <memory>

#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Names are separated by spaces.
struct CoreSchemaRow {
  std::string_view name;
  std::string_view key_attributes;
  std::string_view properties;
  std::string_view parameters;
  bool isomorphic = true;
};

constexpr CoreSchemaRow kCoreSchemas[] = {
    {"component", "name", "", "name"},
    {"exec", "command", "returns",
     "command path user group cwd logoutput refresh environment umask timeout tries try_sleep refreshonly creates "
     "unless onlyif provider",
     false},
    {"file", "path",
     "ensure content checksum_value target owner group mode type seluser selrole seltype selrange ctime mtime",
     "path backup recurse recurselimit max_files replace force ignore links purge sourceselect show_diff "
     "staging_location validate_cmd validate_replacement provider checksum source source_permissions "
     "selinux_ignore_defaults"},
    {"filebucket", "name", "", "name server port path"},
    {"group", "name", "ensure gid members attributes",
     "auth_membership name allowdupe ia_load_module attribute_membership system forcelocal provider"},
    {"notify", "name", "message", "withpath name"},
    {"package", "name provider command", "ensure package_settings flavor mark",
     "name provider command source instance status adminfile responsefile configfiles category platform root vendor "
     "description allowcdrom enable_only install_only install_options uninstall_options allow_virtual "
     "reinstall_on_refresh"},
    {"resources", "name", "", "name purge unless_system_user unless_uid"},
    {"schedule", "name", "", "name range periodmatch period repeat weekday"},
    {"service", "name", "ensure enable logonaccount flags",
     "logonpassword binary hasstatus name path pattern restart start status stop control hasrestart manifest timeout "
     "provider"},
    {"stage", "name", "", "name"},
    {"tidy", "path", "", "path recurse max_files matches backup age size type rmdirs", false},
    {"user", "name",
     "ensure home uid gid comment shell password password_min_age password_max_age password_warn_days groups expiry "
     "roles auths profiles keys project attributes salt iterations loginclass",
     "name membership system allowdupe managehome role_membership auth_membership profile_membership key_membership "
     "ia_load_module attribute_membership forcelocal purge_ssh_keys provider"},
    {"whit", "name", "", "name"},
};

std::vector<Symbol> symbols_in(std::string_view names) {
  std::vector<Symbol> symbols;
  for (const std::string_view name : split(names, " ")) symbols.emplace_back(name);
  return symbols;
}

/// A file's title may end in slashes that its path does not have.
class FileSchema final : public TypeSchema {
 public:
  std::vector<CatalogParameter> parse_title(std::string_view title) const override {
    if (title.empty()) throw Error("title-unmatched", "the title of a file cannot be empty");
    const size_t last = title.find_last_not_of('/');
    size_t length = last == std::string_view::npos ? 1 : last + 1;
    // "C:/" keeps its slash.
    if (length > 1 && length < title.size() && title[length - 1] == ':') ++length;
    return {{namevar(), Value::string(title.substr(0, length))}};
  }
};

std::unique_ptr<TypeSchema> make_core_schema(const CoreSchemaRow& row) {
  std::unique_ptr<TypeSchema> schema =
      row.name == "file" ? std::make_unique<FileSchema>() : std::make_unique<TypeSchema>();
  schema->name = Symbol(row.name);
  schema->properties = symbols_in(row.properties);
  schema->parameters = symbols_in(row.parameters);
  schema->key_attributes = symbols_in(row.key_attributes);
  schema->isomorphic = row.isomorphic;
  return schema;
}

}  // namespace

std::vector<CatalogParameter> TypeSchema::parse_title(std::string_view title) const {
  return {{namevar(), Value::string(title)}};
}

Symbol TypeSchema::namevar() const { return key_attributes.size() == 1 ? key_attributes.front() : Symbol("name"); }

bool TypeSchema::is_property(Symbol attribute) const {
  return std::find(properties.begin(), properties.end(), attribute) != properties.end();
}

bool TypeSchema::accepts(Symbol attribute) const {
  return is_property(attribute) || std::find(parameters.begin(), parameters.end(), attribute) != parameters.end() ||
         attribute == "name" || is_metaparameter(attribute);
}

std::vector<std::string> TypeSchema::attribute_names() const {
  std::vector<std::string> names;
  for (const auto* group : {&properties, &parameters, &metaparameters()}) {
    for (const Symbol attribute : *group) names.push_back(attribute.str());
  }
  return names;
}

const std::vector<Symbol>& metaparameters() {
  static const std::vector<Symbol> names =
      symbols_in("noop schedule audit loglevel alias tag require subscribe before notify stage");
  return names;
}

bool is_metaparameter(std::string_view name) {
  const std::vector<Symbol>& names = metaparameters();
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_relationship_parameter(std::string_view name) {
  return name == "require" || name == "subscribe" || name == "before" || name == "notify";
}

const TypeSchema* find_core_schema(std::string_view name) {
  static std::array<std::unique_ptr<TypeSchema>, std::size(kCoreSchemas)> made;
  for (size_t i = 0; i < made.size(); ++i) {
    if (kCoreSchemas[i].name != name) continue;
    if (!made[i]) made[i] = make_core_schema(kCoreSchemas[i]);
    return made[i].get();
  }
  return nullptr;
}

std::vector<std::string> core_type_names() {
  std::vector<std::string> names;
  for (const CoreSchemaRow& row : kCoreSchemas) names.emplace_back(row.name);
  return names;
}

std::optional<ReferenceText> parse_reference_text(std::string_view text) {
  const size_t open = text.find('[');
  if (open == 0 || open == std::string_view::npos || !text.ends_with(']')) return std::nullopt;
  return ReferenceText{capitalize_segments(without_prefix(text.substr(0, open), "::")),
                       std::string(text.substr(open + 1, text.size() - open - 2))};
}

}  // namespace bunraku
