#include "pipeline/local_files.h"

#include "environment/environment.h"
#include "environment/tree_pin.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// What comes before the first `separator`, and what comes after it.
std::pair<std::string_view, std::string_view> cut_at(std::string_view string, char separator) {
  const size_t at = string.find(separator);
  return {string.substr(0, at), at == std::string_view::npos ? "" : string.substr(at + 1)};
}

/// Nothing if the pattern needs a part of the node's name that would lead to some other directory than the node's own.
std::optional<std::string> expand_mount_path(std::string_view pattern, std::string_view node) {
  const auto [host, domain] = cut_at(node, '.');
  std::string path;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char key = pattern[at] == '%' && at + 1 < pattern.size() ? pattern[at + 1] : '\0';
    if (key != 'H' && key != 'h' && key != 'd') {
      path += pattern[at];
      if (key == '%') ++at;
      continue;
    }
    // As in Puppet, a name without a dot is its own domain.
    std::string_view part = key == 'h' ? host : node;
    if (key == 'd' && contains(node, ".")) part = domain;
    if (part.empty() || part.starts_with('.') || contains(part, "/")) return std::nullopt;
    path += part;
    ++at;
  }
  return path;
}

}  // namespace

engine::FileServer* LocalFiles::server() {
  if (!server_) server_.emplace(environment_.settings(), environment_.name());
  return &server_->files;
}

StringMap<std::string> read_mounts(const Settings& settings, std::string_view node) {
  const std::string file = settings.string("fileserverconfig");
  const std::string contents = is_file(file) ? read_file_of_lines(file) : "";
  StringMap<std::string> found;
  std::string mount;
  int number = 0;
  for (const std::string_view whole_line : split(contents, "\n")) {
    ++number;
    const std::string_view line = trim(cut_at(whole_line, '#').first);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const std::string_view value = trim(line.substr(word.size()));
    if (line.starts_with('[') && line.ends_with(']')) {
      mount = line.substr(1, line.size() - 2);
    } else if (word == "path" && !mount.empty() && value.starts_with('/')) {
      if (auto path = expand_mount_path(value, node)) found[mount] = std::move(*path);
    } else if (!line.empty() && (word != "allow" || value != "*")) {
      const char* reason = word == "allow" || word == "deny" ? "as in Puppet 7, only auth.conf limits who reads a mount"
                                                             : "a mount is '[name]' and then 'path /directory'";
      log::warning_once(fmt::format("{}:{}", file, number), fmt::format("ignoring '{}': {}", line, reason),
                        location_at_line(file, number));
    }
  }
  return found;
}

std::optional<std::string> LocalFiles::locate(std::string_view /*server*/, std::string_view path) {
  if (contains(fmt::format("/{}/", path), "/../")) {
    throw Error("source-escapes", "puppet:///{} may not leave its mount with '..'", path);
  }
  const auto [mount, rest] = cut_at(path, '/');
  if (mount == "modules" || mount == "scripts") {
    const auto [name, inside] = cut_at(rest, '/');
    const PathRedirect redirect(&environment_.pin());
    const Module* module = environment_.find_module(name);
    if (module == nullptr) return std::nullopt;
    return join_path(join_path(module->path(), mount == "modules" ? "files" : "scripts"), inside);
  }
  if (!mounts_) mounts_ = read_mounts(environment_.settings(), node_);
  const auto found = mounts_->find(mount);
  return found != mounts_->end() ? std::optional(absolute_path(join_path(found->second, rest))) : std::nullopt;
}

/// Any other absolute path names a file of the machine, which the run itself may have put there.
PathRedirect::Map* LocalFiles::version_of(const std::string& path, bool served) {
  TreePin& pin = environment_.pin();
  const PathRedirect redirect(&pin);
  return served || environment_.module_holding(path) != nullptr ? &pin : nullptr;
}

}  // namespace bunraku
