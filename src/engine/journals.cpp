#include "engine/journals.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stable_hash.h"

namespace bunraku::engine {
namespace {

void add_to_journal(const std::string& directory, FunctionRef<void(const std::string&)> write) {
  if (!is_directory(directory)) {
    make_directories(directory, S_IRWXU);
    sync_directory(std::string(parent_path(directory)));
  }
  write(directory);
  sync_directory(directory);
}

}  // namespace

JournalDirectory::JournalDirectory(const Settings& settings, std::string_view name) {
  const std::string state = absolute_path(settings.string("statedir"));
  usual_ = join_path(state, name);
  // Several state directories may share one `rundir`.
  reserve_ = join_path(absolute_path(settings.string("rundir")), fmt::format("{}-{:016x}", name, stable_hash(state)));
}

std::vector<std::string> JournalDirectory::list() const {
  std::vector<std::string> paths;
  for (const std::string& directory : {usual_, reserve_}) {
    if (access(directory.c_str(), F_OK) != 0) continue;
    try {
      for (const std::string& name : list_directory(directory)) paths.push_back(join_path(directory, name));
    } catch (const Error& error) {
      log::error("Could not look for what earlier runs left unfinished: " + error.message());
    }
  }
  return paths;
}

void JournalDirectory::add(FunctionRef<void(const std::string&)> write) const {
  try {
    add_to_journal(usual_, write);
  } catch (const Error& first) {
    try {
      add_to_journal(reserve_, write);
    } catch (const Error& second) {
      throw Error("journal-unwritable", "{}, and {}", first.message(), second.message());
    }
  }
}

Descriptor open_journal_record(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw system_failure("read", path);
  if (status.st_uid != geteuid()) {
    throw Error("state-foreign", "{} belongs to another user, so it is not obeyed; remove it", path);
  }
  return file;
}

}  // namespace bunraku::engine
