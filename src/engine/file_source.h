#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/path_redirect.h"

namespace bunraku::engine {

class FileServer;

/// Where `puppet:///` sources come from.
class FileSource {
 public:
  virtual ~FileSource() = default;
  /// The local file or directory that holds `path`, such as "modules/ntp/ntp.conf", or nothing if there is none.
  /// `server` is the URL's host and port, and is normally empty. Throws Error for a path that may not be served.
  virtual std::optional<std::string> locate(std::string_view server, std::string_view path) = 0;
  /// For a local path that is part of the run's code, what finds it after a deploy; otherwise null. `served` says that
  /// `locate` gave the path.
  virtual PathRedirect::Map* version_of(const std::string& /*path*/, bool /*served*/) { return nullptr; }
  /// If not, `server` answers for every source, and `locate` for none.
  virtual bool is_local() const { return true; }
  /// For sources that name a server, and filebuckets on one. Without it the former go to `locate`, and the latter fail.
  virtual FileServer* server() { return nullptr; }
};

}  // namespace bunraku::engine
