#include "engine/provider_set.h"

#include "engine/attributes.h"
#include "engine/run.h"
#include "support/process.h"

namespace bunraku::engine {
namespace {

class ForeignProvider final : public Provider {
 public:
  using Provider::Provider;
  bool suitable() override { return false; }
  std::string why_unsuitable() override { return "bunraku does not implement it"; }
};

}  // namespace

bool NativeProvider::suitable() {
  for (Words rest = commands_; !rest.empty() && which(std::string(take_word(rest)));) commands_ = rest;
  return commands_.empty();
}

std::string NativeProvider::why_unsuitable() {
  Words rest = commands_;
  return rest.empty() ? "" : fmt::format("it needs the command {}", take_word(rest));
}

TypeWithProviders::TypeWithProviders(Run& run, const TypeSchema& schema) : ResourceType(run, schema) {
  for (const ProviderRow* row : native_providers(schema.name)) {
    providers_.push_back((*row->make)(run, *row));
    if (row->name == schema.core->find("provider")->default_value) default_ = providers_.back().get();
  }
}

NativeProvider* TypeWithProviders::find_native_provider(std::string_view name) const {
  for (const auto& provider : providers_) {
    if (provider->name() == name) return dynamic_cast<NativeProvider*>(provider.get());
  }
  return nullptr;
}

Provider* TypeWithProviders::find_in_modules(std::string_view name, bool search) const {
  return run().extensions() != nullptr ? run().extensions()->find_provider(schema().name, name, search) : nullptr;
}

Provider* TypeWithProviders::find_provider(std::string_view name) {
  if (Provider* provider = find_in_modules(name, false)) return provider;
  for (const auto& provider : providers_) {
    if (provider->name() == name) return provider.get();
  }
  if (!has_word(schema().core->foreign_providers, name)) return find_in_modules(name, true);
  return providers_.emplace_back(std::make_unique<ForeignProvider>(Symbol(name))).get();
}

Provider* TypeWithProviders::default_provider() {
  if (default_ != nullptr) return default_;
  int best_rank = -1;
  Provider* best = nullptr;
  const auto consider = [&](Provider& provider, int rank) {
    if (rank > best_rank && (run().host().target != Host::Target::ThisMachine || provider.suitable())) {
      best = &provider;
      best_rank = rank;
    }
  };
  for (const auto& provider : providers_) {
    // A module's file of the same name may only patch the provider, and so make no claim of its own.
    Provider* replacement = find_in_modules(provider->name(), false);
    consider(replacement != nullptr ? *replacement : *provider, provider->default_rank());
  }
  if (Extensions* extensions = run().extensions()) {
    for (Provider* provider : extensions->default_candidates(schema().name))
      consider(*provider, provider->default_rank());
  }
  return default_ = best;
}

std::vector<Resource*> TypeWithProviders::create_each(const std::vector<std::string>& names) {
  std::vector<Resource*> resources;
  StringSet seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) resources.push_back(&run().create({.type = schema().name, .title = name}));
  }
  return resources;
}

void ResourceWithProvider::configure() {
  const std::vector<std::string> names = strings_of(declared("provider"));
  if (names.empty()) {
    provider_ = provided_type().default_provider();
  } else if (const std::string_view name = names.front(); name.starts_with(kNativeProviderPrefix)) {
    provider_ = provided_type().find_native_provider(name.substr(kNativeProviderPrefix.size()));
  } else {
    provider_ = provided_type().find_provider(name);
  }
  if (provider_ == nullptr && !names.empty()) {
    reject(*this, "provider", fmt::format("Invalid {} provider '{}'", type().schema().name.view(), names.front()));
  }
}

Value ResourceWithProvider::get(std::string_view name) {
  if (name == "provider" && provider_ != nullptr) return Value::string(provider_->name());
  Value value = declared(name);
  const Symbol namevar = type().schema().namevar();
  if (!value.is_undef() || (name != "name" && namevar != name)) return value;
  return awaits_deferred() && late_parameters()->contains(namevar) ? Value() : Value::string(title());
}

bool ResourceWithProvider::suitable() {
  if (provider_ == nullptr) provider_ = provided_type().default_provider();
  return provider_ != nullptr && provider_->suitable();
}

void ResourceWithProvider::flush() {
  if (module_provider() != nullptr && module_has("flush")) ask_module("flush");
}

bool ResourceWithProvider::supports(std::string_view attribute) {
  const std::string_view feature = attribute_row(*this, attribute).feature;
  return feature.empty() || has_feature(feature);
}

}  // namespace bunraku::engine
