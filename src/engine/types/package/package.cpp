// The type `package`, over a native manager or a module's provider.

#include <algorithm>

#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

/// `['-x', {'--repo' => 'a'}]` is the words -x and --repo=a.
std::vector<std::string> option_words(const Resource& resource, std::string_view attribute) {
  std::vector<std::string> words;
  for (const Value& option : items_of(resource.declared(attribute))) {
    if (option.is_string()) {
      words.emplace_back(option.as_string());
      continue;
    }
    if (!option.is_hash()) reject_value(resource, attribute, "strings or hashes");
    const auto first = static_cast<ptrdiff_t>(words.size());
    for (const auto& [key, value] : option.as_hash()) words.push_back(ruby_to_s(key) + "=" + ruby_to_s(value));
    std::sort(words.begin() + first, words.end());
  }
  return words;
}

/// The feature that a provider needs for a value of `ensure`; empty if all have it.
std::string_view feature_needed_for(std::string_view ensure) {
  if (ensure == "present" || ensure == "absent") return "";
  if (ensure == "purged") return "purgeable";
  if (ensure == "disabled") return "disableable";
  return ensure == "latest" ? "upgradeable" : "versionable";
}

class Package final : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override;
  Value get(std::string_view name) override {
    return name == "ensure" ? Value::string(wanted_.front()) : ResourceWithProvider::get(name);
  }
  bool managed() override { return true; }
  CurrentState read() override;
  void flush() override;
  void refresh() override;

  const std::vector<std::string>& wanted() const { return wanted_; }
  bool is_as_wanted(const std::string& ensure, std::optional<Value>& latest);
  void bring_about(const std::string& ensure);
  void set_hold(bool held);
  std::string latest_version() { return manager()->latest_version(request(), state()); }

 private:
  PackageManager* manager() { return dynamic_cast<PackageManager*>(provider()); }
  PackageRequest request();
  std::vector<std::string> variables() { return strings_of(declared("environment")); }
  const PackageState& state();
  void catch_up();
  bool needs_no_change();
  bool install_with_neighbours();

  std::vector<std::string> wanted_{"present"};
  std::optional<PackageState> state_;
  bool installed_in_batch_ = false;
};

class PackageEnsure final : public Property {
 public:
  PackageEnsure(Package& package, Value current)
      : Property(package, Symbol("ensure"), std::move(current), package.get("ensure")), package_(package) {}

  bool in_sync() override {
    const auto& wanted = package_.wanted();
    return std::any_of(wanted.begin(), wanted.end(),
                       [&](const std::string& ensure) { return package_.is_as_wanted(ensure, latest_); });
  }
  void sync() override { package_.bring_about(package_.wanted().front()); }

  std::string desired_text() override { return text_of(latest_.value_or(desired_)); }
  std::string change_text() override {
    if (desired_ == "purged") return "purged";
    return current_ == "purged" && desired_ != "absent" ? "created" : Property::change_text();
  }
  std::string event_name() override {
    if (desired_ == "present") return "package_installed";
    return desired_ == "purged" ? "package_purged" : Property::event_name();
  }

 private:
  Package& package_;
  std::optional<Value> latest_;
};

class PackageMark final : public Property {
 public:
  PackageMark(Package& package, bool held)
      : Property(package, Symbol("mark"), Value::string(held ? "hold" : "none"), package.declared("mark")),
        package_(package) {}
  void sync() override { package_.set_hold(desired_ == "hold"); }

 private:
  Package& package_;
};

/// `flavor` and `package_settings`, which only providers from modules have.
class ProviderSetting final : public Property {
 public:
  ProviderSetting(Package& package, Symbol name, ModuleProvider& provider)
      : Property(package, name, provider.call(package, name, {}), package.declared(name)), provider_(provider) {}

  bool in_sync() override {
    const std::string method = name_.str() + "_insync?";
    return provider_.responds_to(resource_, method) ? provider_.call(resource_, method, {desired_, current_}).truthy()
                                                    : Property::in_sync();
  }
  void sync() override { provider_.call(resource_, name_.str() + "=", {desired_}); }

 private:
  ModuleProvider& provider_;
};

