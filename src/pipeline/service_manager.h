#pragma once

#include <string>
#include <string_view>

namespace bunraku {

/// The systemd that started this daemon with Type=notify, if one did. A message that cannot be sent draws a warning.
class ServiceManager {
 public:
  /// Takes NOTIFY_SOCKET out of the environment, or the programs that the daemon starts would write to it too.
  ServiceManager();

  void report_ready() const;
  /// Call it just before the program starts itself again. The next one finds the socket, and reports that it is ready.
  void report_restart() const;

 private:
  void notify(std::string_view message) const;

  std::string socket_;
};

}  // namespace bunraku
