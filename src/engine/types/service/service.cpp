// The type `service`, over a native provider or a module's.

#include "engine/attributes.h"
#include "engine/types/service/service_provider.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

class Service final : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override;
  void resolve(std::string_view name) override {
    Resource::resolve(name);
    if (name == "pattern" && declared(name).is_undef()) Resource::resolve("binary");
  }
  Value get(std::string_view name) override;
  CurrentState read() override;
  /// Only what is running is restarted.
  void refresh() override {
    if (status() == "running") perform(ServiceAction::Restart);
  }

  void perform(ServiceAction action);
  /// Null if `enable` is not managed or audited, or the provider cannot.
  std::unique_ptr<Property> read_enable();
  void set_enable();

 private:
  ServiceProvider* native() { return dynamic_cast<ServiceProvider*>(provider()); }
  Value status();

  ServiceSpec spec_;
  std::string_view ensure_;
  std::string_view enable_;
};

class ServiceEnsure final : public Property {
 public:
  ServiceEnsure(Service& service, Value current)
      : Property(service, Symbol("ensure"), std::move(current), service.get("ensure")), service_(service) {}

  /// The engine goes no further once `ensure` has changed, so `enable` is seen to here, with no event of its own.
  void sync() override {
    service_.perform(starts() ? ServiceAction::Start : ServiceAction::Stop);
    const std::unique_ptr<Property> enable = service_.read_enable();
    if (enable != nullptr && enable->managed() && !enable->in_sync()) enable->sync();
  }
  std::string event_name() override { return starts() ? "service_started" : "service_stopped"; }
  bool invalidates_refreshes() override { return starts(); }

 private:
  bool starts() const { return desired_ == "running"; }

  Service& service_;
};

class ServiceEnable final : public Property {
 public:
  ServiceEnable(Service& service, Value current, std::optional<bool> verdict)
      : Property(service, Symbol("enable"), std::move(current), service.get("enable")),
        service_(service),
        verdict_(verdict) {}

  bool in_sync() override { return verdict_ ? *verdict_ : Property::in_sync(); }
  void sync() override { service_.set_enable(); }
  std::string event_name() override { return desired_ == "true" ? "service_enabled" : "service_disabled"; }

 private:
  Service& service_;
  std::optional<bool> verdict_;  ///< The provider's own view of whether it is in sync.
};

void Service::configure() {
  ResourceWithProvider::configure();
  ensure_ = choice(*this, "ensure");
  enable_ = choice(*this, "enable");
  if (enable_ == "mask" && supports("enable") && !has_feature("maskable")) {
    reject(*this, "enable", fmt::format("the {} provider cannot mask a service", provider()->name()));
  }
  spec_ = {.name = name(),
           .binary = optional_string(*this, "binary"),
           .has_status = flag(*this, "hasstatus"),
           .has_restart = flag(*this, "hasrestart"),
           .wants_mask = enable_ == "mask",
           .wants_stop = ensure_ == "stopped"};
  for (const ServiceAction action :
       {ServiceAction::Start, ServiceAction::Stop, ServiceAction::Restart, ServiceAction::Status}) {
    if (const auto command = optional_string(*this, action_word(action))) spec_.commands[action] = *command;
  }
  spec_.pattern = optional_string(*this, "pattern").value_or(spec_.binary.value_or(spec_.name));
  for (const std::string& directories : strings_of(declared("path"))) {
    for (const std::string_view directory : split(directories, ":")) spec_.paths.emplace_back(directory);
  }
  if (spec_.paths.empty()) spec_.paths.emplace_back(attribute_row(*this, "path").default_value);
}

Value Service::get(std::string_view name) {
  if (name == "ensure") return Value::string_or_undef(ensure_);
  if (name == "enable") return Value::string_or_undef(enable_);
  if (name == "hasstatus") return Value::boolean(spec_.has_status);
  if (name == "pattern") return Value::string(spec_.pattern);
  return ResourceWithProvider::get(name);
}

Value Service::status() {
  if (native() == nullptr) return ask_module("status");
  return Value::string(native()->is_running(spec_) ? "running" : "stopped");
}

CurrentState Service::read() {
  CurrentState state;
  if (!ensure_.empty() || contains(audited(), "ensure"))
    state.properties.push_back(std::make_unique<ServiceEnsure>(*this, status()));
  if (auto enable = read_enable()) state.properties.push_back(std::move(enable));
  return state;
}

std::unique_ptr<Property> Service::read_enable() {
  if ((enable_.empty() && !contains(audited(), "enable")) || !supports("enable")) return nullptr;
  if (native() == nullptr) {
    const Value current = ask_module("enabled?");
    const bool judges = !enable_.empty() && module_has("enabled_insync?");
    return std::make_unique<ServiceEnable>(
        *this, Value::string(ruby_to_s(current)),
        judges ? std::optional(ask_module("enabled_insync?", {current}).truthy()) : std::nullopt);
  }
  const Enablement state = native()->enablement(spec_);
  // A masked service counts as disabled, unless it is a mask that is asked for.
  const char* current = state.enabled ? "true" : "false";
  if (state.masked && spec_.wants_mask) current = "mask";
  return std::make_unique<ServiceEnable>(*this, Value::string(current),
                                         state.fixed ? std::optional(true) : std::nullopt);
}

void Service::perform(ServiceAction action) {
  if (native() != nullptr) {
    native()->perform(action, spec_);
  } else {
    ask_module(action_word(action));
  }
}

void Service::set_enable() {
  if (native() != nullptr) {
    native()->set_enablement(spec_, enable_);
  } else if (enable_ == "mask") {
    ask_module("mask");
  } else {
    ask_module(enable_ == "true" ? "enable" : "disable");
  }
}

class ServiceType : public TypeWithProviders {
 public:
  using TypeWithProviders::TypeWithProviders;

  std::vector<Resource*> instances() override {
    auto* provider = dynamic_cast<ServiceProvider*>(default_provider());
    return provider != nullptr ? create_each(provider->list()) : std::vector<Resource*>();
  }
};

}  // namespace

constexpr TypeFactory kServiceType = make_type<Service, ServiceType>;
constexpr ProviderFactory kBaseServiceProvider = make_provider<ServiceProvider>;

}  // namespace bunraku::engine
