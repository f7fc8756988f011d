#include "facts/gatherer.h"

#include <algorithm>

#include "environment/environment.h"
#include "facts/external.h"
#include "facts/query.h"
#include "facts/unresolved.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/scoped_value.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

// Facter's weights. A custom fact must be heavier to win.
constexpr int64_t kCoreFactWeight = 0;
constexpr int64_t kExternalFactWeight = 10'000;
constexpr int64_t kVariableFactWeight = 1'000'000;

Configuration configuration_for(const FactSources& sources) {
  Configuration configuration = read_configuration(sources.config_file);
  if (!sources.blocklist) configuration.blocklist.clear();
  return configuration;
}

std::vector<std::string> custom_fact_directories(const FactSources& sources, const Configuration& configuration) {
  if (sources.custom == nullptr || !configuration.custom) return {};
  std::vector<std::string> directories = configuration.custom_directories;
  directories.insert(directories.end(), sources.custom_directories.begin(), sources.custom_directories.end());
  const std::string library_path = environment_variable("FACTERLIB").value_or("");
  for (const std::string_view directory : split(library_path, ":")) {
    if (!directory.empty()) directories.emplace_back(directory);
  }
  return directories;
}

bool is_bundled(const std::string& file) { return file.starts_with(library_path("vendor_modules/")); }

}  // namespace

Gatherer::Gatherer(FactSources sources)
    : configuration_(configuration_for(sources)),
      sources_(std::move(sources)),
      machine_("", sources_.settings),
      index_(custom_fact_directories(sources_, configuration_)),
      environment_(environment_facts()),
      core_(core_resolvers().size()) {}

const Gatherer::Fact& Gatherer::find(std::string_view name, Facts& owner) {
  if (const auto known = decided_.find(name); known != decided_.end()) return known->second;
  // A custom fact that asks for itself gets what the other sources say, and files that have yet to load may define
  // what an earlier one asks for. Neither answer is final.
  const bool final =
      loading_ != Loading::Running && (name == kUnresolvedFacts ? resolving_.empty() : !resolving_.contains(name));
  Fact fact = decide(name, owner);
  if (!fact.value.is_undef()) fact.sanitized = sanitize_fact(fact.value);
  if (fact.sanitized.is_hash() && machine_.has_facter("4.4")) fact.sanitized = sort_fact(fact.sanitized);
  fact.value.freeze();
  fact.sanitized.freeze();
  return (final ? decided_ : provisional_)[std::string(name)] = std::move(fact);
}

Gatherer::Fact Gatherer::decide(std::string_view name, Facts& owner) {
  if (configuration_.blocks(name)) return {};
  if (name == kUnresolvedFacts) return list_unresolved(owner);
  Fact fact;
  int64_t weight = kCoreFactWeight;
  if (const Value* variable = environment_.find(name)) {
    fact.value = *variable;
    weight = kVariableFactWeight;
  } else if (const Value* outside = external().find(name)) {
    fact.value = *outside;
    weight = kExternalFactWeight;
  } else {
    fact = core_fact(name);
  }
  Fact custom = custom_fact(name, fact.value.is_undef() ? INT64_MIN : weight + 1, owner);
  return custom.value.is_undef() && !custom.unresolved ? fact : custom;
}

Gatherer::Fact Gatherer::list_unresolved(Facts& owner) {
  // A custom fact that lists all facts would otherwise ask for itself.
  if (cloud_.cloud() == nullptr || !resolving_.empty() || loading_ == Loading::Running) return {};
  std::vector<std::string> unresolved = names(owner, false);
  std::erase_if(unresolved,
                [&](const std::string& name) { return name == kUnresolvedFacts || !find(name, owner).unresolved; });
  if (unresolved.empty()) return {};
  // Puppet's own server would take them for absent.
  if (!sources_.settings->given("cloud_facts")) {
    log::warning_once("cloud facts", fmt::format("this machine is in a cloud, and cloud_facts is not set to true or "
                                                 "false, so these facts are unknown: {}",
                                                 join(unresolved, ", ")));
  } else if (!sources_.settings->given("cloud_user_data") && cloud_.find(cloud_.cloud()->fact)) {
    // A service that failed has had its own warning.
    std::vector<std::string> readers = unresolved;
    std::erase(readers, "ec2_userdata");
    if (!readers.empty()) {
      log::warning_once("cloud facts", fmt::format("these facts are unknown, since they read user data and "
                                                   "cloud_user_data is not set to true or false: {}",
                                                   join(readers, ", ")));
    }
  }
  return {Value::strings(unresolved)};
}

bool Gatherer::pass_on_unresolved(std::string_view name) {
  if (!resolving_.empty()) return read_unresolved_ = true;
  if (loading_ != Loading::Running) return false;
  const std::string message = "a file of custom facts reads one that is unknown, and may so define other facts: " +
                              unresolved_fact(name).message();
  log::warning_once(message, message);
  return true;
}

Gatherer::Fact Gatherer::cloud_fact(std::string_view name) {
  const Cloud* cloud = cloud_.cloud();
  if (cloud == nullptr || configuration_.blocks(name == "cloud" ? "virtualization" : cloud->group)) return {};
  std::optional<Value> value = cloud_.find(name);
  if (!value) return {.unresolved = true};
  Value kept = Value::hash({{name, *value}});
  for (const std::string& path : configuration_.blocklist) kept = without_part(kept, path);
  return {kept.get(name)};
}

