// The type `service`, over a native supervisor or a module's provider.

#include <algorithm>

#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/types/native_types.h"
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
  void flush() override {
    if (supervisor() == nullptr && module_provider()->responds_to(*this, "flush")) ask_module("flush");
  }
  /// Only what is running is restarted.
  void refresh() override {
    if (status() == "running") perform(ServiceAction::Restart);
  }

  void perform(ServiceAction action);
  /// Null if `enable` is not managed or audited, or the provider cannot.
  std::unique_ptr<Property> read_enable();
  void set_enable();

 private:
  ServiceProvider* supervisor() { return dynamic_cast<ServiceProvider*>(provider()); }
  Value ask_module(std::string_view method, const Array& arguments = {}) {
    return module_provider()->call(*this, method, arguments);
  }
  bool is_audited(std::string_view name) const {
    return std::find(audited().begin(), audited().end(), name) != audited().end();
  }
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
  ensure_ = choice(*this, "ensure", {"running", "stopped", "true", "false"});
  if (ensure_ == "true" || ensure_ == "false") ensure_ = ensure_ == "true" ? "running" : "stopped";
  enable_ = choice(*this, "enable", {"true", "false", "mask"});
  if (enable_ == "mask" && provider() != nullptr && provider()->has_feature("enableable") &&
      !provider()->has_feature("maskable")) {
    reject(*this, "enable", fmt::format("the {} provider cannot mask a service", provider()->name()));
  }
  spec_ = {.name = name(),
           .start = text(*this, "start"),
           .stop = text(*this, "stop"),
           .restart = text(*this, "restart"),
           .status = text(*this, "status"),
           .binary = text(*this, "binary"),
           .has_status = flag(*this, "hasstatus", true),
           .has_restart = flag(*this, "hasrestart", false)};
  spec_.pattern = text(*this, "pattern").value_or(spec_.binary.value_or(spec_.name));
  for (const std::string& directories : texts_of(declared("path"))) {
    for (const std::string_view directory : split(directories, ":")) spec_.paths.emplace_back(directory);
  }
  if (spec_.paths.empty()) spec_.paths = {"/etc/init.d"};
}

Value Service::get(std::string_view name) {
  if (name == "ensure") return ensure_.empty() ? Value() : Value::string(ensure_);
  if (name == "enable") return enable_.empty() ? Value() : Value::string(enable_);
  if (name == "hasstatus") return Value::boolean(spec_.has_status);
  if (name == "pattern") return Value::string(spec_.pattern);
  return ResourceWithProvider::get(name);
}

Value Service::status() {
  if (supervisor() == nullptr) return ask_module("status");
  return Value::string(supervisor()->is_running(spec_) ? "running" : "stopped");
}

CurrentState Service::read() {
  CurrentState reading;
  if (!ensure_.empty() || is_audited("ensure"))
    reading.properties.push_back(std::make_unique<ServiceEnsure>(*this, status()));
  if (auto enable = read_enable()) reading.properties.push_back(std::move(enable));
  return reading;
}

std::unique_ptr<Property> Service::read_enable() {
  if ((enable_.empty() && !is_audited("enable")) || !provider()->has_feature("enableable")) return nullptr;
  if (supervisor() == nullptr) {
    const Value current = ask_module("enabled?");
    const bool judges = !enable_.empty() && module_provider()->responds_to(*this, "enabled_insync?");
    return std::make_unique<ServiceEnable>(
        *this, Value::string(ruby_to_s(current)),
        judges ? std::optional(ask_module("enabled_insync?", {current}).truthy()) : std::nullopt);
  }
  const Enablement state = supervisor()->enablement(spec_);
  // A masked service counts as disabled, unless it is a mask that is asked for.
  const char* current = state.enabled ? "true" : "false";
  if (state.masked && enable_ == "mask") current = "mask";
  return std::make_unique<ServiceEnable>(*this, Value::string(current),
                                         state.fixed && enable_ != "mask" ? std::optional(true) : std::nullopt);
}

void Service::perform(ServiceAction action) {
  if (supervisor() != nullptr) {
    supervisor()->perform(action, spec_);
  } else {
    ask_module(action_word(action));
  }
}

void Service::set_enable() {
  if (supervisor() != nullptr) {
    supervisor()->set_enablement(spec_, enable_);
  } else if (enable_ == "mask") {
    ask_module("mask");
  } else {
    ask_module(enable_ == "true" ? "enable" : "disable");
  }
}

class ServiceType final : public TypeWithProviders {
 public:
  ServiceType(Run& run, const TypeSchema& schema) : TypeWithProviders(run, schema) {
    add_provider(make_systemd_supervisor());
    for (auto& supervisor : make_init_supervisors(run)) add_provider(std::move(supervisor));
    add_provider(std::make_unique<ServiceProvider>("base", std::vector<std::string>()));
    add_foreign_providers(
        "bsd daemontools freebsd gentoo launchd openbsd openrc openwrt rcng runit service smf src upstart windows");
  }

  std::unique_ptr<Resource> make(CatalogResource declaration) override {
    return std::make_unique<Service>(*this, std::move(declaration));
  }

  std::vector<Resource*> instances() override {
    std::vector<Resource*> services;
    if (auto* supervisor = dynamic_cast<ServiceProvider*>(default_provider())) {
      for (std::string& name : supervisor->list())
        services.push_back(&run().create({.type = Symbol("Service"), .title = std::move(name)}));
    }
    return services;
  }
};

}  // namespace

std::unique_ptr<ResourceType> make_service_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<ServiceType>(run, schema);
}

}  // namespace bunraku::engine
