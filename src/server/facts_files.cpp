#include "server/facts_files.h"

#include "environment/puppetserver_files.h"
#include "environment/settings.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::server {
namespace {

struct FactsFormat {
  std::string_view name;
  std::string_view setting;
  std::string_view below_vardir;
};

constexpr FactsFormat kFactsFormats[] = {{"yaml", "yamldir", "yaml"}, {"json", "server_datadir", "server_data"}};

/// puppetserver has a `vardir` of its own, which is what foreman.yaml names.
std::string facts_files_directory(const Settings& settings, const FactsFormat& format) {
  if (settings.given(format.setting)) return settings.string(format.setting);
  for (const std::string_view key : {"server-var-dir", "master-var-dir"}) {
    const std::string vardir = puppetserver_value(settings, "jruby-puppet", key).string_or();
    if (vardir.starts_with('/')) return join_path(vardir, format.below_vardir);
  }
  return settings.string(format.setting);
}

/// Where puppetserver would save facts: to its terminus, and to its cache if it has one.
std::vector<std::string> facts_termini(const Settings& settings) {
  const std::string chosen = settings.given("facts_terminus") ? settings.string("facts_terminus") : "";
  if (settings.string("node_terminus") != "exec") return {chosen};
  const std::string path = settings.string("route_file");
  const Value routes = is_file(path) ? read_yaml_file(path) : Value();
  const Value route = routes.get(routes.get("server").is_hash() ? "server" : "master").get("facts");
  return {route.get("terminus").string_or(chosen.empty() ? "json" : chosen), route.get("cache").string_or()};
}

/// Whatever else a node has put beside its facts is left out.
Value facts_file_contents(std::string_view node, const Value& document) {
  Hash contents{{"name", Value::string(node)}, {"values", Value::hash(document.get("values").hash_or_empty())}};
  for (const std::string_view key : {"timestamp", "expiration"}) {
    if (const Value time = document.get(key); time.is_string()) contents.set(key, time);
  }
  return Value::hash(std::move(contents));
}

}  // namespace

std::string FactsFiles::Place::file_of(std::string_view node) const {
  return fmt::format("{}/facts/{}.{}", directory, node, format);
}

FactsFiles FactsFiles::written(const Settings& settings) {
  const std::vector<std::string> termini = facts_termini(settings);
  FactsFiles files;
  for (const FactsFormat& format : kFactsFormats) {
    if (contains(termini, format.name)) files.places_.push_back({facts_files_directory(settings, format), format.name});
  }
  return files;
}

FactsFiles FactsFiles::all(const Settings& settings) {
  FactsFiles files;
  for (const FactsFormat& format : kFactsFormats) {
    files.places_.push_back({settings.string(format.setting), format.name});
    files.places_.push_back({facts_files_directory(settings, format), format.name});
  }
  return files;
}

std::vector<std::string> FactsFiles::directories() const {
  return strings_of(places_, [](const Place& place) { return place.directory; });
}

void FactsFiles::write(std::string_view node, const Value& document) const {
  const FileTrace::Recording untraced(nullptr);
  for (const Place& place : places_) {
    try {
      const Value contents = facts_file_contents(node, document);
      const std::string path = place.file_of(node);
      make_directories(std::string(parent_path(path)), 0750);
      write_file_atomically(path,
                            place.format == "json" ? to_lossy_json(contents)
                                                   : to_yaml(yaml_tagged("!ruby/object:Puppet::Node::Facts", contents)),
                            0640);
    } catch (const Error& error) {
      log::error(fmt::format("Could not keep a file of the facts of {}: {}", node, error.summary()));
    }
  }
}

bool FactsFiles::remove(std::string_view node) const {
  bool removed = false;
  for (const Place& place : places_) removed = remove_file(place.file_of(node)) || removed;
  return removed;
}

}  // namespace bunraku::server
