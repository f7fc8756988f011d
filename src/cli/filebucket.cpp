#include <deque>

#include "agent/server_files.h"
#include "cli/command.h"
#include "engine/files/bucket.h"
#include "engine/files/diff.h"
#include "engine/files/staged_file.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/process.h"

namespace bunraku::cli {
namespace {

constexpr Flag kFilebucketFlags[] = {
    {"local", "", "Use the bucket in the setting clientbucketdir", 'l'},
    {"bucket", "DIRECTORY", "Use this bucket", 'b'},
    {"remote", "", "Use the server's bucket, as without a flag", 'r'},
    {"fromdate", "TIME", "List what was stored from this time on, such as '2026-01-31 09:00'", 'f'},
    {"todate", "TIME", "List what was stored up to this time", 't'},
};

engine::PathHandle place_of_argument(const std::string& path) {
  return engine::PathHandle::require(absolute_path(path), {.follow_last = true});
}

/// The bucket that the flags choose.
class ChosenBucket {
 public:
  explicit ChosenBucket(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    if (invocation.has("local") || invocation.has("bucket")) {
      local_.emplace(invocation.value("bucket").value_or(settings.string("clientbucketdir")),
                     settings.string("digest_algorithm"));
    } else {
      server_ = std::make_unique<remote::OwnServerFiles>(settings, settings.string("environment"));
    }
  }

  std::string store(const engine::PathHandle& file) const {
    return local_ ? local_->store(file) : server_->files.store_in_bucket({}, file);
  }

  void read(std::string_view digest, engine::ByteSink sink) const {
    if (local_) {
      local_->read(digest, sink);
    } else {
      server_->files.read_from_bucket({}, digest, sink);
    }
  }

  /// A path at which other programs can read what is kept under `digest`, for as long as this exists.
  std::string path_of(const std::string& digest) {
    if (local_) return local_->contents_path(digest);
    const std::string name = join_path(environment_variable("TMPDIR").value_or("/tmp"), base_name(digest));
    engine::StagedFile& copy = copies_.emplace_back(engine::PathHandle::require(absolute_path(name), {}));
    read(digest, [&](std::string_view piece) { copy.write(piece); });
    copy.seal({.mode = S_IRUSR, .durable = false});
    return copy.place().path();
  }

  std::vector<engine::Bucket::Item> list() const {
    if (!local_) throw Error("bucket-remote", "a server's filebucket cannot be listed; give --local or --bucket");
    return local_->list();
  }

 private:
  std::optional<engine::Bucket> local_;
  std::unique_ptr<remote::OwnServerFiles> server_;
  std::deque<engine::StagedFile> copies_;
};

int back_up_files(const ChosenBucket& bucket, const std::vector<std::string>& paths) {
  int status = 0;
  for (const std::string& path : paths) {
    try {
      print_line(fmt::format("{}: {}", path, bucket.store(place_of_argument(path))));
    } catch (const Error& error) {
      log::error(error.message());
      status = 1;
    }
  }
  return status;
}

/// A file that exists keeps its owner and mode. A new one is private, since nothing says who could read the old.
void restore_file(const ChosenBucket& bucket, const std::string& path, std::string_view digest) {
  const engine::PathHandle place = place_of_argument(path);
  engine::StagedFile::Attributes attributes{.mode = S_IRUSR | S_IWUSR};
  if (const auto status = place.status()) {
    if (!S_ISREG(status->st_mode)) throw Error("file-irregular", "{} is not a plain file", path);
    attributes = {status->st_uid, status->st_gid, status->st_mode & ALLPERMS};
  }
  engine::StagedFile file(place);
  bucket.read(digest, [&](std::string_view piece) { file.write(piece); });
  file.seal(attributes);
  file.commit(place);
}

void list_bucket(const ChosenBucket& bucket, const Invocation& invocation) {
  const auto limit = [&](std::string_view flag, time_t fallback) {
    const std::optional<std::string> text = invocation.value(flag);
    const std::optional<time_t> time = text ? parse_time(*text) : fallback;
    if (!time) throw invocation.usage_error(fmt::format("--{} takes a time such as '2026-01-31 09:00:00'", flag));
    return *time;
  };
  const time_t from = limit("fromdate", 0);
  const time_t to = limit("todate", now().tv_sec);
  for (const auto& [path, time, digest] : bucket.list()) {
    if (time >= from && time <= to) print_line(fmt::format("{} {} {}", digest, format_local(time, "%F %T"), path));
  }
}

int use_filebucket(Invocation& invocation) {
  const std::string action = invocation.take_action({"backup", "get", "restore", "diff", "list"});
  const Settings& settings = invocation.settings;
  ChosenBucket bucket(invocation);
  const std::vector<std::string>& words = invocation.words;
  if (action == "backup" && !words.empty()) return back_up_files(bucket, words);
  if (action == "get" && words.size() == 1) {
    bucket.read(words[0], [](std::string_view piece) { print(piece); });
  } else if (action == "restore" && words.size() == 2) {
    restore_file(bucket, words[0], words[1]);
  } else if (action == "diff" && words.size() == 2) {
    const auto file_of = [&](const std::string& word) {
      return path_exists(word) ? absolute_path(word) : bucket.path_of(word);
    };
    print(engine::diff_files(settings, file_of(words[0]), file_of(words[1])));
  } else if (action == "list" && words.empty()) {
    list_bucket(bucket, invocation);
  } else {
    throw invocation.usage_error(fmt::format("'{}' takes other arguments", action));
  }
  return 0;
}

int run_filebucket(Invocation& invocation) { return finish(use_filebucket(invocation)); }

}  // namespace

constexpr Command kFilebucketCommand{
    .name = "filebucket",
    .summary = "Store and fetch files by their checksum",
    .usage =
        "filebucket [--local] backup FILE...\nfilebucket [--local] get SUM\nfilebucket [--local] restore FILE SUM\n"
        "filebucket [--local] diff FILE|SUM FILE|SUM\nfilebucket --local list [--fromdate TIME] [--todate TIME]",
    .example = "filebucket --local list\nfilebucket --bucket /srv/bucket backup /etc/fstab",
    .flags = kFilebucketFlags,
    .run = run_filebucket,
};

}  // namespace bunraku::cli
