#pragma once

#include <cerrno>
#include <string>

#include "support/error.h"
#include "support/scoped_value.h"

namespace bunraku {

/// While one exists, the functions of support/files.h and file_access.h that only read look for each path where its
/// Map says. That is how a run goes on reading the code that a deploy has replaced, under the usual paths.
class PathRedirect {
 public:
  class Map {
   public:
    virtual ~Map() = default;
    /// Where to look for `path`, as far as is known. It may throw Error, as may the next.
    virtual std::string locate(const std::string& path) = 0;
    /// Learns whether `path` has moved since.
    virtual void refresh(const std::string& path) = 0;
  };

  /// With null, paths mean what they say.
  explicit PathRedirect(Map* map) : in_use_(current(), map) {}

  static bool active() { return current() != nullptr; }

  /// What `read` gives for the location of `path`. It runs with no redirect, and again if the path moved meanwhile.
  template <class Read>
  static auto access(const std::string& path, const Read& read) -> decltype(read(path)) {
    Map* map = current();
    if (map == nullptr) return read(path);
    const PathRedirect none(nullptr);
    while (true) {
      const std::string location = map->locate(path);
      try {
        auto result = read(location);
        if (stayed(*map, path, location)) return result;
      } catch (const Error&) {
        if (stayed(*map, path, location)) throw;
      }
    }
  }

 private:
  static Map*& current() {
    static Map* map = nullptr;
    return map;
  }

  static bool stayed(Map& map, const std::string& path, const std::string& location) {
    const int reason = errno;
    map.refresh(path);
    const bool same = map.locate(path) == location;
    errno = reason;
    return same;
  }

  ScopedValue<Map*> in_use_;
};

}  // namespace bunraku
