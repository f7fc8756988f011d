#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "preview/code_tree.h"
#include "preview/reach/fingerprint.h"
#include "preview/reach/store_inputs.h"
#include "support/input_log.h"
#include "support/packing.h"

namespace bunraku::preview {

/// What a worker says of one compile. Each input is the letter of its Input and then its subject, with paths as
/// `CodeTree::portable` gives them.
struct InputReport {
  Fingerprint identity;
  std::vector<std::string> own;
  std::vector<std::pair<std::string, Fingerprint>> store_answers;
  /// Whether the last that the compile learnt was a matter of chance. If it failed, that may be why.
  bool ends_on_chance = false;

  // The inputs that count for each of the worker's compiles from now on, less those that it has reported before.
  pid_t worker = 0;
  uint32_t lasting_before = 0;
  std::vector<std::string> lasting;

  std::string to_bytes() const;
  static InputReport from_bytes(std::string_view bytes);
};

/// Records the inputs of a worker's compiles for as long as it exists.
class InputRecorder final : private InputLog {
 public:
  /// Both must outlive it.
  InputRecorder(const CodeTree& tree, NodeStore& store);

  /// The store that compiles are to ask.
  NodeStore& store() { return store_; }
  /// These set `identity`: by what a compile is given of its node, or by why that cannot be had.
  void identify(const NodeData& node);
  void identify(const Error& error);
  /// Keeps off the disk whatever was noted since the last report and holds one of these.
  void withhold(const Array& secrets);
  /// The inputs since the last call.
  InputReport take_report();

  /// Stands for the settings, and for the latest node's facts, trusted data and classification.
  Fingerprint identity;

 private:
  void add(Input input, std::string_view subject, bool lasting) override;
  void add_once(Input input, std::string_view subject, bool lasting);
  void add_chance(std::string_view site, bool lasting);
  std::string portable(Input input, std::string_view subject) const;

  const CodeTree& tree_;
  WatchedStore store_;
  std::string settings_;
  std::string node_;
  InputReport report_;
  StringSet own_;
  StringSet lasting_;
  std::string buffer_;
  Use in_use_{this};
};

}  // namespace bunraku::preview
