// Which served files a node needs. A directory may hold other nodes' files, so this follows what the engine would read.

#include "catalog/catalog.h"
#include "environment/environment.h"
#include "pipeline/local_files.h"
#include "rollout/bundle.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/sensitive.h"

namespace bunraku::rollout {
namespace {

void gather_strings(const Value& value, std::vector<std::string>& strings) {
  const auto gather = [&](const Value& leaf) {
    if (const Sensitive* secret = leaf.get_if<Sensitive>()) return gather_strings(secret->unwrap(), strings);
    if (!leaf.is_undef() && !leaf.is(Kind::Object)) strings.push_back(display(leaf));
  };
  each_leaf(value, gather, HashKeys::Skipped);
}

std::vector<std::string> parameter_strings(const CatalogResource& resource, std::string_view name) {
  std::vector<std::string> strings;
  if (const Value* value = resource.find(name)) gather_strings(*value, strings);
  return strings;
}

std::string parameter_string(const CatalogResource& resource, std::string_view name) {
  return join(parameter_strings(resource, name), "");
}

/// "/modules/a/b" for puppet:///modules/a/b. Nothing for any other URL, or one that the node will refuse.
std::optional<std::string> served_path(std::string_view url) {
  constexpr std::string_view kScheme = "puppet:";
  if (!equals_ignoring_case(url.substr(0, kScheme.size()), kScheme)) return std::nullopt;
  const std::string_view path = without_prefix(url.substr(kScheme.size()), "//");
  if (!path.starts_with('/') || contains(std::string(path) + "/", "/../")) return std::nullopt;
  return source_key(path);
}

class SourceChoice {
 public:
  SourceChoice(Bundle& bundle, const Environment& environment, const std::string& node)
      : bundle_(bundle), environment_(environment), files_(environment, node) {}

  void add(const CatalogResource& resource) {
    const std::string_view type = resource.type.view();
    if (type == "File") {
      add_file(resource);
    } else if (type == "Concat_fragment") {
      for (const std::string& url : parameter_strings(resource, "source")) {
        if (add_source(url, true)) break;
      }
    } else if (is_ruby_type(type)) {
      // It may read any of its parameters as a source. A class or a defined type reads none.
      for (const CatalogParameter& parameter : resource.parameters) {
        for (const std::string& url : parameter_strings(resource, parameter.name.view())) add_source(url, true);
      }
    }
  }

  std::vector<std::string> sought;

 private:
  struct Found {
    std::string path;  ///< In the bundle.
    std::string source;
    bool directory;
  };

  bool is_ruby_type(std::string_view type) {
    const auto [entry, added] = ruby_types_.try_emplace(ascii_lower(type));
    if (!added) return entry->second;
    for (const std::string& library : environment_.library_directories()) {
      entry->second = entry->second || is_file(fmt::format("{}/puppet/type/{}.rb", library, entry->first));
    }
    return entry->second;
  }

  std::optional<Found> add_source(const std::string& url, bool follow,
                                  Bundle::Contents contents = Bundle::Contents::Sent) {
    const std::optional<std::string> path = served_path(url);
    if (!path) return std::nullopt;
    sought.push_back(*path);
    const std::optional<std::string> located = files_.locate("", std::string_view(*path).substr(1));
    if (!located) return std::nullopt;
    const std::string source = absolute_path(*located);
    struct stat status{};
    if ((follow ? stat : lstat)(source.c_str(), &status) != 0) return std::nullopt;
    Found found{std::string(kBundleFiles) + *path, source, S_ISDIR(status.st_mode)};
    bundle_.add(found.path, source, status, contents);
    return found;
  }

  void add_file(const CatalogResource& file) {
    const auto contents =
        parameter_string(file, "ensure") == "absent" ? Bundle::Contents::Withheld : Bundle::Contents::Sent;
    const std::string recurse = parameter_string(file, "recurse");
    const engine::TreeOptions options{
        .links = {.follow_last = parameter_string(file, "links") == "follow", .trusted = true},
        .depth = ruby_integer(parameter_string(file, "recurselimit"), 10),
        .ignore = parameter_strings(file, "ignore"),
        .most_files = -1};
    for (const std::string& url : parameter_strings(file, "source")) {
      const std::optional<Found> found = add_source(url, options.links.follow_last, contents);
      if (!found) continue;
      if (!found->directory || file.find("recurse") == nullptr || recurse == "false") break;
      for (const auto& [below, status] : engine::list_tree(found->source, options)) {
        bundle_.add(join_path(found->path, below), join_path(found->source, below), status, contents);
      }
      if (parameter_string(file, "sourceselect") != "all") break;
    }
  }

  Bundle& bundle_;
  const Environment& environment_;
  LocalFiles files_;
  StringMap<bool> ruby_types_;
};

}  // namespace

std::string source_key(std::string_view path) { return absolute_path(path, "/"); }

std::vector<std::string> add_catalog_sources(Bundle& bundle, const Environment& environment, const Catalog& catalog) {
  SourceChoice choice(bundle, environment, catalog.name);
  for (const CatalogResource& resource : catalog.resources) choice.add(resource);
  return std::move(choice.sought);
}

}  // namespace bunraku::rollout
