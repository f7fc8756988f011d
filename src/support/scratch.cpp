#include "support/scratch.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"

namespace bunraku {
namespace {

void clear_scratch(const std::string& path, log::Level level) {
  try {
    remove_tree(path);
  } catch (const Error& error) {
    log::write({.level = level, .message = error.message()});
  }
}

std::string make_temporary(const Scratch::Temporary& temporary) {
  constexpr int kNamesForKey = 4;
  const std::string start = join_path(temporary_directory(), temporary.prefix);
  for (int number = 0; !temporary.key.empty() && number < kNamesForKey; ++number) {
    const auto code = static_cast<uint32_t>(std::hash<std::string_view>()(temporary.key) + geteuid());
    // Anybody can guess the name, but only a directory that this call has made is used.
    if (std::string path = fmt::format("{}{:08x}{}", start, code, number); mkdir(path.c_str(), S_IRWXU) == 0)
      return path;
  }
  std::string path = start + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw system_failure("create", path);
  return path;
}

}  // namespace

std::string temporary_directory() {
  const std::string chosen = environment_variable("TMPDIR").value_or("");
  return chosen.empty() ? "/tmp" : absolute_path(chosen);
}

Scratch::Scratch(Temporary temporary) : path_(require_real_path(make_temporary(temporary))) {}

Scratch::Scratch(std::string home) : home_(std::move(home)), path_(join_path(home_, "XXXXXX")) {
  // The git of a killed run may still be writing there. What cannot be removed now is removed next time.
  clear_scratch(home_, log::Level::Info);
  make_directories(home_);
  if (mkdtemp(path_.data()) == nullptr) throw system_failure("create a directory in", home_);
}

Scratch::~Scratch() {
  if (home_.empty()) {
    clear_scratch(path_, log::Level::Warning);
  } else if (!abandoned_) {
    clear_scratch(home_, log::Level::Info);
  }
}

Descriptor create_file(const std::string& path, mode_t mode) {
  return open_file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, "write", mode);
}

void write_new_file(const std::string& path, std::string_view bytes) {
  write_all(create_file(path).get(), bytes, path);
}

}  // namespace bunraku
