#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "preview/code_tree.h"
#include "preview/reach/records.h"
#include "support/input_log.h"

namespace bunraku::preview {

inline Input kind_of(std::string_view input) { return static_cast<Input>(input.front()); }
/// The portable path that an input is about; empty if it is about none.
std::string_view path_of(std::string_view input);

/// What a compile in one tree would now learn from each input. Each is looked at once, and no code is run.
class InputStates {
 public:
  using AskStore = std::function<Fingerprint(std::string_view question)>;

  /// Both must outlive it, and the tree must have its modules. `strings` has the inputs, and is given the keys of data
  /// files.
  InputStates(const CodeTree& tree, StringTable& strings, AskStore ask_store);

  /// What `Record::sum` would be for a node of this identity.
  Fingerprint sum(const Record& record, Fingerprint identity);
  /// An input of the record that is in another state in the `other` tree.
  std::optional<uint32_t> find_difference(const Record& record, InputStates& other);
  /// Whether a file of the input may have been edited in the last `seconds`, so that its state is not what was read.
  bool is_recent(uint32_t id, double seconds) const;

 private:
  struct DataEntries {
    Fingerprint whole;  ///< What counts whatever the keys are.
    std::vector<std::pair<uint32_t, Fingerprint>> by_key;
  };

  Fingerprint state_for(uint32_t id, const std::vector<uint32_t>& own);
  const Fingerprint& state(uint32_t id);
  std::string describe(Input input, std::string_view subject);
  std::string describe_path(Input input, const std::string& path);
  bool is_absent_directory(std::string_view path);
  void append_names(std::string& out, const std::string& directory, int depth) const;
  const DataEntries& entries_of(std::string_view path);

  const CodeTree& tree_;
  StringTable& strings_;
  AskStore ask_store_;
  std::vector<std::optional<Fingerprint>> states_;
  StringMap<bool> absent_directories_;
  StringMap<DataEntries> data_files_;
};

}  // namespace bunraku::preview
