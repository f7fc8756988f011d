#include "catalog/schema.h"

#include <memory>

#include "catalog/core_types.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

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

std::unique_ptr<TypeSchema> make_core_schema(const CoreType& type) {
  std::unique_ptr<TypeSchema> schema =
      type.name == "file" ? std::make_unique<FileSchema>() : std::make_unique<TypeSchema>();
  schema->name = Symbol(type.name);
  schema->core = &type;
  for (const Attribute& attribute : type.attributes) {
    const Symbol name(attribute.name);
    (attribute.role == Attribute::Role::Property ? schema->properties : schema->parameters).push_back(name);
    if (attribute.role == Attribute::Role::Key) schema->key_attributes.push_back(name);
  }
  schema->isomorphic = type.isomorphic;
  schema->refreshable = type.refreshable;
  schema->autorequire = type.autorequire;
  return schema;
}

}  // namespace

std::vector<CatalogParameter> TypeSchema::parse_title(std::string_view title) const {
  return {{namevar(), Value::string(title)}};
}

Symbol TypeSchema::namevar() const { return key_attributes.size() == 1 ? key_attributes.front() : Symbol("name"); }

bool TypeSchema::is_property(Symbol attribute) const { return contains(properties, attribute); }

bool TypeSchema::accepts(Symbol attribute) const {
  return is_property(attribute) || contains(parameters, attribute) || attribute == "name" ||
         is_metaparameter(attribute);
}

std::vector<std::string> TypeSchema::attribute_names() const {
  std::vector<std::string> names;
  for (const auto* group : {&properties, &parameters, &metaparameters()}) {
    for (const Symbol attribute : *group) names.push_back(attribute.str());
  }
  return names;
}

const std::vector<Symbol>& metaparameters() {
  static const std::vector<Symbol> names = vector_of<Symbol>(metaparameter_table(), &Attribute::name);
  return names;
}

bool is_metaparameter(std::string_view name) { return find_metaparameter(name) != nullptr; }

bool is_relationship_parameter(std::string_view name) { return contains(kRelationshipParameters, name); }

const TypeSchema* find_core_schema(std::string_view name) {
  static std::vector<std::unique_ptr<TypeSchema>> made(core_types().size());
  const CoreType* type = find_core_type(name);
  if (type == nullptr) return nullptr;
  std::unique_ptr<TypeSchema>& schema = made[type - core_types().data()];
  if (!schema) schema = make_core_schema(*type);
  return schema.get();
}

std::vector<std::string> core_type_names() { return strings_of(core_types(), &CoreType::name); }

std::optional<ReferenceText> parse_reference_text(std::string_view text) {
  const size_t open = text.find('[');
  if (open == 0 || open == std::string_view::npos || !text.ends_with(']')) return std::nullopt;
  return ReferenceText{capitalize_segments(without_prefix(text.substr(0, open), "::")),
                       std::string(text.substr(open + 1, text.size() - open - 2))};
}

}  // namespace bunraku
