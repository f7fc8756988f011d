#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "rollout/schedule.h"

namespace bunraku::rollout {

enum class Ending : uint8_t { Finished, Failed, Interrupted };

/// Shows a rollout on standard output as it goes.
class View {
 public:
  virtual ~View() = default;

  /// `schedule` must outlive this, and the stages and nodes of the other calls are its own.
  virtual void begin(const Schedule& schedule) = 0;
  /// A stage that is `ready` already is from an earlier rollout, and has no other call.
  virtual void begin_stage(const StageRun& stage_run) = 0;
  /// `number` counts from 1.
  virtual void begin_batch(const StageRun& stage_run, Batch batch, size_t number) = 0;
  virtual void show_state(const StageRun& stage_run, const NodeRun& node) = 0;
  virtual void show_log(const StageRun& stage_run, const NodeRun& node, const log::Entry& entry) = 0;
  /// `reason` is empty if the stage is ready.
  virtual void end_stage(const StageRun& stage_run, std::string_view reason) = 0;
  virtual void end(Ending ending, std::string_view summary) = 0;
  /// Several times a second.
  virtual void refresh() {}
};

/// An object a line, for programs.
std::unique_ptr<View> make_json_view();
/// A live table if standard output is a terminal, and otherwise a line for each step.
std::unique_ptr<View> make_text_view();

/// For `--plan`. Neither holds a stage's data.
std::string describe_schedule(const Schedule& schedule);
Value schedule_to_data(const Schedule& schedule);

}  // namespace bunraku::rollout
