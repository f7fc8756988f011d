#include "support/path_map.h"

#include <unistd.h>

#include <algorithm>

#include "support/directories.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

const PathMap*& map_in_use() {
  static const PathMap* map = nullptr;
  return map;
}

}  // namespace

/// Resolves a path a name at a time, as the kernel does. The root directory is the empty string.
class PathMap::Walk {
 public:
  Walk(const PathMap& map, bool stops_in_copy) : map_(map), stops_in_copy_(stops_in_copy) {}

  bool entered() const { return entered_ && links_ <= kMostLinks; }

  std::string follow(std::string directory, std::string_view path) {
    if (path.starts_with('/')) directory.clear();
    for (const std::string_view name : split(path, "/")) {
      if (name == "..") {
        directory = enter(directory.substr(0, directory.rfind('/')));
      } else if (!name.empty() && name != ".") {
        directory = enter(directory.append("/").append(name));
      }
    }
    return directory;
  }

 private:
  static constexpr int kMostLinks = 40;

  std::string enter(std::string path) {
    if (path == map_.original_) {
      path = map_.copy_;
      entered_ = true;
    }
    const bool in_copy = is_within(path, map_.copy_);
    if (in_copy && stops_in_copy_) return path;
    if (in_copy && target_of(path) == map_.original_ + path.substr(map_.copy_.size())) path = target_of(path);
    const std::string target = target_of(path);
    if (target.empty() || ++links_ > kMostLinks) return path;
    return follow(path.substr(0, path.rfind('/')), target);
  }

  const std::string& target_of(const std::string& path) const {
    if (const auto alias = map_.aliases_.find(path); alias != map_.aliases_.end()) return alias->second;
    const auto [entry, is_new] = map_.link_targets_.try_emplace(path);
    if (is_new) entry->second = link_target(path);
    return entry->second;
  }

  const PathMap& map_;
  bool stops_in_copy_;
  bool entered_ = false;
  int links_ = 0;
};

void PathMap::add_alias(const std::string& path, std::string target) {
  Walk walk(*this, true);
  const std::string alias = walk.follow("", parent_path(absolute_path(path))).append("/").append(base_name(path));
  if (!walk.entered() && !is_within(target, alias)) aliases_[alias] = std::move(target);
}

void PathMap::exempt(std::string_view path) {
  if (!path.empty() && !is_within(original_, absolute_path(path))) exempt_.push_back(absolute_path(path));
}

std::string PathMap::resolved(const std::string& path) const { return walk(path, false); }
std::string PathMap::moved(const std::string& path) const { return walk(path, true); }

std::string PathMap::moved_within(const std::string& text) const {
  if (!contains(text, "/") || utf8::find_invalid(text)) return text;
  if (text.starts_with('/') && is_visible(text)) return moved(text);
  // The directories that we know may have spaces in their names.
  std::string known = Regex::escape(copy_) + "|" + Regex::escape(original_);
  for (const auto& alias : aliases_) known += "|" + Regex::escape(alias.first);
  const Regex& paths = Regex::get(fmt::format(R"((?<![^\s'"=:;|&<>(])(?:{}|/)[^\s'":;|&<>()]*)", known));
  return paths.replace(text, true, [&](std::string& out, const Match& match) {
    const std::string path(match.text());
    const std::string place = moved(path);
    out += place == path || !path.ends_with('/') ? place : join_path(place, "");
  });
}

std::string PathMap::walk(const std::string& path, bool stops_in_copy) const {
  if (path.empty()) return path;
  const std::string whole = path.starts_with('/') ? path : join_path(absolute_path("."), path);
  const std::string tidy = exempt_.empty() ? "" : absolute_path(whole);
  if (std::ranges::any_of(exempt_, [&](const std::string& start) { return is_within(tidy, start); })) return path;
  Walk walk(*this, stops_in_copy);
  const std::string end = walk.follow("", whole);
  return !walk.entered() ? path : end.empty() ? "/" : end;
}

PathMap::Use::Use(const PathMap* map) : in_use_(map_in_use(), map) {
  if (map != nullptr) map->link_targets_.clear();
}

bool paths_are_mapped() { return map_in_use() != nullptr; }

std::string resolved_path(const std::string& path, Links last) {
  if (map_in_use() == nullptr) return path;
  if (last == Links::Follow || path.ends_with('/')) return map_in_use()->resolved(path);
  return join_path(map_in_use()->resolved(std::string(parent_path(path))), base_name(path));
}

std::string moved_path(const std::string& path) { return map_in_use() == nullptr ? path : map_in_use()->moved(path); }

std::string with_paths_moved(const std::string& text) {
  return map_in_use() == nullptr ? text : map_in_use()->moved_within(text);
}

}  // namespace bunraku
