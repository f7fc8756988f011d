#include "server/front/access_log.h"

#include <fcntl.h>
#include <unistd.h>

#include "pipeline/log_destinations.h"
#include "support/clock.h"
#include "support/log.h"

namespace bunraku::server {
namespace {

/// Nothing that a client sends can end a field or a line.
std::string log_field(std::string_view text, std::string_view kept) {
  constexpr size_t kLongest = 1024;
  return text.empty() ? "-" : percent_encode(text.substr(0, kLongest), kept);
}

}  // namespace

AccessLog::AccessLog(std::string destination) : destination_(std::move(destination)) {
  if (destination_ == "none" || destination_.empty()) return;
  if (destination_ == "console") {
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    return;
  }
  destination_ = absolute_path(destination_);
  try {
    file_ = open_log_file(destination_);
  } catch (Error& error) {
    throw error.note("the setting access_log names it");
  }
}

void AccessLog::write(const Connection& connection, const Request& request, int status, uint64_t bytes,
                      double seconds) {
  if (!file_) return;
  const std::string query = request.environment.empty() ? "" : "?environment=" + request.environment;
  const std::string line =
      fmt::format("{} - {} [{}] \"{} {}{} HTTP/1.1\" {} {} \"-\" \"{}\" {:.0f}\n", connection.address(),
                  log_field(connection.client().name, "@"), format_local(std::time(nullptr), "%d/%b/%Y:%H:%M:%S %z"),
                  request.method, log_field(request.path, "/:@+,"), query, status, bytes,
                  log_field(connection.user_agent(), " /:;@+,()"), seconds * 1000);
  try {
    write_all(file_.get(), line, destination_);
  } catch (const Error& error) {
    log::warning_once("access log", error.message());
  }
}

void AccessLog::follow_rotation() {
  struct stat held{};
  if (!destination_.starts_with('/') || fstat(file_.get(), &held) != 0) return;
  if (const auto named = FileStamp::of(destination_); named && named->inode == held.st_ino) return;
  try {
    file_ = open_log_file(destination_);
  } catch (const Error& error) {
    log::warning_once("access log", error.message());
  }
}

}  // namespace bunraku::server