void Package::configure() {
  ResourceWithProvider::configure();
  if (!get("name").is_string() || name().starts_with('-'))
    reject_value(*this, "name", "a string that does not start with '-'");
  const Attribute& row = attribute_row(*this, "ensure");
  wanted_ = strings_of(declared("ensure"));
  if (wanted_.empty()) wanted_.emplace_back(row.default_value);
  for (std::string& ensure : wanted_) {
    if (const auto word = row.word_for(ensure)) ensure = *word;
    if (ensure.empty()) reject_value(*this, "ensure", "present, absent, purged, latest or a version");
    if (const std::string_view feature = feature_needed_for(ensure);
        !feature.empty() && provider() != nullptr && provider()->suitable() && !has_feature(feature)) {
      reject(
          *this, "ensure",
          fmt::format("the {} provider lacks the feature '{}', which '{}' needs", provider()->name(), feature, ensure));
    }
  }
  if (!choice(*this, "mark").empty() && supports("mark") &&
      (wanted_.front() == "absent" || wanted_.front() == "purged")) {
    reject(*this, "mark", "a package that is to be removed cannot have a mark");
  }
  flag(*this, "reinstall_on_refresh");
  for (const std::string& assignment : variables()) {
    const size_t equals = assignment.find('=');
    // The message leaves the value out, since it is often a password.
    if (equals == std::string::npos || !consists_of(std::string_view(assignment).substr(0, equals), is_word))
      reject(*this, "environment", "each entry must have the form NAME=value");
  }
  request();  // For the checks that it makes.
}

PackageRequest Package::request() {
  const std::string& ensure = wanted_.front();
  PackageRequest request{.name = name(),
                         .version = feature_needed_for(ensure) == "versionable" ? ensure : "",
                         .source = optional_string(*this, "source"),
                         .response_file = optional_string(*this, "responsefile"),
                         .latest = ensure == "latest",
                         .hold = declared("mark") == "hold",
                         .replace_configuration = choice(*this, "configfiles") == "replace",
                         .allow_cdrom = flag(*this, "allowcdrom"),
                         .allow_virtual = declared("allow_virtual").is_undef()
                                              ? manager() == nullptr || manager()->allows_virtual_by_default()
                                              : flag(*this, "allow_virtual"),
                         .install_only = flag(*this, "install_only")};
  if (supports("command")) request.command = optional_string(*this, "command");
  if (supports("install_options")) request.install_options = option_words(*this, "install_options");
  if (supports("uninstall_options")) request.uninstall_options = option_words(*this, "uninstall_options");
  return request;
}

const PackageState& Package::state() {
  if (state_) return *state_;
  if (manager() != nullptr) return state_.emplace(manager()->state_of(request()));
  const Value properties = ask_module("properties");
  const Value ensure = properties.get("ensure");
  return state_.emplace(PackageState{name(), ensure.is_undef() ? absent() : ensure, properties.get("mark") == "hold"});
}

/// A change that the first listing calls for is made and reported even if another package has brought it about, as in
/// Puppet, so that subscribers are refreshed. But the run may also have undone what that listing found in order.
void Package::catch_up() {
  const PackageState& listed = state();
  std::optional<PackageState> later = manager()->later_state_of(request());
  if (!later) return;
  std::optional<Value> latest;
  const auto is_met = [&](const std::string& ensure) { return is_as_wanted(ensure, latest); };
  const bool mark_is_met = declared("mark").is_undef() || (declared("mark") == "hold") == listed.held;
  if (mark_is_met && std::ranges::any_of(wanted_, is_met)) state_ = std::move(later);
}

CurrentState Package::read() {
  if (manager() != nullptr && !installed_in_batch_) catch_up();
  CurrentState result{.present = state().installed()};
  result.properties.push_back(std::make_unique<PackageEnsure>(*this, state().ensure));
  if (ModuleProvider* from_module = module_provider(); from_module != nullptr && result.present) {
    for (const char* setting : {"package_settings", "flavor"}) {
      if (supports(setting))
        result.properties.push_back(std::make_unique<ProviderSetting>(*this, Symbol(setting), *from_module));
    }
  }
  if (supports("mark") && (!declared("mark").is_undef() || (!audited().empty() && result.present))) {
    result.properties.push_back(std::make_unique<PackageMark>(*this, state().held));
  }
  return result;
}

bool Package::is_as_wanted(const std::string& ensure, std::optional<Value>& latest) {
  const Value current = state().ensure;
  if (ensure == "absent") return !state().installed();
  if (ensure == "present") return state().installed() && current != "disabled";
  const Array versions = items_of(current);
  if (ensure == "latest") {
    if (!state().installed()) return false;
    const ScopedToolVariables scope(variables());
    latest = manager() != nullptr ? Value::string(latest_version()) : ask_module("latest");
    return contains(versions, *latest) || current == "present";
  }
  if (contains(versions, Value::string(ensure))) return true;
  if (feature_needed_for(ensure) != "versionable" || !state().installed()) return false;
  if (manager() != nullptr) {
    const ScopedToolVariables scope(variables());
    return manager()->satisfies(request(), state());
  }
  return module_has("insync?") && ask_module("insync?", {current}).truthy();
}

