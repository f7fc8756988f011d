#include "engine/provider_set.h"

#include "engine/attributes.h"
#include "engine/run.h"
#include "support/process.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

class ForeignProvider final : public Provider {
 public:
  using Provider::Provider;
  bool suitable() override { return false; }
};

}  // namespace

bool CommandProvider::suitable() {
  while (!commands_.empty() && which(commands_.back())) commands_.pop_back();
  return commands_.empty();
}

Provider& TypeWithProviders::add_provider(std::unique_ptr<Provider> provider) {
  return *providers_.emplace_back(std::move(provider));
}

void TypeWithProviders::add_foreign_providers(std::string_view names) { foreign_ = names; }

Provider* TypeWithProviders::find_provider(std::string_view name) {
  for (const auto& provider : providers_) {
    if (provider->name() == name) return provider.get();
  }
  if (Extensions* extensions = run().extensions()) {
    if (Provider* provider = extensions->find_provider(schema().name, name)) return provider;
  }
  for (const std::string_view foreign : split(foreign_, " ")) {
    if (foreign == name) return &add_provider(std::make_unique<ForeignProvider>(Symbol(name)));
  }
  return nullptr;
}

Provider* TypeWithProviders::default_provider() {
  if (default_ != nullptr) return default_;
  std::vector<Provider*> candidates;
  candidates.reserve(providers_.size());
  for (const auto& provider : providers_) candidates.push_back(provider.get());
  if (Extensions* extensions = run().extensions()) {
    for (Provider* provider : extensions->default_candidates(schema().name)) candidates.push_back(provider);
  }
  return default_ = best_provider(candidates);
}

void ResourceWithProvider::configure() {
  const std::vector<std::string> names = texts_of(declared("provider"));
  provider_ = names.empty() ? provided_type().default_provider() : provided_type().find_provider(names.front());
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

}  // namespace bunraku::engine
