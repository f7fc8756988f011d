#include "store/report_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr const char* kExpiredReports = ".expired";
constexpr mode_t kReportDirectoryMode = 0750;

struct ReportFile {
  std::string name;
  EpochMillis minute;
};

/// The time in a name such as 202401310800.yaml or 202401310800_002.yaml.
std::optional<EpochMillis> minute_of_report_file(std::string_view name) {
  constexpr size_t kDateSize = 8;
  constexpr size_t kMinuteSize = 12;
  constexpr std::string_view kEnding = ".yaml";
  if (!name.ends_with(kEnding) || name.size() < kMinuteSize + kEnding.size()) return std::nullopt;
  const std::string_view number = name.substr(kMinuteSize, name.size() - kMinuteSize - kEnding.size());
  const bool numbered = number.starts_with('_') && is_numeral(number.substr(1));
  if (!number.empty() && !numbered) return std::nullopt;
  return parse_iso_time(
      fmt::format("{}T{}", name.substr(0, kDateSize), name.substr(kDateSize, kMinuteSize - kDateSize)));
}

/// The server's account may own a directory that root sweeps, so files are reached through a descriptor.
class ReportDirectory {
 public:
  /// The object is false if there is no such directory.
  explicit ReportDirectory(const std::string& path) : ReportDirectory(AT_FDCWD, path, path, 0) {}
  explicit operator bool() const { return static_cast<bool>(descriptor_); }

  ReportDirectory child(const std::string& name) const {
    return {descriptor_.get(), name, join_path(path_, name), O_NOFOLLOW};
  }

  /// A new one has the owner of this directory.
  ReportDirectory make_child(const std::string& name) const {
    const bool is_new = mkdirat(descriptor_.get(), name.c_str(), kReportDirectoryMode) == 0;
    if (!is_new && errno != EEXIST) throw system_failure("create", join_path(path_, name));
    ReportDirectory made = child(name);
    if (!made) throw Error("not-a-directory", "{} is not a directory", made.path_);
    struct stat own{};
    if (is_new && geteuid() == 0 &&
        (fstat(descriptor_.get(), &own) != 0 || fchown(made.descriptor_.get(), own.st_uid, own.st_gid) != 0)) {
      throw system_failure("set the owner of", made.path_);
    }
    return made;
  }

  void remove_child_if_empty(const std::string& name) const { unlinkat(descriptor_.get(), name.c_str(), AT_REMOVEDIR); }

  std::vector<std::string> names() const { return *this ? list_directory(path_) : std::vector<std::string>(); }

  /// The oldest first.
  std::vector<ReportFile> files() const {
    std::vector<ReportFile> files;
    for (std::string& name : names()) {
      if (const auto minute = minute_of_report_file(name)) files.push_back({std::move(name), *minute});
    }
    return files;
  }

  /// Both its name and its time of writing must say so.
  bool is_older(const ReportFile& file, EpochMillis time) const {
    return file.minute < time && written_at(file).value_or(time / 1000) < time / 1000;
  }

  /// For a file whose name is wrong, since the clock was ahead. Its time of writing is too, and so starts afresh.
  bool is_older_once_redated(const ReportFile& file, EpochMillis time, EpochMillis horizon, EpochMillis now) const {
    const std::optional<time_t> written = written_at(file);
    if (!written) return false;
    if (*written <= horizon / 1000) return *written < time / 1000;
    const timespec times[] = {{now / 1000, 0}, {now / 1000, 0}};
    utimensat(descriptor_.get(), file.name.c_str(), times, AT_SYMLINK_NOFOLLOW);
    return false;
  }

  void remove(const std::string& name) const {
    if (unlinkat(descriptor_.get(), name.c_str(), 0) != 0 && errno != ENOENT) {
      throw system_failure("remove", join_path(path_, name));
    }
  }

