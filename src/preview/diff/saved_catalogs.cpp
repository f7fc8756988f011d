#include "preview/diff/saved_catalogs.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/json.h"
#include "value/rich_data.h"
#include "value/sensitive.h"
#include "value/yaml.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kCatalogExtensions[] = {".json", ".yaml", ".yml"};

/// The directory that the first of the catalog's manifests is in, if we have that manifest below `root`.
std::string directory_of_manifests(const Value& catalog, const std::string& root) {
  for (const Value& resource : flatten(catalog.get("resources"))) {
    const std::string file = resource.get("file").string_or();
    for (size_t slash = file.find('/', 1); slash != std::string::npos; slash = file.find('/', slash + 1)) {
      if (file.starts_with('/') && is_file(root + file.substr(slash))) return file.substr(0, slash);
    }
  }
  return "";
}

/// `puppet catalog compile` prints its notices before the catalog. They are blanked, so that lines keep their numbers.
void blank_log_lines(std::string& text) {
  const size_t start = trim(text).starts_with('{') ? std::string::npos : text.find("\n{");
  if (start != std::string::npos)
    std::replace_if(text.begin(), text.begin() + start, [](char c) { return c != '\n'; }, ' ');
}

}  // namespace

SavedCatalogs::SavedCatalogs(std::string directory, const std::string& root) : directory_(std::move(directory)) {
  for (const std::string& name : list_directory(directory_)) {
    for (const std::string_view extension : kCatalogExtensions) {
      if (name.ends_with(extension) && !name.starts_with('.'))
        nodes_.push_back(name.substr(0, name.size() - extension.size()));
    }
  }
  if (nodes_.empty())
    throw Error("no-catalogs", "{} is not a directory with a catalog for each node, as NODE.json", directory_);
  std::sort(nodes_.begin(), nodes_.end());
  constexpr size_t kMostSamples = 5;
  for (size_t i = 0; i < std::min(nodes_.size(), kMostSamples) && code_directory_.empty(); ++i) {
    try {
      const Value data = read_data(nodes_[i]);
      environment_ = data.get("environment").string_or();
      code_directory_ = directory_of_manifests(data, root);
    } catch (const Error&) {
      // It is reported when its node's turn comes.
    }
  }
}

std::string SavedCatalogs::file_of(const std::string& node) const {
  for (const std::string_view extension : kCatalogExtensions) {
    if (std::string path = join_path(directory_, node).append(extension); is_file(path)) return path;
  }
  return "";
}

Value SavedCatalogs::read_data(const std::string& node) const {
  constexpr int kDeepestNesting = 1000;
  const std::string path = file_of(node);
  if (path.empty()) throw Error("no-catalog", "there is no file {}.json", join_path(directory_, node));
  if (!path.ends_with(".json")) return read_yaml_file(path, {.ruby_objects = true});
  std::string text = read_text_file(path);
  blank_log_lines(text);
  const Value data = parse_json(text, path, {.max_nesting = kDeepestNesting});
  // The server's /puppet/v4/catalog wraps it.
  return data.get("catalog").is_hash() ? data.get("catalog") : data;
}

void SavedCatalogs::match_form(const std::string& node, Catalog& ours) const {
  const std::string path = file_of(node);
  if (path.empty() || contains(read_file(path), "__ptype")) return;
  for (CatalogResource& resource : ours.resources) {
    for (auto& [name, value] : resource.parameters) {
      const auto* secret = value.get_if<Sensitive>();
      const Value text = to_stringified_data(references_as_text(secret != nullptr ? secret->unwrap() : value));
      value = secret != nullptr ? Value::make<Sensitive>(text) : text;
    }
  }
}

Catalog SavedCatalogs::read(const std::string& node, TypeResolver* resolver) const {
  return catalog_from_data(read_data(node), "the file of " + node, resolver);
}

}  // namespace bunraku::preview
