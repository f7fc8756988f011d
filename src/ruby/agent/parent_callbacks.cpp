// How Ruby puts native providers to work: for a native resource, or for a module's provider that inherits from one.

#include <optional>
#include <string>
#include <vector>

#include "catalog/parameter_values.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "ruby/vm.h"
#include "support/error.h"
#include "support/scoped_value.h"
#include "value/nested.h"

namespace bunraku::ruby {
namespace {

engine::Resource& ready_resource(CallbackArguments given) {
  engine::Resource& resource = Bridge::current().resource(given[0]);
  resource.resolve_all();
  resource.suitable();
  return resource;
}

/// `runner`, unless it is undef, is called with each tool's words and environment, and whether it needs a descriptor
/// of ours. It answers with the output, or with the words to run.
engine::ToolDelegate delegate_to(const Value& runner) {
  if (runner.is_undef()) return nullptr;
  return [runner](std::vector<std::string>& words, const ProcessOptions& options) -> std::optional<std::string> {
    Hash environment;
    for (const auto& [name, value] : options.environment)
      environment.set(name, value ? Value::string(*value) : Value());
    const Value answer = call(
        runner, "call",
        {Value::strings(words), Value::hash(std::move(environment)), Value::boolean(options.extra_input.has_value())});
    if (answer.is_string()) return std::string(answer.as_string());
    words = strings_of(answer);
    return std::nullopt;
  };
}

Value read_resource(CallbackArguments given) {
  const ScopedValue delegate(engine::tool_delegate(), delegate_to(given[1]));
  Hash state;
  for (const auto& property : ready_resource(given).read().properties) {
    state.set(property->name().view(), property->current());
  }
  return Value::hash(std::move(state));
}

/// Whether the named property differs from what was declared. With `sync`, it is then changed.
Value compare_property(CallbackArguments given, bool sync) {
  const ScopedValue delegate(engine::tool_delegate(), delegate_to(given[2]));
  engine::Resource& resource = ready_resource(given);
  for (const auto& property : resource.read().properties) {
    if (property->name() != given.string(1) || property->in_sync()) continue;
    if (sync) {
      resource.run().count_change();
      property->sync();
      resource.flush();
    }
    return Value::boolean(true);
  }
  return Value::boolean(false);
}

void refresh_resource(CallbackArguments given) {
  const ScopedValue delegate(engine::tool_delegate(), delegate_to(given[1]));
  ready_resource(given).refresh();
}

engine::PackageManager& package_manager_of(engine::Resource& package) {
  auto* manager = dynamic_cast<engine::PackageManager*>(package.provider());
  if (manager == nullptr) throw Error(errors::kRubyArgument, "{} has no native package manager", package.reference());
  return *manager;
}

Value latest_package(CallbackArguments given) {
  const ScopedValue delegate(engine::tool_delegate(), delegate_to(given[1]));
  engine::Resource& package = ready_resource(given);
  package_manager_of(package);
  return Value::string(engine::latest_version_of(package));
}

/// For each package: its name, its versions, and whether it is held.
Value package_rows(const std::vector<engine::PackageState>& states) {
  return array_from(states, [](const engine::PackageState& state) {
    return Value::array({Value::string(state.name), state.ensure, Value::boolean(state.held)});
  });
}

/// All that the manager of the given package knows.
Value list_packages(CallbackArguments given) {
  const ScopedValue delegate(engine::tool_delegate(), delegate_to(given[1]));
  engine::Resource& package = ready_resource(given);
  const Value command = package.declared("command");
  return package_rows(
      package_manager_of(package).list(command.is_string() ? std::optional(command.string_or()) : std::nullopt));
}

/// What the provider of a resource lacks; undef if it is suitable.
Value why_unsuitable(CallbackArguments given) {
  engine::Resource& resource = Bridge::current().resource(given[0]);
  return resource.suitable() ? Value() : Value::string(resource.why_unsuitable());
}

void check_program(CallbackArguments given) {
  engine::require_program(std::string(given.string(0)), given.string(1), given.string(2));
}

constexpr NamedCallback kParentCallbacks[] = {
    {"resource_read", read_resource},
    {"resource_out_of_sync", [](CallbackArguments given) { return compare_property(given, false); }},
    {"resource_sync", [](CallbackArguments given) { return compare_property(given, true); }},
    {"resource_refresh", refresh_resource},
    {"resource_why_unsuitable", why_unsuitable},
    {"package_latest", latest_package},
    {"package_listing", list_packages},
    {"parse_gem_listing",
     [](CallbackArguments given) { return package_rows(engine::parse_gem_listing(given.string(0))); }},
    {"program_of", [](CallbackArguments given) { return Value::string(engine::program_of(given[0])); }},
    {"require_program", check_program},
};

}  // namespace

void define_parent_callbacks() { define_callbacks(kParentCallbacks); }

}  // namespace bunraku::ruby
