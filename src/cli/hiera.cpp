#include "cli/command.h"
#include "hiera/standalone.h"
#include "support/log.h"
#include "value/json.h"
#include "value/ruby_pretty.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kHieraFlags[] = {
    {"config", "FILE", "A version 3 hiera.yaml", 'c'},
    {"array", "", "Gather every value into one array", 'a'},
    {"hash", "", "Merge every hash into one", 'h'},
    {"json", "FILE", "Read the variables from a JSON file", 'j'},
    {"yaml", "FILE", "Read the variables from a YAML file, such as saved facts", 'y'},
    {"format", "FORMAT", "ruby (the default), json or yaml", 'f'},
    {"version", "", "Print the version of Hiera that this stands in for", 'V'},
};

Hash read_hiera_scope(const Invocation& invocation) {
  Hash scope;
  for (const auto& [flag, path] : invocation.flags) {
    if (flag != "json" && flag != "yaml") continue;
    Value given = flag == "json" ? read_json_file(path) : read_yaml_file(path, {.ruby_objects = true});
    if (!given.is_hash()) throw Error("hiera-scope", "{} must hold a hash of variables", path);
    const bool saved_facts = given.as_hash().contains("name") && given.as_hash().get("values").is_hash();
    scope = (saved_facts ? given.as_hash().get("values") : given).as_hash();
  }
  return scope;
}

hiera::Standalone::Resolution hiera_resolution(const Invocation& invocation) {
  auto resolution = hiera::Standalone::Resolution::First;
  for (const Invocation::GivenFlag& flag : invocation.flags) {
    if (flag.name == "array") resolution = hiera::Standalone::Resolution::Array;
    if (flag.name == "hash") resolution = hiera::Standalone::Resolution::Hash;
  }
  return resolution;
}

int run_hiera(Invocation& invocation) {
  if (invocation.has("version")) {
    print_line("3.10.0");
    return finish(0);
  }
  const std::string format = invocation.choice("format", {"ruby", "json", "yaml"});
  if (invocation.words.empty()) throw invocation.usage_error("name a key");

  Hash scope = read_hiera_scope(invocation);
  Value fallback;
  for (const std::string& word : std::span(invocation.words).subspan(1)) {
    if (const size_t equals = word.find('=', 1); equals != std::string::npos && equals + 1 < word.size()) {
      scope.set(word.substr(0, equals), Value::string(word.substr(equals + 1)));
    } else if (fallback.is_undef()) {
      fallback = Value::string(word);
    } else {
      log::warning(fmt::format("ignoring '{}': it is not NAME=VALUE, and there is a default already", word));
    }
  }

  const auto config = invocation.value("config");
  hiera::Standalone data(config ? *config : invocation.settings.string("hiera_config"), std::move(scope));
  const std::optional<Value> found = data.find(invocation.words.front(), hiera_resolution(invocation));
  const Value answer = found ? *found : data.fill(fallback);
  if (format != "ruby") {
    print_line(render_data(answer, format));
  } else {
    print_line(answer.is_string() ? std::string(answer.as_string()) : ruby_pretty(answer));
  }
  return finish(0);
}

}  // namespace

constexpr Command kHieraCommand{
    .name = "hiera",
    .summary = "Look up a key as the Hiera 3 program does",
    .usage = "hiera [-c FILE] [-a | -h] [-j FILE | -y FILE] [-f FORMAT] KEY [DEFAULT] [NAME=VALUE...]",
    .example = "hiera -c hiera.yaml -a ntp::servers ::fqdn=web1.example.com",
    .flags = kHieraFlags,
    .run = run_hiera,
    .uses_settings = false,
};

}  // namespace bunraku::cli