void Package::bring_about(const std::string& ensure) {
  const ScopedToolVariables scope(variables());
  if (manager() == nullptr) {
    constexpr std::pair<std::string_view, std::string_view> kMethods[] = {
        {"absent", "uninstall"}, {"purged", "purge"}, {"disabled", "disable"}, {"latest", "update"}};
    const auto* method = find_where(kMethods, [&](const auto& entry) { return entry.first == ensure; });
    ask_module(method != nullptr ? method->second : "install");
  } else if (ensure == "absent") {
    manager()->uninstall(request(), state());
  } else if (ensure == "purged") {
    manager()->purge(request(), state());
  } else if (!installed_in_batch_ && !install_with_neighbours()) {
    manager()->install(request(), state());
  }
}

/// As far as can be told before its turn, when it is read again.
bool Package::needs_no_change() {
  if (!declared("mark").is_undef()) return false;
  const bool is_met = empty_on_error<bool>([&] {
    std::optional<Value> latest;
    return std::ranges::any_of(wanted_, [&](const std::string& ensure) { return is_as_wanted(ensure, latest); });
  });
  if (is_met) state_.reset();
  return is_met;
}

/// Installs this package and those after it that ask for nothing but to be there, in one transaction. False if there
/// are none, or if that fails: then each is tried alone, so that the failure is reported where it belongs.
bool Package::install_with_neighbours() {
  const std::vector<Resource*> neighbours = manager()->neighbours();
  const PackageRequest own = request();
  std::vector<Package*> batch;
  std::vector<std::string> names;
  for (auto at = std::find(neighbours.begin(), neighbours.end(), this); at != neighbours.end(); ++at) {
    auto& package = static_cast<Package&>(**at);
    if (&package != this && package.needs_no_change()) continue;
    const PackageRequest other = package.request();
    if (package.wanted_ != std::vector<std::string>{"present"} || !package.declared("mark").is_undef() ||
        other.source || other.response_file || other.install_options != own.install_options ||
        package.variables() != variables() || other.replace_configuration != own.replace_configuration ||
        other.allow_virtual != manager()->allows_virtual_by_default() || package.state().held) {
      break;
    }
    if (package.state().installed()) continue;
    batch.push_back(&package);
    names.push_back(other.name);
  }
  if (batch.size() < 2) return false;
  try {
    manager()->install_together(own, names);
  } catch (const Error&) {
    manager()->expect({});
    return false;
  }
  for (Package* package : batch) package->installed_in_batch_ = true;
  return true;
}

void Package::set_hold(bool held) {
  if (manager() != nullptr) {
    manager()->set_hold(state(), held);
  } else {
    ask_module(held ? "hold" : "unhold");
  }
}

void Package::flush() {
  state_.reset();
  if (manager() != nullptr) manager()->forget(request());
  ResourceWithProvider::flush();
}

void Package::refresh() {
  const bool stays = wanted_.front() != "absent" && wanted_.front() != "purged";
  if (!stays || !flag(*this, "reinstall_on_refresh") || !supports("reinstall_on_refresh")) return;
  const ScopedToolVariables scope(variables());
  ask_module("reinstall");
}

/// The default where the system's own manager is not one of ours, so that gem or pip never stands in for it.
class NoPackageManager final : public PackageManager {
 public:
  NoPackageManager(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Debian) {}

  std::vector<PackageState> list(const std::optional<std::string>& /*command*/) override { return {}; }
  std::string latest_version(const PackageRequest& /*request*/, const PackageState& /*state*/) override {
    throw unsupported();
  }
  void install(const PackageRequest& /*request*/, const PackageState& /*state*/) override { throw unsupported(); }
  void uninstall(const PackageRequest& /*request*/, const PackageState& /*state*/) override { throw unsupported(); }

 protected:
  std::optional<PackageState> query(const PackageRequest& /*request*/) override { throw unsupported(); }

 private:
  static Error unsupported() {
    return {"unsupported-provider",
            "this system's package manager is not supported: the default can be apt, dnf, yum or zypper"};
  }
};

class PackageType : public TypeWithProviders {
 public:
  using TypeWithProviders::TypeWithProviders;

  std::vector<Resource*> instances() override {
    std::vector<Resource*> packages;
    StringSet seen;
    for (Provider* provider : {default_provider(), find_provider("gem"), find_provider("pip3")}) {
      auto* manager = dynamic_cast<PackageManager*>(provider);
      for (const PackageState& state : manager != nullptr ? manager->list({}) : std::vector<PackageState>()) {
        // A name goes to the first that lists it, as in Puppet. pip also sees what the system's packages installed.
        if (!seen.insert(state.name).second) continue;
        CatalogResource declaration{.type = Symbol("Package"), .title = state.name};
        declaration.set(Symbol("provider"), Value::string(provider->name()));
        packages.push_back(&run().create(std::move(declaration)));
      }
    }
    return packages;
  }
};

}  // namespace

std::string latest_version_of(Resource& package) { return dynamic_cast<Package&>(package).latest_version(); }

constexpr TypeFactory kPackageType = make_type<Package, PackageType>;
constexpr ProviderFactory kUnsupportedProvider = make_provider<NoPackageManager>;

}  // namespace bunraku::engine
