#include "pipeline/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"

namespace bunraku {
namespace {

constexpr const char* kNotifyVariable = "NOTIFY_SOCKET";

}  // namespace

ServiceManager::ServiceManager() : socket_(environment_variable(kNotifyVariable).value_or("")) {
  unsetenv(kNotifyVariable);
}

void ServiceManager::report_ready() const { notify("READY=1"); }

void ServiceManager::report_restart() const {
  notify("RELOADING=1");
  if (!socket_.empty()) setenv(kNotifyVariable, socket_.c_str(), 1);
}

void ServiceManager::notify(std::string_view message) const {
  if (socket_.empty()) return;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (socket_.size() > sizeof address.sun_path || (socket_.front() != '/' && socket_.front() != '@')) {
    return log::warning(fmt::format("{} does not name a Unix socket: {}", kNotifyVariable, socket_));
  }
  socket_.copy(address.sun_path, socket_.size());
  // "@" stands for the null byte with which an abstract name begins.
  if (socket_.front() == '@') address.sun_path[0] = '\0';
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + socket_.size());
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!sender || sendto(sender.get(), message.data(), message.size(), MSG_NOSIGNAL,
                        reinterpret_cast<const sockaddr*>(&address), length) < 0) {
    log::warning(system_failure("notify systemd at", socket_).message());
  }
}

}  // namespace bunraku
