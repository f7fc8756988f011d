#include "server/confinement/git_trust.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>

#include "support/files.h"
#include "support/number_text.h"
#include "support/process.h"
#include "support/real_path.h"

namespace bunraku::server {

void trust_repository_of(const std::string& directory) {
  // Ours follows whatever the server was started with.
  static const int64_t index = leading_integer(environment_variable("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (std::string top = real_path_of(directory).value_or(""); top.size() > 1; top = std::string(parent_path(top))) {
    struct stat status{};
    if (lstat(join_path(top, ".git").c_str(), &status) != 0) continue;
    if (status.st_uid != 0) return;
    setenv(fmt::format("GIT_CONFIG_KEY_{}", index).c_str(), "safe.directory", 1);
    setenv(fmt::format("GIT_CONFIG_VALUE_{}", index).c_str(), top.c_str(), 1);
    setenv("GIT_CONFIG_COUNT", std::to_string(index + 1).c_str(), 1);
    return;
  }
}

}  // namespace bunraku::server
