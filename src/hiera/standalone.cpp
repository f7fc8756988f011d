#include "hiera/standalone.h"

#include "hiera/config.h"
#include "hiera/interpolation.h"
#include "hiera/key.h"
#include "hiera/undef_symbol.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/yaml.h"

namespace bunraku::hiera {

Standalone::Standalone(const std::string& config_path, Hash scope) : scope_(Value::hash(std::move(scope))) {
  const Location start{.file = add_source(config_path, read_text_file(config_path), Quoting::Secret)};
  KeyLocations locations;
  const Value parsed = parse_yaml_source(start.file, {.locations = &locations});
  const ConfigValue top(parsed.truthy() ? parsed : Value::hash(), "a Hiera configuration", kConfigErrors, start,
                        std::move(locations));
  if (top["version"].truthy() && top["version"].value() != Value::integer(3)) {
    throw top["version"]
        .must_be("3 for this command")
        .note("for version 5, run: bunraku lookup KEY --hiera_config FILE");
  }
  if (top["hierarchy"])
    hierarchy_ = top["hierarchy"].truthy() ? top["hierarchy"].nonempty_strings() : std::vector<std::string>();

  for (const std::string& name :
       top["backends"].truthy() ? top["backends"].nonempty_strings() : std::vector<std::string>{"yaml"}) {
    if (name != "yaml" && name != "json" && name != "eyaml") {
      throw Error("hiera-3-backend", "the Hiera 3 backend '{}' is not supported", name).at(top["backends"].location());
    }
    Backend& backend = backends_.emplace_back(
        Backend{name, join_path(parent_path(absolute_path(config_path)), "environments/%{environment}/hieradata"), name,
                Value::hash()});
    if (!top[name].truthy()) continue;
    const ConfigValue section = top[name];
    if (section["datadir"].truthy()) backend.datadir = section["datadir"].nonempty_string();
    if (name == "eyaml" && section["extension"]) backend.extension = section["extension"].nonempty_string();
    backend.options = options_from(section);
  }

  const Value behavior = top["merge_behavior"].value();
  if (behavior != "deep" && behavior != "deeper") return;
  deep_ = top["deep_merge_options"].truthy() ? DeepOptions::from(options_from(top["deep_merge_options"]).as_hash())
                                             : DeepOptions();
  deep_->preserve_unmergeables = deep_->preserve_unmergeables || behavior == "deep";
}

std::optional<Value> Standalone::find(std::string_view text, Resolution resolution) {
  const Key key(text);
  if (!key.path().empty() && resolution != Resolution::First) {
    throw Error("hiera-dotted-merge", "version 3 of Hiera cannot merge the dotted key '{}'", text);
  }
  std::optional<Value> answer;
  for (const Backend& backend : backends_) {
    std::optional<Value> found = find_in_backend(backend, key.root().as_string(), resolution);
    if (found) found = key.dig(*found);
    if (found && resolution == Resolution::First) return found;
    if (found) accumulate(answer, *found, text, resolution);
  }
  if (!answer || resolution != Resolution::Array) return answer;
  Array items = without_repeats(flatten(*answer));
  std::erase(items, Value());
  return Value::array(std::move(items));
}

std::optional<Value> Standalone::find_in_backend(const Backend& backend, std::string_view key, Resolution resolution) {
  std::optional<Value> answer;
  for (const std::string& level : hierarchy_) {
    const std::string source = ruby_to_s(fill(Value::string(level)));
    // Hiera 3 skips such a name, which results from an unset variable.
    if (source.empty() || source.starts_with('/') || source.ends_with('/') || contains(source, "//")) continue;
    std::optional<Value> found = read_source(backend, source, key);
    if (found && resolution == Resolution::First) return found;
    if (found) accumulate(answer, *found, key, resolution);
  }
  return answer;
}

std::optional<Value> Standalone::read_source(const Backend& backend, const std::string& source, std::string_view key) {
  const std::string path = join_path(ruby_to_s(fill(Value::string(backend.datadir))), source + "." + backend.extension);
  if (!files_.exists(path)) {
    log::debug(fmt::format("There is no {}", path));
    return std::nullopt;
  }
  const Ref<const DataFile> file = files_.data(path, backend.name == "json" ? Format::Json : Format::Yaml);
  const Value& contents = file->contents();
  if (!contents.is_hash() && contents.truthy()) {
    throw Error("hiera-not-a-hash", "a data file must hold a hash, not {}", a_type_label(contents)).at(file->start());
  }
  const Value* found = contents.is_hash() ? contents.as_hash().find(key) : nullptr;
  log::debug(fmt::format("{} {} '{}'", path, found != nullptr ? "has" : "lacks", key));
  if (found == nullptr) return std::nullopt;
  try {
    const Value value = without_undef_symbols(*found);
    return fill(backend.name == "eyaml" ? decryptor_.decrypt(value, backend.options.as_hash()) : value);
  } catch (Error& error) {
    throw error.at(file->location_of(key));
  }
}

void Standalone::accumulate(std::optional<Value>& answer, const Value& found, std::string_view key,
                            Resolution resolution) const {
  if (resolution == Resolution::Array ? !found.is_array() && !found.is_string() : !found.is_hash()) {
    throw Error(errors::kHieraMergeMismatch, "a value of '{}' is {}, not {}", key, a_type_label(found),
                resolution == Resolution::Array ? "an Array or a String" : "a Hash");
  }
  if (!answer) {
    answer = found;
  } else if (resolution == Resolution::Array) {
    answer = Value::array({*answer, found});
  } else if (deep_) {
    answer = deep_merge(*answer, found, *deep_);
  } else {
    Hash merged = found.as_hash();
    for (const auto& [name, value] : answer->as_hash()) merged.set(name, value);
    answer = Value::hash(std::move(merged));
  }
}

Value Standalone::fill(const Value& value) {
  return map_strings(value, [&](const Value& string) {
    const std::string_view text = string.as_string();
    std::string out;
    size_t done = 0;
    while (const auto placeholder = Placeholder::find(text, done)) {
      Value filling = expand(*placeholder);
      if (placeholder->method == "alias" && !filling.is_string()) {
        if (placeholder->end - placeholder->begin == text.size()) return filling;
        throw Error("hiera-alias-in-text", "alias() must be the whole of a value; within a string, use hiera()");
      }
      const std::string piece = ruby_to_s(filling);
      expansion_.count_bytes(piece);
      out.append(text.substr(done, placeholder->begin - done)).append(piece);
      done = placeholder->end;
    }
    return Value::string(out.append(text.substr(done)));
  });
}

Value Standalone::expand(const Placeholder& placeholder) {
  if (placeholder.argument.empty()) return {};
  check_stack();
  expansion_.count_placeholder();
  const std::string name =
      fmt::format("{}('{}')", placeholder.method.empty() ? "scope" : placeholder.method, placeholder.argument);
  if (contains(pending_, name)) {
    throw Error("hiera-loop", "a value depends on itself: {} -> {}", join(pending_, " -> "), name);
  }
  pending_.push_back(name);
  Value value = evaluate(placeholder);
  // In a result that has a placeholder of its own, Hiera 3 keeps that alone.
  if (value.is_string() && placeholder.method != "literal") {
    if (const auto inner = Placeholder::find(value.as_string(), 0)) value = expand(*inner);
  }
  pending_.pop_back();
  return value;
}

Value Standalone::evaluate(const Placeholder& placeholder) {
  const std::string_view method = placeholder.method;
  if (method == "literal") return Value::string(placeholder.argument);
  if (method == "hiera" || method == "alias") return find(placeholder.argument, Resolution::First).value_or(Value());
  if (!method.empty() && method != "scope") {
    throw Error("hiera-method-unknown", "Hiera 3's interpolation has no method '{}'", method)
        .note("it has hiera, alias, literal and scope");
  }
  const Key variable(placeholder.argument);
  return variable.dig(scope_.as_hash().get(variable.root())).value_or(Value());
}

}  // namespace bunraku::hiera
