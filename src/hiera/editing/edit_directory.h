#pragma once

#include <optional>
#include <string>

#include "support/child.h"
#include "support/files.h"
#include "support/function_ref.h"
#include "support/non_copyable.h"

namespace bunraku::eyaml {

/// A private directory for plain text, in memory if the machine has such a file system. It goes with all that an
/// editor left in it, however this process ends: a child in a session of its own waits to remove it. If that child is
/// killed too, the user's next edit removes it.
class EditDirectory : NonCopyable {
 public:
  /// If this process is killed, the child first calls `on_kill` with the directory's path.
  explicit EditDirectory(FunctionRef<void(const std::string&)> on_kill);
  ~EditDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor lock_;
  Descriptor lifeline_;
  std::optional<Child> remover_;
};

}  // namespace bunraku::eyaml
