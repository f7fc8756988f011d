#include <algorithm>

#include "environment/environment.h"
#include "hiera/explanation.h"
#include "hiera/lookup.h"
#include "support/text.h"
#include "targets.h"
#include "value/json.h"

namespace bunraku::fuzz {
namespace {

/// A scope whose variable `input` is the input, and whose functions return their last argument.
class FixedScope final : public hiera::Caller {
 public:
  explicit FixedScope(std::string_view input) : input_(input) {}

  std::optional<Value> variable(Symbol name) override {
    return name == "input" ? Value::string(input_) : fact(without_prefix(name, "::"));
  }
  std::optional<Value> fact(std::string_view name) override {
    static const Value facts =
        parse_json(R"({"role": "web", "os": {"family": "Debian", "a.b": [1, 2.5, null]}, "loop": "%{loop}"})");
    const Value* value = facts.as_hash().find(name);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  std::string_view calling_class() override { return "web::server"; }
  std::optional<Value> result_type(std::string_view /*function*/) override { return std::nullopt; }
  Value resolve_type(std::string_view expression) override { return Value::string(expression); }
  Value call_function(std::string_view /*name*/, std::span<const Value> arguments) override { return arguments.back(); }

 private:
  std::string_view input_;
};

Settings two_level_site() {
  put_file("hiera/environments/production/hiera.yaml",
           "{version: 5, hierarchy: [{name: levels, paths: [input.yaml, common.yaml]}]}");
  put_file("hiera/environments/production/data/common.yaml",
           "{text: '%{input}', list: [a, '%{role}'], hash: {a: {b: [1]}, '%{role}': x}}");
  Settings settings;
  settings.set("confdir", scratch_path("hiera"));
  settings.set("codedir", scratch_path("hiera"));
  settings.set("basemodulepath", "");
  return settings;
}

}  // namespace

bool hiera(std::string_view input) {
  static const Settings settings = two_level_site();
  static const Environment environment(settings);
  FixedScope scope(input);
  const auto finds = [&](std::string_view data, const std::vector<std::string_view>& keys) {
    put_file("hiera/environments/production/data/input.yaml", data);
    hiera::Cache cache;
    hiera::Lookup lookup(cache, settings, environment);
    hiera::Explanation explanation;
    const bool found = std::all_of(keys.begin(), keys.end(), [&](std::string_view key) {
      return succeeds([&] { lookup.find(key, scope, {.explanation = key == keys.front() ? &explanation : nullptr}); });
    });
    explanation.to_text();
    return found;
  };

  // As the value of a variable, the input is interpolated even if it is not YAML.
  finds("{}", {"text"});
  // What starts a line is looked up, so a key with dots or quotes is read as a path.
  std::vector<std::string_view> keys;
  for (const std::string_view line : split(input, "\n")) {
    if (!line.empty() && !is_space(line.front())) keys.push_back(line.substr(0, line.find(": ")));
  }
  return finds(input, keys);
}

}  // namespace bunraku::fuzz
