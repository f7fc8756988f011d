#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "preview/reach/input_states.h"
#include "preview/reach/node_work.h"
#include "support/clock.h"
#include "support/disk_cache.h"

namespace bunraku::preview {

/// Knows what nodes' compiles depend on, from its workers' reports and from the cache on disk, and so whether a compile
/// in some tree would go just as one that has been made. A `side` is a position among the trees.
class Reach : NonCopyable {
 public:
  /// A record of this run.
  struct Draft {
    Record record;
    size_t side = 0;
    /// False if the compile may have depended on more than the record says, and so it stands for no other.
    bool is_complete = true;
    /// False if it stands for no compile of a later run.
    bool may_last = true;
    Fingerprint identity;
  };

  /// Records are shared by the runs of one `purpose`, since it says what their results are. The arguments must outlive
  /// it. The cache is that of the tree's settings, unless the `options` are for a full run.
  Reach(std::string_view purpose, const CodeTree& tree, Fleet& fleet, const Options& options);

  /// Makes `tree` side 0, before the others. Call it before any report is read.
  void add_side(const CodeTree& tree);
  /// Looks at the inputs of a node's latest record now, while there is time, and not when it is judged.
  void look_ahead(std::string_view node);

  bool has_records(std::string_view node) { return !records_.of(node).empty(); }
  /// A record of the node that holds on that side, or null. It lasts until the next call about the node.
  Record* find(std::string_view node, size_t side, Fingerprint identity);
  bool holds(const Record& record, size_t side, Fingerprint identity);
  /// For a record that holds on only one of two sides: what differs, in words.
  std::string describe_difference(const Record& record);
  /// Its inputs of that kind.
  std::vector<uint32_t> chances_of(const Record& record) const;
  void mark_steady(Record& record);
  std::vector<std::string> result_of(const Record& record) const;
  const std::string& input(uint32_t id) const { return records_.strings()[id]; }

  /// Call it for each report of each worker, in their order.
  Draft read_report(size_t side, std::string_view bytes, const NodeOutcome& outcome);
  /// Has `save` write it, if it may last.
  void keep(std::string_view node, Draft draft);
  void save();

 private:
  struct Worker {
    std::vector<uint32_t> lasting;  ///< Sorted.
    size_t reported = 0;
    bool reads_anything = false;
    bool may_last = true;
  };

  Fingerprint ask_store(std::string_view question);
  const Worker& add_lasting(const InputReport& report);
  void drop_unsettled();

  Stopwatch running_;
  DiskCache cache_;
  std::string key_;
  Records records_;
  WatchedStore store_;
  StringMap<Fingerprint> store_answers_;
  std::deque<InputStates> states_;
  std::unordered_map<pid_t, Worker> workers_;
  std::vector<std::pair<std::string, Draft>> kept_;
  bool is_changed_ = false;
};

}  // namespace bunraku::preview
