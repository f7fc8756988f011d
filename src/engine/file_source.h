#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bunraku::engine {

/// Where `puppet:///` sources come from.
class FileSource {
 public:
  virtual ~FileSource() = default;
  /// The local file or folder that holds `path`, such as "modules/ntp/ntp.conf", or nothing if there is none.
  /// `server` is the URL's host and port, and is normally empty. Throws Error for a path that may not be served.
  virtual std::optional<std::string> locate(std::string_view server, std::string_view path) = 0;
};

}  // namespace bunraku::engine
