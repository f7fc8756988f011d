// What environments hold, for consoles such as Foreman.

#include <algorithm>

#include "environment/environment.h"
#include "environment/environment_path.h"
#include "environment/tree_pin.h"
#include "server/work/worker.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/scoped_value.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/default_source.h"
#include "syntax/type_expression.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::server {
namespace {

/// Nothing unless JSON can hold the value exactly, and it needs no evaluation. To Puppet even `-1` needs one.
std::optional<Value> json_literal(const ast::Node& node) {
  check_stack();
  if (const auto* word = node.get_if<ast::BareWord>()) return word->value;
  if (const auto* literal = node.get_if<ast::Literal>()) {
    const bool plain = !literal->value.is(Kind::Default) && !literal->value.is(Kind::Regexp);
    return plain && !ast::DefaultSources::is_heredoc(node) ? std::optional(literal->value) : std::nullopt;
  }
  if (const auto* list = node.get_if<ast::ArrayLiteral>()) {
    Array items;
    for (const ast::Node* item : list->items) {
      const std::optional<Value> value = json_literal(*item);
      if (!value) return std::nullopt;
      items.push_back(*value);
    }
    return Value::array(std::move(items));
  }
  const auto* hash = node.get_if<ast::HashLiteral>();
  if (hash == nullptr) return std::nullopt;
  Hash entries;
  for (const ast::Entry& entry : hash->entries) {
    const std::optional<Value> key = json_literal(*entry.key);
    const std::optional<Value> value = json_literal(*entry.value);
    if (!key || !key->is_string() || !value) return std::nullopt;
    entries.set(*key, *value);
  }
  return Value::hash(std::move(entries));
}

Value listed_parameter(const ast::Parameter& parameter, const ast::DefaultSources& sources) {
  Hash data{{"name", Value::string(parameter.name.view())}};
  // As in puppetserver, no alias is loaded: each is a TypeReference.
  if (parameter.type != nullptr) data.set("type", Value::string(display(evaluate_type(*parameter.type))));
  if (parameter.default_value != nullptr) {
    const Value literal = json_literal(*parameter.default_value).value_or(Value());
    if (!literal.is_undef()) data.set("default_literal", literal);
    data.set("default_source", Value::string(sources.of(parameter)));
  }
  return Value::hash(std::move(data));
}

Value listed_classes(const ast::Program& manifest) {
  const ast::DefaultSources sources(manifest);
  Array classes;
  for (const ast::Node* node : manifest.definitions) {
    const auto* definition = node->get_if<ast::ClassDefinition>();
    if (definition == nullptr) continue;
    const auto listed = [&](const ast::Parameter& parameter) { return listed_parameter(parameter, sources); };
    classes.push_back(Value::hash(
        {{"name", Value::string(definition->name.view())}, {"params", array_from(definition->parameters, listed)}}));
  }
  return Value::array(std::move(classes));
}

Value listed_manifest(const std::string& path, const ast::ParseOptions& options) {
  // A manifest's warnings are for the compile that uses it.
  const ScopedValue<log::Level> quiet(log::options().threshold, log::Level::Err);
  Hash data{{"path", Value::string(path)}};
  try {
    const ast::Program manifest = ast::parse_file(path, options);
    data.set("classes", listed_classes(manifest));
    release_source(manifest.file);
  } catch (const Error& error) {
    data.set("error", Value::string(error.summary()));
  }
  return Value::hash(std::move(data));
}

std::vector<std::string> all_manifests(const Environment& environment) {
  std::vector<std::string> paths = environment.manifest_files();
  for (const Module* module : environment.modules()) {
    const std::string directory =
        Regex::get(R"([*?\[\]{}\\])").replace(module->path(), true, [](std::string& out, const Match& match) {
          out.append("\\").append(match.text());
        });
    for (std::string& path : glob_paths(directory + "/manifests/**/*.pp")) paths.push_back(std::move(path));
  }
  sort_unique(paths);
  return paths;
}

/// puppetserver's tags have no quotes, and gain a suffix when it compresses the body. A proxy may add quotes.
bool lists_entity_tag(std::string_view header, std::string_view tag) {
  return std::ranges::any_of(split(header, ","), [&](std::string_view one) {
    one = without_suffix(without_prefix(without_prefix(trim(one), "W/"), "\""), "\"");
    return without_suffix(one, "--gzip") == tag;
  });
}

/// Nothing is kept between requests, and the tag is the answer's digest, so it changes whenever the answer does.
Reply serve_classes(Worker& worker, const Request& request) {
  const Environment environment(worker.settings(), request.environment);
  const ast::ParseOptions options{.strict = ast::strictness_named(environment.settings().string("strict"))};
  const Value files =
      array_from(all_manifests(environment), [&](const std::string& path) { return listed_manifest(path, options); });
  environment.pin().verify();
  Reply reply = json_reply(to_lossy_json(Value::hash({{"files", files}, {"name", Value::string(environment.name())}})));
  std::string tag = hex_digest(Digest::Algorithm::Sha256, reply.body);
  if (lists_entity_tag(request.if_none_match, tag)) reply = {.status = 304};
  reply.headers.emplace_back("ETag", std::move(tag));
  return reply;
}

Value listed_modules(const Settings& settings, const std::string& name) {
  const Environment environment(settings, name);
  const Value modules = array_from(environment.modules(), [](const Module* module) {
    const std::string forge_name = module->metadata().get("name").string_or(module->name());
    return Value::hash({{"name", Value::string(replace_all(forge_name, "-", "/"))},
                        {"version", Value::string_or_undef(module->version())}});
  });
  environment.pin().verify();
  return Value::hash({{"modules", modules}, {"name", Value::string(name)}});
}

Reply serve_modules(Worker& worker, const Request& request) {
  const Settings& settings = worker.settings();
  if (const std::string name = Fields(request).get("environment"); !name.empty()) {
    if (!is_environment_name(name))
      throw http_error(400, "an environment's name has only letters, digits and underscores");
    if (!environment_exists(settings, name))
      throw http_error(404, fmt::format("Could not find environment '{}'", name));
    return json_reply(to_lossy_json(listed_modules(settings, name)));
  }
  return json_reply(to_lossy_json(array_from(environment_names(settings),
                                             [&](const std::string& name) { return listed_modules(settings, name); })));
}

constexpr DefaultAccess kListingAccess{.allowlist = "classes_allowlist"};

// clang-format off
constexpr Route kListingRows[] = {
    {"environment_classes", "GET", "/puppet/v3/environment_classes",
     Lane::Files, serve_classes, kListingAccess, EnvironmentUse::Existing},
    {"environment_modules", "GET", "/puppet/v3/environment_modules", Lane::Files, serve_modules, kListingAccess},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kListingRoutes = kListingRows;

}  // namespace bunraku::server
