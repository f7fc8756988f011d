#include "ruby/agent/extensions.h"

#include <algorithm>
#include <optional>

#include "catalog/attribute.h"
#include "environment/environment.h"
#include "environment/library_files.h"
#include "environment/site_ruby.h"
#include "environment/tree_pin.h"
#include "ruby/agent/bridge.h"
#include "ruby/agent/providers.h"
#include "ruby/agent/resources.h"
#include "ruby/context.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::ruby {
namespace {

/// Those in ruby/puppet/provider/package.
constexpr Words kPackageProvidersInRuby = "aptitude dnfmodule puppetserver_gem";

class ModuleExtensions final : public engine::Extensions {
 public:
  explicit ModuleExtensions(const Environment& environment) : environment_(environment) {}

  void attach(engine::Run& run) override { bridge_.emplace(run); }

  std::unique_ptr<engine::ResourceType> load_type(std::string_view name) override {
    const std::optional<std::string> path = find_plugin(environment_, "puppet/type", name);
    std::unique_ptr<RubySchema> schema = path ? load_schema(name, *path) : nullptr;
    return schema ? std::make_unique<RubyType>(Bridge::current().run(), std::move(schema)) : nullptr;
  }

  engine::ModuleProvider* find_provider(std::string_view type, std::string_view name, bool search) override {
    const StringMap<std::string>& files = provider_files(type);
    const bool known = files.contains(name) || (type == "package" && has_word(kPackageProvidersInRuby, name));
    if (!known && (!search || (files.empty() && !booted()))) return nullptr;
    const auto [entry, is_new] = providers_.try_emplace(fmt::format("{}/{}", type, name));
    if (is_new) {
      Value adapter =
          call(constant("Bunraku::Agent::ProviderAdapter"), "find", {Value::string(type), Value::string(name)});
      if (!adapter.is_undef()) entry->second = std::make_unique<RubyProvider>(Symbol(name), std::move(adapter));
    }
    return entry->second.get();
  }

  /// Looking at the text spares most runs the start of Ruby: few modules' providers claim to be a default.
  std::vector<engine::ModuleProvider*> default_candidates(std::string_view type) override {
    std::vector<engine::ModuleProvider*> candidates;
    const PathRedirect redirect(&environment_.pin());
    for (const auto& [name, path] : provider_files(type)) {
      if (!contains(read_file(path), "defaultfor")) continue;
      if (auto* provider = find_provider(type, name, false)) candidates.push_back(provider);
    }
    std::ranges::sort(candidates, {}, [](const engine::Provider* provider) { return provider->name().view(); });
    return candidates;
  }

  bool adds_attribute(Symbol type, Symbol name) override { return ruby::adds_attribute(type, name); }
  engine::TypeAdditions* additions_to(Symbol type) override { return is_extended(type) ? &additions_ : nullptr; }

  bool process_report(std::string_view name, const Value& report) override {
    if (!find_plugin(environment_, "puppet/reports", name) &&
        !find_site_ruby(environment_.settings()).find_report_processor(name)) {
      return false;
    }
    return call(constant("Puppet::Reports"), "process", {Value::string(name), report.fresh_copy()}).truthy();
  }

 private:
  /// By name. The first module that has a file of some name hides the others'.
  const StringMap<std::string>& provider_files(std::string_view type) {
    const auto [entry, is_new] = provider_files_.try_emplace(std::string(type));
    if (!is_new) return entry->second;
    for (const std::string& path : library_files(environment_, fmt::format("puppet/provider/{}", type)))
      entry->second.try_emplace(std::string(without_suffix(base_name(path), ".rb")), path);
    return entry->second;
  }

  const Environment& environment_;
  std::optional<Bridge> bridge_;
  StringMap<StringMap<std::string>> provider_files_;
  StringMap<std::unique_ptr<RubyProvider>> providers_;
  RubyAdditions additions_;
};

}  // namespace

std::unique_ptr<engine::Extensions> make_extensions(const Environment& environment) {
  use_environment(environment);
  return std::make_unique<ModuleExtensions>(environment);
}

}  // namespace bunraku::ruby
