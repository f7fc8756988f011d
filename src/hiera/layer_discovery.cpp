#include "environment/environment.h"
#include "hiera/layer.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/files.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

/// Null if there is no such file.
Ref<const Config> read_layer_config(Lookup& lookup, const std::string& path) {
  if (!lookup.files().exists(path)) return {};
  Ref<const Config> config = lookup.files().config(path);
  if (config->version < 5) {
    lookup.deprecate("hiera.yaml", fmt::format("{}: version {} of hiera.yaml is deprecated; convert it to version 5",
                                               path, config->version));
  }
  return config;
}

/// The hiera.yaml of an environment or a module, or null.
Ref<const Config> read_local_config(Lookup& lookup, const std::string& path) {
  Ref<const Config> config = path.empty() ? Ref<const Config>() : read_layer_config(lookup, path);
  if (!config || config->version > 3) return config;
  lookup.fail_if_strict(
      Error("hiera-wrong-layer", "only the global hiera.yaml may be version 3; this one gives no data")
          .at(location_at_line(config->path, 1)));
  return {};
}

/// Before version 5, an environment or a module chose its source of data by name.
Ref<const Config> apply_data_provider(Lookup& lookup, Ref<const Config> config, const Value& provider,
                                      const std::string& directory, std::string_view function_space) {
  if (provider.is_undef()) return config;
  lookup.deprecate(directory,
                   fmt::format("{}: naming a data provider is deprecated; use a version 5 hiera.yaml", directory));
  if (provider == "none") return {};
  if (provider == "hiera") return config ? config : default_config(directory);
  if (provider == "function") return legacy_function_config(fmt::format("{}::data", function_space));
  throw Error("hiera-provider-unknown", "{} names the data provider '{}', not hiera, function or none", directory,
              display(provider));
}

}  // namespace

std::unique_ptr<Layer> open_global_layer(Lookup& lookup) {
  const std::string path = lookup.settings().string("hiera_config");
  if (path.empty()) return nullptr;
  const Ref<const Config> config = read_layer_config(lookup, path);
  return std::make_unique<Layer>(Layer::Tier::Global, "", config ? config : default_config(parent_path(path)));
}

std::unique_ptr<Layer> open_environment_layer(Lookup& lookup) {
  const std::string& directory = lookup.environment().directory();
  if (directory.empty()) return nullptr;
  Ref<const Config> config = read_local_config(lookup, join_path(directory, "hiera.yaml"));
  // OpenVox 9 has no such setting.
  if ((!config || config->version < 5) && lookup.settings().compat() < 9) {
    const Value provider = lookup.environment().setting("environment_data_provider");
    config = apply_data_provider(lookup, config, provider, directory, "environment");
  }
  return config ? std::make_unique<Layer>(Layer::Tier::Environment, "", config) : nullptr;
}

std::unique_ptr<Layer> open_module_layer(Lookup& lookup, std::string_view name) {
  const Module* module = lookup.environment().find_module(name);
  if (module == nullptr) return nullptr;
  Ref<const Config> config = read_local_config(lookup, lookup.environment().hiera_config_of(*module));
  if (!config || config->version < 5) {
    config = apply_data_provider(lookup, config, module->metadata().get("data_provider"), module->path(), name);
  }
  return config ? std::make_unique<Layer>(Layer::Tier::Module, name, config) : nullptr;
}

}  // namespace bunraku::hiera