  /// The file stays if `target` has one of its name.
  void move(const std::string& name, const ReportDirectory& target) const {
    struct stat status{};
    if (fstatat(target.descriptor_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) return;
    if (renameat(descriptor_.get(), name.c_str(), target.descriptor_.get(), name.c_str()) != 0 && errno != ENOENT) {
      throw system_failure("move", join_path(path_, name));
    }
  }

 private:
  ReportDirectory(int parent, const std::string& name, std::string path, int flags) : path_(std::move(path)) {
    if (parent == -1) return;
    const int opened = openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    if (opened < 0 && errno != ENOENT && errno != ENOTDIR && errno != ELOOP) throw system_failure("read", path_);
    descriptor_ = Descriptor(opened);
  }

  /// Nothing unless it is a regular file.
  std::optional<time_t> written_at(const ReportFile& file) const {
    struct stat status{};
    const bool found = fstatat(descriptor_.get(), file.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
    return found && S_ISREG(status.st_mode) ? std::optional(status.st_mtim.tv_sec) : std::nullopt;
  }

  std::string path_;
  Descriptor descriptor_;
};

/// 0 stands for never.
struct FileCutoffs {
  EpochMillis deletion = 0;
  EpochMillis deletion_of_latest = 0;
  EpochMillis calendar = 0;
  EpochMillis now = 0;
  /// The clock has not come this far for a whole `report_ttl` of uptime.
  EpochMillis horizon = 0;
};

FileCutoffs file_cutoffs(const Retention& retention, const UptimeLog& uptime, EpochMillis now) {
  const auto before = [&](int64_t seconds) { return uptime.cutoff(seconds).value_or(UptimeLog::Cutoff()).time; };
  FileCutoffs cutoffs{.deletion = before(retention.report_ttl), .now = now};
  if (const auto cutoff = uptime.cutoff(retention.report_ttl)) cutoffs.horizon = std::max(cutoff->horizon(), now);
  if (before(retention.node_ttl) != 0 && before(retention.node_purge_ttl) != 0) {
    cutoffs.deletion_of_latest = std::min(cutoffs.deletion, before(retention.node_ttl + retention.node_purge_ttl));
  }
  if (retention.report_ttl > 0 && retention.report_ttl < now / 1000)
    cutoffs.calendar = now - (retention.report_ttl * 1000);
  return cutoffs;
}

int64_t sweep_current_files(const ReportDirectory& root, const std::string& node, const FileCutoffs& cutoffs) {
  const ReportDirectory directory = root.child(node);
  const std::vector<ReportFile> files = directory.files();
  std::optional<ReportDirectory> expired;
  size_t deleted = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    const ReportFile& file = files[i];
    // A file that was named while the clock was ahead may be older than the one before it.
    const bool latest = i + 1 == files.size() || files[i + 1].minute > cutoffs.now;
    const bool misdated = cutoffs.horizon != 0 && file.minute > cutoffs.horizon;
    // Only where no file is rightly dated can a misdated one be the node's latest.
    const bool kept_longer = misdated ? i + 1 == files.size() && files[0].minute > cutoffs.now : latest;
    const EpochMillis cutoff = kept_longer ? cutoffs.deletion_of_latest : cutoffs.deletion;
    if (misdated ? directory.is_older_once_redated(file, cutoff, cutoffs.horizon, cutoffs.now)
                 : directory.is_older(file, cutoff)) {
      directory.remove(file.name);
      ++deleted;
    } else if (!latest && directory.is_older(file, cutoffs.calendar)) {
      if (!expired) expired = root.make_child(kExpiredReports).make_child(node);
      directory.move(file.name, *expired);
    }
  }
  if (deleted > 0 && deleted == files.size()) root.remove_child_if_empty(node);
  return static_cast<int64_t>(deleted);
}

int64_t sweep_expired_files(const ReportDirectory& root, const std::string& node, const FileCutoffs& cutoffs) {
  const ReportDirectory all_expired = root.child(kExpiredReports);
  const ReportDirectory directory = all_expired.child(node);
  int64_t deleted = 0;
  for (const ReportFile& file : directory.files()) {
    if (directory.is_older(file, cutoffs.deletion)) {
      directory.remove(file.name);
      ++deleted;
    } else if (!directory.is_older(file, cutoffs.calendar)) {
      directory.move(file.name, root.make_child(node));
    }
  }
  all_expired.remove_child_if_empty(node);
  return deleted;
}

void log_if_sweep_fails(FunctionRef<void()> sweep) {
  try {
    sweep();
  } catch (const Error& error) {
    log::warning("Could not sweep the report files: " + error.message());
  }
}

bool remove_yaml_files(const ReportDirectory& parent, const std::string& node) {
  const ReportDirectory directory = parent.child(node);
  for (const std::string& name : directory.names()) {
    if (name.ends_with(".yaml")) directory.remove(name);
  }
  if (directory) parent.remove_child_if_empty(node);
  return static_cast<bool>(directory);
}

}  // namespace