Gatherer::Fact Gatherer::core_fact(std::string_view name) {
  for (const CoreResolver& resolver : core_resolvers()) {
    const bool structured = lists_fact(resolver.structured, name);
    if (!structured && !lists_fact(resolver.legacy, name)) continue;
    if (!structured && configuration_.blocks("legacy")) return {};
    return {.value = run_resolver(resolver).get(name), .legacy = !structured};
  }
  return contains(cloud_fact_names(), name) ? cloud_fact(name) : Fact{builtin_.get(name)};
}

const Hash& Gatherer::run_resolver(const CoreResolver& resolver) {
  std::optional<Hash>& result = core_[&resolver - core_resolvers().data()];
  if (result) return *result;
  Hash facts;
  // Blocking a resolver's only structured fact blocks the legacy facts that repeat it.
  if (!configuration_.blocks(resolver.group) && !configuration_.blocks(resolver.structured))
    resolver.resolve(machine_, facts);
  Value kept = Value::hash(std::move(facts));
  for (const std::string& path : configuration_.blocklist) kept = without_part(kept, path);
  return result.emplace(kept.as_hash());
}

const Hash& Gatherer::external() {
  if (external_) return *external_;
  std::vector<std::string> directories;
  if (sources_.external && configuration_.external) {
    if (sources_.default_external_directories) {
      directories = configuration_.external_directories.empty() ? default_external_directories()
                                                                : configuration_.external_directories;
    }
    directories.insert(directories.end(), sources_.external_directories.begin(), sources_.external_directories.end());
  }
  return external_.emplace(read_external_facts(directories, configuration_));
}

void Gatherer::load_custom(Facts& owner) {
  if (loading_ == Loading::Done || index_.files().empty()) return;
  if (loading_ == Loading::NotStarted) {
    // A fact file that fails to load is only logged, which would leave its facts unset.
    for (const std::string& file : index_.files()) require_readable(file);
    loading_ = Loading::Running;
    sources_.custom->load(index_.files(), owner);
    loading_ = Loading::Done;
  }
  for (std::string& name : sources_.custom->names()) custom_names_.insert(std::move(name));
}

Gatherer::Fact Gatherer::custom_fact(std::string_view name, int64_t least_weight, Facts& owner) {
  if (loading_ == Loading::NotStarted && !index_.may_define(name)) return {};
  load_custom(owner);
  if (!custom_names_.contains(name) || !resolving_.emplace(name).second) return {};
  const ScopedValue<bool> own_reads(read_unresolved_, false);
  Value value = sources_.custom->resolve(name, least_weight);
  resolving_.erase(std::string(name));
  return read_unresolved_ ? Fact{.unresolved = true} : Fact{std::move(value)};
}

std::vector<std::string> Gatherer::names(Facts& owner, bool with_legacy) {
  try {
    load_custom(owner);
  } catch (const Error& error) {
    if (error.name() != errors::kRubyMissing || !std::ranges::all_of(index_.files(), is_bundled)) throw;
    // What we bundle must not make a site need Ruby. Asking for one of those facts by name still fails.
    loading_ = Loading::NotStarted;
    log::warning_once("bundled facts", "Ruby is not installed, so the vendored modules' facts are left out");
  }
  std::vector<std::string> names(custom_names_.begin(), custom_names_.end());
  const auto add_keys = [&](const Hash& facts) {
    for (const auto& [name, value] : facts) names.emplace_back(name.as_string());
  };
  for (const CoreResolver& resolver : core_resolvers()) {
    if (with_legacy || !resolver.structured.empty()) add_keys(run_resolver(resolver));
  }
  if (cloud_.cloud() != nullptr) {
    names.insert(names.end(), cloud_fact_names().begin(), cloud_fact_names().end());
    names.emplace_back(kUnresolvedFacts);
  }
  add_keys(builtin_);
  add_keys(environment_);
  add_keys(external());
  sort_unique(names);
  return names;
}

FactSources puppet_fact_sources(const Environment& environment, CustomFacts* custom) {
  const Settings& settings = environment.settings();
  FactSources sources{.custom = custom, .settings = &settings};
  // With a catalog from elsewhere, the modules that it was compiled from alone say which facts there are.
  for (const std::string& library : environment.library_directories()) {
    if (environment.is_remote() && library != settings.string("libdir")) continue;
    sources.custom_directories.push_back(library + "/facter");
  }
  for (std::string& directory : settings.list("factpath")) sources.custom_directories.push_back(std::move(directory));
  for (const std::string& directory : environment.module_path()) {
    for (const std::string& name : list_directory(directory)) {
      const std::string path = join_path(directory, name);
      // Looking first spares reading the metadata of the many modules that have no such directory.
      const Module* module =
          is_module_name(name) && is_directory(path + "/facts.d") ? environment.find_module(name) : nullptr;
      if (module != nullptr && module->path() == path) sources.external_directories.push_back(path + "/facts.d");
    }
  }
  sources.external_directories.push_back(settings.string("pluginfactdest"));
  return sources;
}

}  // namespace bunraku::facts
