#include "engine/resource.h"

#include <algorithm>

#include "catalog/wire.h"
#include "engine/attributes.h"
#include "engine/run.h"
#include "support/redactor.h"
#include "support/scoped_value.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/secrets.h"
#include "value/sensitive.h"

namespace bunraku::engine {
namespace {

Value binary_as_string(const Value& leaf) {
  const auto* binary = leaf.get_if<Binary>();
  return binary != nullptr ? Value::string(binary->bytes()) : leaf;
}

std::vector<Symbol> properties_to_audit(const Resource& resource, const Value& value) {
  const TypeSchema& schema = resource.type().schema();
  const std::vector<std::string> names = strings_of(value);
  if (names.size() == 1 && names.front() == "all") return schema.properties;
  std::vector<Symbol> properties;
  for (const std::string& name : names) {
    if (!schema.accepts(Symbol(name))) reject(resource, "audit", fmt::format("there is no attribute '{}'", name));
    if (schema.is_property(Symbol(name))) properties.emplace_back(name);
  }
  return properties;
}

}  // namespace

Resource::Resource(ResourceType& type, CatalogResource declaration)
    : type_(type), declaration_(std::move(declaration)), reference_(declaration_.reference()) {
  for (CatalogParameter& parameter : declaration_.parameters) {
    parameter.name = attribute_named(parameter.name);
    add_secrets(known_secrets(), parameter.value);
    parameter.value = normalize(parameter.name, parameter.value);
  }
  std::erase_if(declaration_.parameters, [](const CatalogParameter& parameter) { return parameter.value.is_undef(); });
  for (const auto& [name, value] : declaration_.parameters) apply_metaparameter(name, value);
}

Symbol Resource::attribute_named(std::string_view name) const {
  return name == "name" ? type_.schema().namevar() : Symbol(name);
}

Value Resource::normalize(Symbol name, const Value& value) {
  if (value.kind() <= Kind::String) return value;
  const auto* secret = value.get_if<Sensitive>();
  if (secret == nullptr) return map_leaves(references_as_text(value), binary_as_string, HashKeys::Skipped);
  mark_sensitive(name);
  return normalize(name, secret->unwrap());
}

void Resource::apply_metaparameter(Symbol name, const Value& value) {
  if (name == "noop") {
    noop_ = value.is_undef() ? std::nullopt : std::optional(choice(*this, name) == "true");
  } else if (name == "loglevel") {
    log_level_ = log::parse_level(choice(*this, name)).value_or(log::Level::Notice);
  } else if (name == "audit" && !type_.is_container()) {
    audited_ = properties_to_audit(*this, value);
  } else if (name == "tag") {
    for (const std::string& tag : strings_of(value)) add_tag(tag);
  }
}

void Resource::store(std::string_view name, Value value) {
  const Symbol attribute = attribute_named(name);
  if (late_) late_->discard(attribute);
  add_secrets(known_secrets(), value, is_sensitive(attribute));
  value = normalize(attribute, value);
  if (value.is_undef()) {
    std::erase_if(declaration_.parameters, [&](const CatalogParameter& given) { return given.name == attribute; });
  } else {
    declaration_.set(attribute, value);
  }
  apply_metaparameter(attribute, value);
}

void Resource::set(std::string_view name, Value value) {
  store(name, std::move(value));
  if (!is_metaparameter(name)) without_late_values([&] { configure(); });
}

void Resource::retitle(std::string title) {
  declaration_.title = std::move(title);
  reference_ = declaration_.reference();
}

void Resource::resolve(std::string_view name) {
  if (late_) late_->resolve(attribute_named(name));
}

void Resource::resolve_all() {
  if (!late_) return;
  for (const Symbol name : late_->names()) late_->resolve(name);
}

void Resource::without_late_values(FunctionRef<void()> action) {
  const ScopedValue hidden(hides_late_values_, true);
  action();
}

void Resource::fail_at_turn(const Error& reason) {
  if (!failure_) failure_ = std::make_unique<Error>(reason);
}

std::vector<std::string> Resource::containment_path() const {
  std::vector<std::string> names;
  for (const Resource* link = this; link != nullptr; link = link->container_) {
    names.push_back(link->declaration_.type == "Class" ? link->title() : link->reference_);
  }
  std::reverse(names.begin(), names.end());
  return names;
}

std::string Resource::path() const { return "/" + join(containment_path(), "/"); }

Value Resource::declared(std::string_view name) const {
  if (late_ && !hides_late_values_) late_->resolve(attribute_named(name));
  const Value* value = declaration_.find(name == "name" ? type_.schema().namevar().view() : name);
  return value != nullptr ? *value : Value();
}

bool Resource::is_sensitive(std::string_view name) const { return contains(sensitive_, name); }

void Resource::mark_sensitive(std::string_view name) {
  if (is_sensitive(name)) return;
  sensitive_.emplace_back(name);
  if (const Value* value = declaration_.find(name)) add_secrets(known_secrets(), *value, true);
}

void Resource::add_tag(std::string_view tag) {
  const auto add_one = [&](std::string_view name) {
    if (!name.empty() && !contains(declaration_.tags, name)) declaration_.tags.emplace_back(name);
  };
  const std::string name = ascii_lower(tag);
  add_one(name);
  for (const std::string_view segment : split(name, "::")) add_one(segment);
}

bool Resource::noop() const { return noop_.value_or(run().noop()); }

void Resource::copy_metaparameters(Resource& other) {
  for (const Symbol name : metaparameters()) {
    const Value value = is_relationship_parameter(name) ? other.get(name) : other.declared(name);
    if (name != "alias" && !value.is_undef()) set(name, value);
  }
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the resource has made its secrets known.
std::string Resource::redact(std::string message) const {
  return known_secrets().empty() ? std::move(message) : known_secrets().redact(message);
}

void Resource::log(log::Level level, std::string message, std::string_view attribute) const {
  if (!log::enabled(level)) return;
  log::Entry entry{.level = level, .source = path(), .message = std::move(message), .location = location()};
  if (!attribute.empty()) entry.source.append("/").append(attribute);
  for (const Symbol tag : tags()) entry.tags.push_back(tag.str());
  log::write(entry);
}

std::string Resource::name() {
  const Value value = get(type_.schema().namevar());
  return value.is_undef() ? title() : ruby_to_s(value);
}

std::vector<Relationship> Resource::automatic_relationships() {
  const TypeSchema& schema = type_.schema();
  if (!awaits_deferred() || !late_->contains(schema.namevar()))
    return run().autorequirer().requirements_of(id_, declaration_, schema);
  // The title does not stand for a command that is still to come.
  return run().autorequirer().requirements_of(id_, {.parameters = declaration_.parameters}, schema);
}

bool Resource::managed() {
  const std::vector<Symbol>& properties = type_.schema().properties;
  return std::any_of(properties.begin(), properties.end(), [&](Symbol name) { return !get(name).is_undef(); });
}

}  // namespace bunraku::engine
