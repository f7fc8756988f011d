#include "value/types/type_set.h"

#include "support/error.h"
#include "support/text.h"
#include "value/display.h"
#include "value/semver.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

constexpr std::string_view kRuntimeAuthority = "http://puppet.com/2016.1/runtime";

TypeRef type_set_schema() {
  const TypeRef text = types::non_empty_string();
  const TypeRef name = types::core("Pcore::TypeName");
  const TypeRef member_name = types::core("Pcore::SimpleTypeName");
  const TypeRef annotations = types::plain(Sort::Hash);
  const TypeRef reference = types::record({{"name", name},
                                           {"version_range", text},
                                           {"type_set", types::plain(Sort::TypeSet)},
                                           {"name_authority", text, false},
                                           {"annotations", annotations, false}});
  const auto table = [&](TypeRef entry) {
    return types::sized(Sort::Hash, {member_name, std::move(entry)}, types::Size{1});
  };
  return types::record({{"pcore_uri", text, false},
                        {"pcore_version", text},
                        {"name_authority", text, false},
                        {"name", name, false},
                        {"version", text, false},
                        {"types", table(types::plain(Sort::Type)), false},
                        {"references", table(reference), false},
                        {"annotations", annotations, false}});
}

const Hash& table_in(const Hash& contents, std::string_view key) {
  static const Hash none;
  const Value* table = contents.find(key);
  return table != nullptr ? table->as_hash() : none;
}

void check_versions(std::string_view name, const Hash& contents) {
  if (SemVer::parse(contents.get("pcore_version").as_string()).as<SemVer>().version().major != 1) {
    throw Error("type-set-version", "TypeSet '{}' must have a pcore_version of 1.x", name);
  }
  if (const Value* version = contents.find("version")) SemVer::parse(version->as_string());
  for (const Hash::Entry& entry : table_in(contents, "references")) {
    const Hash& reference = entry.value.as_hash();
    const auto& other = static_cast<const TypeSet&>(reference.find("type_set")->as<Type>());
    const Value range = SemVerRange::parse(reference.get("version_range").as_string());
    if (!range.as<SemVerRange>().matches(other.to_hash().get("version"))) {
      throw Error("type-set-version", "TypeSet '{}' needs version {} of '{}'", name, display(range), other.name());
    }
  }
}

}  // namespace

TypeSet::TypeSet(std::string name, Ref<const LazyDefinition> definition)
    : Type(Sort::TypeSet, {}), name_(std::move(name)), definition_(std::move(definition)) {
  if (definition_) return;
  contents_.set("pcore_uri", Value::string("http://puppet.com/2016.1/pcore"));
  contents_.set("pcore_version", Value::string("1.0.0")).set("version", Value::string("0.0.0"));
}

const Type& TypeSet::resolved() const {
  if (!definition_) return *this;
  const Ref<const LazyDefinition> pending = std::exchange(definition_, {});
  try {
    const Value contents = pending->evaluate();
    assert_instance(*type_set_schema(), contents, "the definition of TypeSet '" + name_ + "'");
    check_versions(name_, contents.as_hash());
    contents_ = contents.as_hash();
    for (const Hash::Entry& member : table_in(contents_, "types")) member.value.as<Type>().resolved();
  } catch (...) {
    definition_ = pending;
    throw;
  }
  return *this;
}

TypeRef TypeSet::find(std::string_view name) const {
  resolved();
  for (const Hash::Entry& member : table_in(contents_, "types")) {
    if (equals_ignoring_case(member.key.as_string(), name)) return types::type_in(member.value);
  }
  const std::string_view first = name.substr(0, name.find("::"));
  for (const Hash::Entry& reference : table_in(contents_, "references")) {
    if (!equals_ignoring_case(reference.key.as_string(), first)) continue;
    const auto& other = static_cast<const TypeSet&>(reference.value.as_hash().find("type_set")->as<Type>());
    return first == name ? TypeRef(&other) : other.find(name.substr(first.size() + 2));
  }
  return {};
}

Hash TypeSet::to_hash() const {
  resolved();
  Hash known = contents_;
  known.set("name", Value::string(name_)).set("name_authority", Value::string(kRuntimeAuthority));
  Hash references;
  for (const Hash::Entry& entry : table_in(contents_, "references")) {
    Hash reference = entry.value.as_hash();
    reference.erase("type_set");
    references.set(entry.key, Value::hash(std::move(reference)));
  }
  if (!references.empty()) known.set("references", Value::hash(std::move(references)));

  Hash ordered;
  for (const std::string_view key :
       {"annotations", "pcore_uri", "pcore_version", "name_authority", "name", "version", "types", "references"}) {
    if (const Value* value = known.find(key)) ordered.set(key, *value);
  }
  return ordered;
}

}  // namespace bunraku
