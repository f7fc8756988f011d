#pragma once

#include <optional>
#include <string>

#include "client/server_files.h"
#include "support/string_map.h"

namespace bunraku {

class Environment;

/// The directory of each mount in fileserver.conf, as `node` sees it. Warns of the lines that have no effect.
StringMap<std::string> read_mounts(const Settings& settings, std::string_view node);

/// Serves `puppet:///` sources from this machine: the `modules` and `scripts` mounts, and those of fileserver.conf.
class LocalFiles final : public engine::FileSource {
 public:
  /// `environment` must outlive it. `node` fills in `%H`, `%h` and `%d` in a mount's path.
  LocalFiles(const Environment& environment, std::string node) : environment_(environment), node_(std::move(node)) {}

  std::optional<std::string> locate(std::string_view server, std::string_view path) override;
  PathRedirect::Map* version_of(const std::string& path, bool served) override;
  /// Throws Error unless this machine is enrolled.
  engine::FileServer* server() override;

 private:
  const Environment& environment_;
  std::string node_;
  std::optional<StringMap<std::string>> mounts_;
  std::optional<remote::OwnServerFiles> server_;
};

}  // namespace bunraku
