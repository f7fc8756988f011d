#include "server/work/static_catalog.h"

#include <algorithm>

#include "server/work/file_server.h"
#include "support/file_access.h"
#include "support/process.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::server {
namespace {

constexpr std::string_view kOwnServer = "puppet:///";

std::string attribute_text(const CatalogResource& resource, std::string_view name) {
  const Value* value = resource.find(name);
  return value != nullptr ? display(*value) : "";
}

/// As the agent spells them. None unless every one is a module's file on this server.
std::vector<std::string> module_sources(const CatalogResource& resource) {
  const Value* given = resource.find("source");
  if (resource.type != "File" || given == nullptr || attribute_text(resource, "ensure") == "absent") return {};
  std::vector<std::string> sources;
  for (const Value& source : flatten(*given)) {
    if (!source.is_string() || !source.as_string().starts_with("puppet:///modules/")) return {};
    sources.emplace_back(source.as_string().substr(0, source.as_string().find_last_not_of('/') + 1));
  }
  return sources;
}

std::string common_checksum(std::string_view offered) {
  for (const std::string_view name : split(offered, ".")) {
    if (engine::ChecksumKind::named(name) != nullptr) return std::string(name);
  }
  throw http_error(400, "checksum_type names no kind of checksum that this server knows");
}

class Inliner {
 public:
  Inliner(const Environment& environment, const std::string& node, std::string checksum,
          const std::function<void()>& on_progress)
      : directory_(join_path(environment.directory(), "")),
        files_(environment, node, on_progress),
        checksum_(std::move(checksum)) {}

  /// Undef if the agent must ask for itself. So it must for what cannot be served, which then fails that resource
  /// alone, and for what a link reaches in another directory, which `code_content_command` would not follow.
  Value metadata(const CatalogResource& resource, const std::vector<std::string>& sources, bool recurses) {
    try {
      Value data = recurses ? recursive(resource, sources) : single(resource, sources);
      return files_.left_a_mount() ? Value() : data;
    } catch (const Error& error) {
      if (error.name() != errors::kLinkNotServed && error.name() != errors::kNameNotServed && !is_system_failure(error))
        throw;
      return {};
    }
  }

 private:
  Value single(const CatalogResource& resource, const std::vector<std::string>& sources) {
    for (const std::string& source : sources) {
      std::optional<Hash> data = files_.metadata(without_prefix(source, kOwnServer), options_of(resource));
      if (!data) continue;
      if (!add_content_uri(*data)) return {};
      return Value::hash(std::move(data->set("source", Value::string(source))));
    }
    throw Error("missing-source", "{} has no source that exists: {}", resource.reference(), join(sources, ", "))
        .at(resource.location);
  }

  Value recursive(const CatalogResource& resource, const std::vector<std::string>& sources) {
    Hash by_source;
    for (const std::string& source : sources) {
      auto listing = files_.metadata_list(without_prefix(source, kOwnServer), options_of(resource));
      if (!listing) continue;
      Array items;
      for (Hash& data : *listing) {
        if (!add_content_uri(data)) return {};
        items.push_back(Value::hash(std::move(data)));
      }
      by_source.set(source, Value::array(std::move(items)));
      if (attribute_text(resource, "sourceselect") != "all") break;
    }
    return by_source.empty() ? Value() : Value::hash(std::move(by_source));
  }

  FileOptions options_of(const CatalogResource& resource) const {
    QueryFields fields{{"recurse", "true"}, {"checksum_type", attribute_text(resource, "checksum")}};
    for (const char* name : {"links", "source_permissions", "recurselimit", "max_files"}) {
      fields.emplace_back(name, attribute_text(resource, name));
    }
    if (const Value* patterns = resource.find("ignore")) {
      for (const Value& pattern : flatten(*patterns)) fields.emplace_back("ignore", display(pattern));
    }
    return {Fields(std::move(fields)), checksum_};
  }

  /// False for a file that the code id does not cover.
  bool add_content_uri(Hash& data) const {
    const std::string path(data.get("path").as_string());
    const std::string_view inside = without_prefix(path, directory_);
    if (directory_.empty() || !path.starts_with(directory_) ||
        !Regex::get(R"(\A[^/]+/[^/]+/files/.)").matches(inside)) {
      return false;
    }
    const Value relative = data.get("relative_path");
    const std::string below = relative.is_undef() || relative == "." ? "" : "/" + display(relative);
    data.set("content_uri", Value::string(fmt::format("{}{}{}", kOwnServer, inside, below)));
    return true;
  }

  std::string directory_;
  FileServer files_;
  std::string checksum_;
};

}  // namespace

bool is_code_id(std::string_view text) {
  return !text.empty() && !text.starts_with('-') &&
         std::ranges::all_of(text, [](char c) { return is_word(c) || c == '-' || c == ';' || c == ':'; });
}

std::string current_code_id(const std::string& command, const Environment& environment) {
  const ProcessResult result = run_process({command, environment.name()}, {.errors = Stream::Inherit});
  if (!result.succeeded()) throw Error("code-id-failed", "{} exited with status {}", command, result.status);
  const std::string_view code_id = trim(result.output);
  if (is_code_id(code_id)) return std::string(code_id);
  throw Error("code-id-invalid", "{} must print one word of letters, digits and - _ ; :", command);
}

Hash inlined_metadata(const Catalog& catalog, const Environment& environment, std::string_view checksum_types,
                      const std::function<void()>& on_progress) {
  const std::string checksum = common_checksum(checksum_types);
  Hash single;
  Hash recursive;
  for (const CatalogResource& resource : catalog.resources) {
    const std::vector<std::string> sources = module_sources(resource);
    if (sources.empty()) continue;
    const std::string recurse = attribute_text(resource, "recurse");
    const bool recurses = recurse == "true" || recurse == "remote";
    Value data = Inliner(environment, catalog.name, checksum, on_progress).metadata(resource, sources, recurses);
    if (!data.is_undef()) (recurses ? recursive : single).set(resource.title, std::move(data));
  }
  Hash keys;
  if (!single.empty()) keys.set("metadata", Value::hash(std::move(single)));
  if (!recursive.empty()) keys.set("recursive_metadata", Value::hash(std::move(recursive)));
  return keys;
}

}  // namespace bunraku::server
