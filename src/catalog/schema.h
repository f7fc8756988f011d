#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "support/non_copyable.h"

namespace bunraku {

class Autorequirer;
struct CoreType;

/// What the compiler needs to know about a resource type. It never touches the machine.
class TypeSchema : NonCopyable {
 public:
  virtual ~TypeSchema() = default;

  Symbol name;                     ///< In lower case.
  std::vector<Symbol> properties;  ///< In the order in which they are applied.
  std::vector<Symbol> parameters;  ///< Key attributes and `provider` among them; no metaparameters.
  std::vector<Symbol> key_attributes;
  /// Whether two resources with the same key attributes are the same thing, and so a duplicate.
  bool isomorphic = true;
  bool refreshable = false;
  void (*autorequire)(const CatalogResource&, Autorequirer&) = nullptr;
  const CoreType* core = nullptr;  ///< Null for a module's type.

  /// The key attributes that a title implies. By default the one key attribute is the whole title.
  /// Throws Error if the title fits none of the type's patterns.
  virtual std::vector<CatalogParameter> parse_title(std::string_view title) const;

  /// The attribute for which `name` stands: the only key attribute, or else `name` itself.
  Symbol namevar() const;
  bool is_property(Symbol attribute) const;
  /// Whether a resource may set `attribute`: one of the type's own, `name`, or a metaparameter.
  bool accepts(Symbol attribute) const;
  /// All of those, for suggestions.
  std::vector<std::string> attribute_names() const;
};

/// noop, schedule, audit, loglevel, alias, tag, require, subscribe, before, notify and stage.
const std::vector<Symbol>& metaparameters();
bool is_metaparameter(std::string_view name);
/// In the order in which Puppet reads them.
inline constexpr std::string_view kRelationshipParameters[] = {"require", "subscribe", "before", "notify"};
bool is_relationship_parameter(std::string_view name);

/// One of Puppet's core types, by its name in lower case, or null.
const TypeSchema* find_core_schema(std::string_view name);
std::vector<std::string> core_type_names();

/// The parts of "Type[title]", with the type capitalised; nothing if `text` has another form.
struct ReferenceText {
  std::string type;
  std::string title;
};
std::optional<ReferenceText> parse_reference_text(std::string_view text);

}  // namespace bunraku
