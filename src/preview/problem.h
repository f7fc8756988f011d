#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "preview/code_tree.h"
#include "support/packing.h"
#include "support/worker_pool.h"

namespace bunraku::preview {

/// An Error as it is shown: without secrets, and with paths from the repository's root, so that the same error is equal
/// on both sides. A worker makes it, since only the worker knows the secrets.
struct Problem {
  std::string name;  ///< The Error's.
  std::string message;
  FileLine location;
  std::vector<std::string> details;  ///< Lines: the source with a caret, and the notes.

  /// What makes two problems one. Their details may differ between nodes.
  std::string identity() const { return location.describe() + ": " + message; }
  /// What must be the same for a control to have ended as the real compile did.
  std::string ending() const { return location.describe() + ": " + name; }
  /// Redacts `secrets`, and each word that `control` lacks if there is one. See EncryptedValues.
  void conceal_derived(const Problem* control, const Array& secrets);
  /// Adds `kind`, `message`, `file`, `line` and `details`.
  void add_to(Hash& data) const;
};

/// The strings among `secrets` are concealed, should a manifest have unwrapped them into the message.
Problem problem_of(const Error& error, const CodeTree& tree, const Array& secrets = {});
/// Why a job gave no answer. `subject` is what was being done: "the compile".
Error error_of(const WorkerPool::Outcome& outcome, std::string_view subject);

using bunraku::pack;
void pack(std::string& out, const Problem& problem);
Problem unpack_problem(Unpacker& in);

}  // namespace bunraku::preview
