#pragma once

#include <string>

#include "rollout/schedule.h"
#include "support/files.h"

namespace bunraku::rollout {

/// How far a rollout has come: a line of JSON for each step, on disk before the next is taken. It holds names and
/// states, and never a plan's data or what a node said.
class Journal {
 public:
  /// Holds the journal for as long as it and its process last. Throws Error "rollout-running" if another does.
  explicit Journal(std::string path);

  static std::string default_directory(const Settings& settings);
  /// Where the journal of this plan's file is unless the user chooses.
  static std::string default_path(const Settings& settings, const std::string& plan_path);

  /// Replaces what is there, with a warning if that is unfinished.
  void begin(const RolloutPlan& plan, const Schedule& schedule);
  /// The nodes that were chosen then. Those that were done stay so, those that had converged need only their checks,
  /// and all others wait. Throws Error if there is no journal, or it is of another plan or a later version.
  Schedule resume(const RolloutPlan& plan);

  void record_node(size_t stage, const NodeRun& node);
  void record_ready(size_t stage);
  /// The stage's nodes all went well and yet it is not ready, so they must all run again.
  void record_repeat(size_t stage);

 private:
  std::vector<Message> read_records();
  void append(size_t stage, Message record);

  std::string path_;
  Descriptor lock_;
  Descriptor file_;
};

/// The whole lines of a journal, of which the first is its header; none if `text` is empty. Throws Error if it is no
/// journal, or of a later version.
std::vector<Message> parse_journal(std::string_view text, const std::string& path);

}  // namespace bunraku::rollout
