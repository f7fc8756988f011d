
#include "client/filebucket.h"
#include "cli/command.h"
#include "support/clock.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

constexpr Flag kFilebucketFlags[] = {
    {"local", "", "Use the bucket in the setting clientbucketdir", 'l'},
    {"bucket", "DIRECTORY", "Use this bucket", 'b'},
    {"remote", "", "Use the server's bucket, as without a flag", 'r'},
    {"fromdate", "TIME", "List what was stored from this time on, such as '2026-01-31 09:00'", 'f'},
    {"todate", "TIME", "List what was stored up to this time", 't'},
};

int back_up_files(const remote::Filebucket& bucket, const std::vector<std::string>& paths) {
  int status = 0;
  for (const std::string& path : paths) {
    try {
      print_line(fmt::format("{}: {}", path, bucket.back_up(path)));
    } catch (const Error& error) {
      log::error(error.message());
      status = 1;
    }
  }
  return status;
}

void list_bucket(const remote::Filebucket& bucket, const Invocation& invocation) {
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

int run_filebucket(Invocation& invocation) {
  const std::string action = invocation.take_action({"backup", "get", "restore", "diff", "list"});
  std::optional<std::string> directory = invocation.value("bucket");
  if (!directory && invocation.has("local")) directory = invocation.settings.string("clientbucketdir");
  const remote::Filebucket bucket(invocation.settings, directory);
  const std::vector<std::string>& words = invocation.words;
  if (action == "backup" && !words.empty()) return back_up_files(bucket, words);
  if (action == "get" && words.size() == 1) {
    bucket.read(words[0], [](std::string_view piece) { print(piece); });
  } else if (action == "restore" && words.size() == 2) {
    bucket.restore(words[0], words[1]);
  } else if (action == "diff" && words.size() == 2) {
    print(bucket.diff(words[0], words[1]));
  } else if (action == "list" && words.empty()) {
    list_bucket(bucket, invocation);
  } else {
    throw invocation.usage_error(fmt::format("'{}' takes other arguments", action));
  }
  return 0;
}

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
