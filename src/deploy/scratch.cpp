#include "deploy/scratch.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "support/directories.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/log.h"

namespace bunraku {
namespace {

/// The git of a killed run may still be writing there. What cannot go now goes next time.
void clear_scratch(const std::string& home) {
  try {
    remove_tree(home);
  } catch (const Error& error) {
    log::info(error.message());
  }
}

}  // namespace

Scratch::Scratch(std::string home) : home_(std::move(home)), path_(join_path(home_, "XXXXXX")) {
  clear_scratch(home_);
  make_directories(home_);
  if (mkdtemp(path_.data()) == nullptr) throw system_failure("create a directory in", home_);
}

Scratch::~Scratch() {
  if (!abandoned_) clear_scratch(home_);
}

Descriptor lock_for_deploy(const std::string& path) {
  return lock_directory(path, fmt::format("waiting for another deploy in {}", path));
}

Descriptor create_file(const std::string& path, mode_t mode) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode));
  if (!file) throw system_failure("write", path);
  return file;
}

void write_new_file(const std::string& path, std::string_view bytes) {
  write_all(create_file(path).get(), bytes, path);
}

}  // namespace bunraku
