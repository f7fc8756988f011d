#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "catalog/schema.h"

namespace bunraku::ruby {

/// The schema of a type that is written in Ruby.
class RubySchema final : public TypeSchema {
 public:
  /// `description` is what Bunraku::Types.schema gives.
  RubySchema(std::string_view type_name, const Hash& description);

  std::vector<CatalogParameter> parse_title(std::string_view title) const override;
  /// The subclass of Puppet::Type.
  const Value& ruby_class() const { return class_; }
  /// Whether its resources override `title`.
  bool computes_title() const { return computes_title_; }

 private:
  Value class_;
  bool title_is_key_;
  bool computes_title_;
};

/// Runs the type's file, and none of its providers'. Null if the file does not define the type.
std::unique_ptr<RubySchema> load_schema(std::string_view name, const std::string& path);

/// Whether a module gives a type, native or not, an attribute that its schema lacks. Ruby is started to load the type's
/// providers only if some module has one.
bool adds_attribute(std::string_view type, std::string_view name);
/// Whether the Ruby that has run so far has added to the class of a native type.
bool is_extended(Symbol core_type);

/// Lets Ruby ask about native types, facts and the current run. It does not boot Ruby.
void define_agent_callbacks();
/// Only those about native types, which need no environment.
void define_schema_callbacks();

/// What the Ruby type of this name says about itself: its "text", and Hashes of its "attributes" and "providers".
Value docs_of_type(std::string_view name);

}  // namespace bunraku::ruby
