#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/files.h"
#include "support/function_ref.h"
#include "support/process.h"

namespace bunraku {

/// A temporary directory that is removed with everything in it.
class ScratchDirectory {
 public:
  ScratchDirectory() : path_(environment_variable("TMPDIR").value_or("/tmp") + "/bunraku-test-XXXXXX") {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
    path_ = absolute_path(path_);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { run_process({"rm", "-rf", path_}); }

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return join_path(path_, name); }

  /// Writes a file, making its directories, and returns its path.
  std::string put(std::string_view name, std::string_view text = "", mode_t mode = 0644) const {
    make_directories(std::string(parent_path(path(name))));
    write_file_atomically(path(name), text, mode);
    return path(name);
  }

 private:
  std::string path_;
};

/// The name of the Error that `action` throws; empty if it throws none.
inline std::string thrown_name(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.name());
  }
  return "";
}

}  // namespace bunraku
