#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "compiler/definition.h"
#include "compiler/tag_set.h"
#include "support/symbol_map.h"

namespace bunraku {

class Scope;

/// One `name => value`, with what decides who may override it.
struct AttributeValue {
  Symbol name;
  Value value;
  const Definition* source = nullptr;  ///< The class, defined type or node whose code set it.
  Location location;
  bool appends = false;  ///< `+>`
};
using AttributeValues = std::vector<AttributeValue>;

/// A resource, class or node while its catalog is being compiled. The Compiler owns it.
class Declaration {
 public:
  Declaration(const ResourceSpec& spec, std::string title) : spec_(spec), title_(std::move(title)) {}

  /// "File", "Apache::Vhost", "Class" or "Node".
  Symbol type() const { return spec_.name; }
  /// A class's title is capitalised, except for "main".
  const std::string& title() const { return title_; }
  /// "File[/a]"
  std::string reference() const;
  /// The reference as a value.
  Value as_value() const;
  bool is_class() const { return definition() != nullptr && definition()->sort == Definition::Sort::Class; }
  /// Null unless the type has providers.
  const TypeSchema* schema() const { return spec_.schema; }
  /// The class, defined type or node; null for a type with providers.
  const Definition* definition() const { return spec_.definition; }

  const SymbolMap<AttributeValue>& attributes() const { return attributes_; }
  /// Undef if it is not set.
  const Value& get(Symbol name) const;
  void reserve(size_t attribute_count) { attributes_.reserve(attribute_count); }
  /// Setting `tag` also tags the resource.
  void set(AttributeValue attribute);
  void set(Symbol name, Value value) { set({.name = name, .value = std::move(value), .source = source}); }
  void unset(Symbol name) { attributes_.erase(name); }
  /// `tag` is in lower case. The containers are asked too, since their tags come down only when the catalog is
  /// finished.
  bool has_tag(Symbol tag) const;
  /// Whether the type has an attribute of this name.
  bool accepts(Symbol name) const;
  /// What the title implies, and then every attribute that is not undef.
  SymbolMap<Value> parameters() const;

  Value odd_title;         ///< A title that is no String, which only `create_resources` lets through; otherwise undef.
  Scope* scope = nullptr;  ///< Where it was declared.
  const Definition* source = nullptr;  ///< Whose code declared it.
  Location location;                   ///< Unknown for a class that was included.
  Location cause;                      ///< The code that brought it into the catalog, for errors.
  ResourceKind kind = ResourceKind::Unknown;
  TagSet tags;
  std::vector<Declaration*> members;  ///< What it contains.
  size_t position = 0;                ///< In the order of declaration.
  bool is_virtual = false;            ///< Exported resources are virtual too.
  bool exported = false;
  bool detached = false;     ///< Ruby has made it and not added it, or has removed it. It is then virtual too.
  bool uncontained = false;  ///< Ruby has put it straight into the catalog, so it takes no tags from its scope.
  bool evaluated = false;
  bool checked = false;  ///< Whether its parameters have been checked against its definition since they last changed.

 private:
  ResourceSpec spec_;
  std::string title_;
  SymbolMap<AttributeValue> attributes_;
};

/// A resource as `scope` declares it: with its attributes, the defaults in force there, and its own tags.
std::unique_ptr<Declaration> make_declaration(Scope& scope, const ResourceSpec& spec, const Value& title,
                                              const AttributeValues& attributes);

/// What the title of a resource of this type implies: its key attributes, or else `name`.
std::vector<CatalogParameter> implied_by_title(const ResourceSpec& spec, std::string_view title);

/// The key of a hash of attributes. Throws Error unless it is a String.
Symbol attribute_name(const Value& key);

/// A value as a resource holds it: containers are copied, and references take their plain form.
Value to_attribute_value(const Value& value);

}  // namespace bunraku