std::string make_report_directory(const std::string& reportdir, const std::string& node) {
  if (contains(node, "/") || node == "." || node == ".." || node == kExpiredReports) {
    throw Error("node-name-invalid", "'{}' cannot be the name of a directory", node);
  }
  std::string path = join_path(reportdir, node);
  if (is_directory(path)) return path;
  make_directories(reportdir);
  ReportDirectory(reportdir).make_child(node);
  return path;
}

int64_t sweep_report_files(const std::string& reportdir, const Retention& retention, const UptimeLog& uptime,
                           EpochMillis now) {
  const FileCutoffs cutoffs = file_cutoffs(retention, uptime, now);
  int64_t deleted = 0;
  log_if_sweep_fails([&] {
    const ReportDirectory root(reportdir);
    for (const std::string& node : root.child(kExpiredReports).names()) {
      log_if_sweep_fails([&] { deleted += sweep_expired_files(root, node, cutoffs); });
    }
    if (root) root.remove_child_if_empty(kExpiredReports);
    if (retention.report_ttl <= 0) return;
    for (const std::string& node : root.names()) {
      if (node != kExpiredReports) log_if_sweep_fails([&] { deleted += sweep_current_files(root, node, cutoffs); });
    }
  });
  return deleted;
}

void sweep_own_report_files(const std::string& directory, const Retention& retention) {
  constexpr EpochMillis kOneDay = 86'400'000;
  const EpochMillis now = epoch_millis();
  struct stat status{};
  if (retention.report_ttl <= 0 || stat(directory.c_str(), &status) != 0) return;
  if (status.st_mtim.tv_sec * 1000 / kOneDay == now / kOneDay) return;
  log_if_sweep_fails([&] {
    const ReportDirectory root{std::string(parent_path(directory))};
    const std::string node(base_name(directory));
    UptimeLog uptime;
    for (const ReportFile& file : root.child(node).files()) {
      if (file.minute <= now) uptime.add_run(file.minute, 0, {});
    }
    uptime.add_run(now, 0, {});
    const FileCutoffs cutoffs = file_cutoffs(retention, uptime, now);
    // `store sweep` may have set some aside.
    sweep_expired_files(root, node, cutoffs);
    sweep_current_files(root, node, {.deletion = cutoffs.deletion, .now = now, .horizon = cutoffs.horizon});
  });
}

bool remove_report_files(const std::string& reportdir, const std::string& node) {
  const ReportDirectory root(reportdir);
  const std::string path = join_path(reportdir, node);
  if (entry_exists(path) && !root.child(node)) {
    throw Error("not-a-directory", "cannot remove the reports in {}: it is a link or a file", path);
  }
  const bool had_expired = remove_yaml_files(root.child(kExpiredReports), node);
  return remove_yaml_files(root, node) || had_expired;
}

}  // namespace bunraku
