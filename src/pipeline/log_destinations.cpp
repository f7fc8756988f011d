#include "pipeline/log_destinations.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "engine/report.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

int syslog_facility(std::string_view name) {
  constexpr std::pair<std::string_view, int> kFacilities[] = {
      {"auth", LOG_AUTH},     {"authpriv", LOG_AUTHPRIV}, {"cron", LOG_CRON},     {"daemon", LOG_DAEMON},
      {"ftp", LOG_FTP},       {"local0", LOG_LOCAL0},     {"local1", LOG_LOCAL1}, {"local2", LOG_LOCAL2},
      {"local3", LOG_LOCAL3}, {"local4", LOG_LOCAL4},     {"local5", LOG_LOCAL5}, {"local6", LOG_LOCAL6},
      {"local7", LOG_LOCAL7}, {"lpr", LOG_LPR},           {"mail", LOG_MAIL},     {"news", LOG_NEWS},
      {"syslog", LOG_SYSLOG}, {"user", LOG_USER},         {"uucp", LOG_UUCP}};
  for (const auto& [known, number] : kFacilities) {
    if (equals_ignoring_case(known, name)) return number;
  }
  throw Error("syslog-facility", "'{}' is not a syslog facility", name);
}

Error unknown_log_destination(std::string_view name) {
  return {"logdest-unknown", "a log destination is console, syslog or an absolute path, not '{}'", name};
}

class SyslogSink final : public log::Sink {
 public:
  SyslogSink(const char* identity, int facility) { openlog(identity, LOG_PID | LOG_NDELAY, facility); }

  void write(const log::Entry& entry) override {
    constexpr std::array kPriorities{LOG_DEBUG, LOG_INFO,  LOG_NOTICE, LOG_WARNING,
                                     LOG_ERR,   LOG_ALERT, LOG_EMERG,  LOG_CRIT};
    const std::string prefix = entry.source.empty() ? "" : "(" + entry.source + ") ";
    for (const std::string_view line : split(entry.message, "\n")) {
      syslog(kPriorities.at(static_cast<size_t>(entry.level)), "%s%s", prefix.c_str(), std::string(line).c_str());
    }
  }
};

class LogFileSink final : public log::Sink {
 public:
  explicit LogFileSink(const std::string& path)
      : as_array_(path.ends_with(".json")),
        as_json_(as_array_ || path.ends_with(".jsonl")),
        file_(open_log_file(path)) {}

  void write(const log::Entry& entry) override {
    try {
      write_all(file_.get(), as_json_ ? json_line(entry) : text_line(entry), "the log");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a log that cannot be written must not stop the run.
    }
  }

 private:
  static std::string text_line(const log::Entry& entry) {
    return fmt::format("{} {} ({}): {}\n", ruby_time(now().tv_sec), entry.source.empty() ? "Puppet" : entry.source,
                       log::level_name(entry.level), entry.message);
  }

  std::string json_line(const log::Entry& entry) {
    const std::string object = to_json(engine::Report::LogLine{entry}.to_data());
    if (!as_array_) return object + "\n";
    // Puppet writes a .json log as an array that is never closed, so that it can be added to. Several processes write.
    return (lseek(file_.get(), 0, SEEK_END) == 0 ? "[\n" : ",\n") + object;
  }

  bool as_array_;
  bool as_json_;
  Descriptor file_;
};

}  // namespace

std::vector<std::unique_ptr<log::Sink>> open_log_destinations(const std::vector<std::string>& names,
                                                              const char* identity, std::string_view facility) {
  std::vector<std::unique_ptr<log::Sink>> sinks;
  for (const std::string& name : names) {
    if (name == "syslog") {
      sinks.push_back(std::make_unique<SyslogSink>(identity, syslog_facility(facility)));
    } else if (name.starts_with('/')) {
      sinks.push_back(std::make_unique<LogFileSink>(name));
    } else if (name != "console") {
      throw unknown_log_destination(name);
    }
  }
  if (!names.empty()) log::options().console = contains(names, "console");
  return sinks;
}

Descriptor open_log_file(const std::string& path) {
  constexpr mode_t kLogMode = 0640;
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
  make_parent_directories(path);
  Descriptor file(open(path.c_str(), kFlags | (geteuid() == 0 ? O_NOFOLLOW : 0), kLogMode));
  if (!file && errno == ELOOP) {
    // Through one descriptor, so that the link which is followed is the one whose owner was checked.
    const Descriptor link(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    std::array<char, PATH_MAX> target{};
    if (fstat(link.get(), &status) == 0 && status.st_uid != 0) {
      throw Error("log-link-planted", "not opening the log {}: it is another user's link", path);
    }
    if (readlinkat(link.get(), "", target.data(), target.size() - 1) > 0) {
      file = Descriptor(open(absolute_path(target.data(), parent_path(path)).c_str(), kFlags, kLogMode));
    }
  }
  if (!file) throw system_failure("open the log", path);
  return file;
}

void check_log_destinations(const std::vector<std::string>& names, std::string_view facility) {
  syslog_facility(facility);
  for (const std::string& name : names) {
    if (name.starts_with('/')) {
      open_log_file(name);
    } else if (name != "console" && name != "syslog") {
      throw unknown_log_destination(name);
    }
  }
}

}  // namespace bunraku
