#include <cmath>
#include <cstdio>

#include "rollout/view.h"
#include "support/clock.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::rollout {
namespace {

constexpr int64_t kEventsVersion = 1;

class JsonView final : public View {
 public:
  void begin(const Schedule& schedule) override {
    emit("begin", Hash{{"version", Value::integer(kEventsVersion)}, {"stages", schedule_to_data(schedule)}});
  }

  void begin_stage(const StageRun& stage_run) override {
    emit(stage_run.ready ? "stage_skipped" : "stage_begin", about(stage_run));
  }

  void begin_batch(const StageRun& stage_run, Batch batch, size_t number) override {
    emit("batch", about(stage_run)
                      .set("batch", Value::integer(static_cast<int64_t>(number)))
                      .set("nodes", Value::strings(stage_run.names(batch))));
  }

  void show_state(const StageRun& stage_run, const NodeRun& node) override {
    Hash fields = about(stage_run, node);
    fields.set("state", Value::string(state_name(node.state)))
        .set("detail", Value::string(node.detail))
        .set("seconds", Value::floating(std::round(node.seconds() * 1000) / 1000));
    if (node.tally) {
      fields.set("changed", Value::integer(node.tally->changed))
          .set("failed", Value::integer(node.tally->failed))
          .set("pending", Value::integer(node.tally->pending));
    }
    emit("node", fields);
  }

  void show_log(const StageRun& stage_run, const NodeRun& node, const log::Entry& entry) override {
    emit("log", about(stage_run, node)
                    .set("level", Value::string(log::level_name(entry.level)))
                    .set("source", Value::string(entry.source))
                    .set("message", Value::string(entry.message)));
  }

  void end_stage(const StageRun& stage_run, std::string_view reason) override {
    emit("stage_end",
         about(stage_run).set("ready", Value::boolean(reason.empty())).set("detail", Value::string(reason)));
  }

  void end(Ending ending, std::string_view summary) override {
    const char* result = ending == Ending::Finished ? "finished" : ending == Ending::Failed ? "failed" : "interrupted";
    emit("end", Hash{{"result", Value::string(result)}, {"detail", Value::string(summary)}});
  }

 private:
  static Hash about(const StageRun& stage_run) { return {{"stage", Value::string(stage_run.stage->name)}}; }
  static Hash about(const StageRun& stage_run, const NodeRun& node) {
    return about(stage_run).set("node", Value::string(node.name));
  }

  static void emit(std::string_view event, const Hash& fields) {
    Hash all{{"event", Value::string(event)}, {"time", Value::string(iso_time(epoch_millis()))}};
    for (const auto& [key, value] : fields) all.set(key, value);
    // A reader that has gone must not stop a rollout halfway.
    (void)std::puts(to_json(Value::hash(std::move(all))).c_str());
    (void)std::fflush(stdout);
  }
};

}  // namespace

std::unique_ptr<View> make_json_view() { return std::make_unique<JsonView>(); }

Value schedule_to_data(const Schedule& schedule) {
  return array_from(schedule, [](const StageRun& stage_run) {
    const Stage& stage = *stage_run.stage;
    const auto names_in = [&](Batch batch) { return Value::strings(stage_run.names(batch)); };
    const auto describe = [](const Check& check) { return Value::string(check.describe()); };
    return Value::hash({{"name", Value::string(stage.name)},
                        {"mode", Value::string(stage.options.mode == Mode::Agent ? "agent" : "masterless")},
                        {"batches", array_from(stage_run.batches(), names_in)},
                        {"checks", array_from(stage.checks, describe)}});
  });
}

}  // namespace bunraku::rollout
