#include <fcntl.h>

#include <cstdlib>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "targets.h"

namespace bunraku::fuzz {
namespace {

struct Scratch {
  Scratch() {
    if (mkdtemp(path.data()) == nullptr) throw system_failure("make", path);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { remove_tree(path); }

  std::string path = absolute_path("bunraku-fuzz-XXXXXX", environment_variable("TMPDIR").value_or("/tmp"));
};

}  // namespace

bool succeeds(FunctionRef<void()> action) {
  log::options().console = false;
  try {
    action();
  } catch (const Error& error) {
    error.render();
    return false;
  }
  return true;
}

std::string scratch_path(std::string_view name) {
  static const Scratch scratch;
  return join_path(scratch.path, name);
}

std::string put_file(std::string_view name, std::string_view text) {
  std::string path = scratch_path(name);
  make_directories(std::string(parent_path(path)));
  // An atomic write would wait for the disk on every input.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file) throw system_failure("open", path);
  write_all(file.get(), text, path);
  return path;
}

}  // namespace bunraku::fuzz
