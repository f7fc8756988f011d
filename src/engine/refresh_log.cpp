#include "engine/refresh_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "catalog/catalog.h"
#include "engine/journals.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::engine {
namespace {

constexpr int64_t kRefreshLogFormat = 1;

/// Starts with a newline, which ends any line that an earlier failure cut short.
std::string log_line(const Hash& fields) { return "\n" + to_json(Value::hash(fields)); }

void sync_log(int fd, std::string_view path) {
  if (fdatasync(fd) != 0 && errno != EINVAL) throw system_failure("write", path);
}

}  // namespace

RefreshLog::Contents RefreshLog::parse(std::string_view text, std::string_view path) {
  Contents contents;
  for (const std::string_view line : split(text, "\n")) {
    const Hash fields = line.empty() ? Hash() : empty_on_error<Value>([&] { return parse_json(line); }).hash_or_empty();
    if (const Value format = fields.get("format"); format.is_integer()) {
      if (format.as_integer() > kRefreshLogFormat) throw Error("state-too-new", "{} is from a newer release", path);
      contents.origin = fields.get("origin").string_or();
    }
    const Cause cause{fields.get("source").string_or(), fields.get("property").string_or(),
                      fields.get("previous").string_or()};
    for (const Value& subscriber : fields.get("refresh").array_or_empty()) {
      if (subscriber.is_string()) contents.pending[subscriber.string_or()] = cause;
    }
    for (const Value& subscriber : fields.get("done").array_or_empty()) contents.pending.erase(subscriber.string_or());
    const auto attempted = contents.pending.find(fields.get("subscriber").string_or());
    if (const Value attempts = fields.get("attempts"); attempts.is_integer() && attempted != contents.pending.end()) {
      attempted->second.attempts = attempts.as_integer();
    }
  }
  return contents;
}

std::optional<RefreshLog> RefreshLog::read(const std::string& path) {
  const Descriptor file = open_journal_record(path);
  const struct stat status = open_file_status(file.get(), "read", path);
  if (find_lock_holder(file, path)) return std::nullopt;
  RefreshLog log;
  log.path_ = path;
  log.contents_ = parse(read_all(file.get(), path), path);
  log.modified_ = status.st_mtime;
  return log;
}

RefreshLog RefreshLog::create(const std::string& directory, const std::string& origin) {
  RefreshLog log;
  log.path_ = join_path(directory, new_uuid() + ".jsonl");
  log.contents_.origin = origin;
  log.file_ = Descriptor(open(log.path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!log.file_) throw system_failure("write", log.path_);
  Hash header{{"format", Value::integer(kRefreshLogFormat)}, {"origin", Value::string(origin)}};
  try {
    // Not flock, which a daemon that a provider forks would inherit and hold long after the run has died.
    if (lock_for_process(log.file_, log.path_)) throw Error("journal-locked", "another process holds {}", log.path_);
    write_all(log.file_.get(), to_json(Value::hash(std::move(header))), log.path_);
  } catch (const Error&) {
    log.remove_if_empty();
    throw;
  }
  return log;
}

void RefreshLog::add(const std::vector<std::string>& subscribers, const Cause& cause) {
  Hash fields{{"refresh", Value::strings(subscribers)}, {"source", Value::string(cause.source)}};
  if (!cause.property.empty()) {
    fields.set("property", Value::string(cause.property)).set("previous", Value::string(cause.previous));
  }
  write_all(file_.get(), log_line(fields), path_);
  sync_log(file_.get(), path_);
  for (const std::string& subscriber : subscribers) contents_.pending[subscriber] = cause;
}

void RefreshLog::strike(const std::vector<std::string>& subscribers) {
  Array struck;
  for (const std::string& subscriber : subscribers) {
    if (contents_.pending.erase(subscriber) > 0) struck.push_back(Value::string(subscriber));
  }
  if (struck.empty()) return;
  // Removing the file works on a full disk too.
  if (!file_ && contents_.pending.empty()) return remove_if_empty();
  append_or_warn(log_line(Hash{{"done", Value::array(std::move(struck))}}), false);
}

void RefreshLog::set_attempts(const std::string& subscriber, int64_t attempts) {
  contents_.pending.at(subscriber).attempts = attempts;
  Hash fields{{"subscriber", Value::string(subscriber)}, {"attempts", Value::integer(attempts)}};
  append_or_warn(log_line(fields), true);
}

void RefreshLog::append_or_warn(const std::string& line, bool durable) {
  try {
    const Descriptor opened(file_ ? -1 : open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file_ && !opened) throw system_failure("write", path_);
    const int fd = (file_ ? file_ : opened).get();
    write_all(fd, line, path_);
    if (durable) sync_log(fd, path_);
  } catch (const Error& error) {
    log::warning("A later run may repeat a refresh: " + error.message());
  }
}

void RefreshLog::remove_if_empty() {
  if (!contents_.pending.empty() || unlink(path_.c_str()) == 0 || errno == ENOENT) return;
  log::warning("A later run may repeat a refresh: " + system_failure("remove", path_).message());
}

}  // namespace bunraku::engine
