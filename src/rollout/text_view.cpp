#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "rollout/view.h"
#include "support/clock.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/terminal.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

void put_output(std::string_view text) {
  // A reader that has gone must not stop a rollout halfway.
  (void)std::fwrite(text.data(), 1, text.size(), stdout);
  (void)std::fflush(stdout);
}

/// What a node says must not move the cursor, nor pass for a line of ours.
std::string escaped(std::string_view text) { return printable_lines(trim(text), "    "); }

std::string state_label(const StageRun& stage_run, const NodeRun& node) {
  const bool checked = node.state == NodeState::Done && stage_run.stage->has_checks(false) && node.detail.empty();
  return checked ? "ready" : state_words(node.state);
}

/// The tally and the detail, as far as there are any.
std::string status_of(const NodeRun& node) {
  if (!node.tally || node.state == NodeState::Checking || node.state == NodeState::NotReady)
    return escaped(node.detail);
  return node.tally->describe() + (node.detail.empty() ? "" : "; " + escaped(node.detail));
}

/// The node's own line or row says as much.
bool is_run_summary(const log::Entry& entry) {
  return entry.level == log::Level::Notice && entry.source.empty() &&
         Regex::get(R"(\A(Applied catalog in |\d+ resources?: \d+ changed, ))").matches(entry.message);
}

class LineView : public View {
 public:
  void begin(const Schedule& schedule) override { schedule_ = &schedule; }

  void begin_stage(const StageRun& stage_run) override {
    if (stage_run.stage->name.empty()) return;
    print(paint(heading(stage_run), Color::Bold) + ": " +
          (stage_run.ready ? "ready already" : counted(stage_run.nodes.size(), "node")));
  }

  void begin_batch(const StageRun& stage_run, Batch batch, size_t number) override {
    const size_t total = stage_run.batches().size();
    if (total > 1)
      print(fmt::format("Batch {} of {}{}: {}", number, total, batch.canary ? " (canary)" : "",
                        join(stage_run.names(batch), " ")));
  }

  void show_state(const StageRun& stage_run, const NodeRun& node) override {
    const bool worth_a_line = !is_at_work(node.state) || node.state == NodeState::Blocked ||
                              node.state == NodeState::Checking || log::enabled(log::Level::Info);
    if (!worth_a_line) return;
    const std::string status = status_of(node);
    const std::string time = is_at_work(node.state) ? "" : " after " + format_seconds(node.seconds());
    print(
        fmt::format("{}: {}{}{}{}", node.name, state_label(stage_run, node), time, status.empty() ? "" : ": ", status));
  }

  void show_log(const StageRun& /*stage_run*/, const NodeRun& node, const log::Entry& entry) override {
    if (is_run_summary(entry) && !log::enabled(log::Level::Info)) return;
    const std::string text = escaped(entry.source.empty() ? entry.message : entry.source + ": " + entry.message);
    if (entry.level == log::Level::Notice) return print(fmt::format("{}: Notice: {}", node.name, text));
    erase_table();
    log::write({.level = entry.level, .source = node.name, .message = text});
  }

  void end_stage(const StageRun& stage_run, std::string_view reason) override {
    if (stage_run.stage->name.empty()) return;
    print(paint(heading(stage_run), Color::Bold) + ": " + (reason.empty() ? "ready" : "not ready: " + escaped(reason)));
  }

  void end(Ending ending, std::string_view summary) override {
    if (ending == Ending::Finished) return print(summary);
    erase_table();
    log::error(escaped(summary));
  }

 protected:
  /// Called before anything that is to stay on the screen.
  virtual void erase_table() {}

  void print(std::string_view line) {
    erase_table();
    put_output(std::string(line) + "\n");
  }

 private:
  std::string heading(const StageRun& stage_run) const {
    return fmt::format("Stage {} of {}, {}", &stage_run - schedule_->data() + 1, schedule_->size(),
                       stage_run.stage->name);
  }

  const Schedule* schedule_ = nullptr;
};

/// The log scrolls above a table of the stage's nodes, which stays when the stage ends.
class TableView final : public LineView {
 public:
  void begin_stage(const StageRun& stage_run) override {
    LineView::begin_stage(stage_run);
    if (stage_run.ready) return;
    stage_run_ = &stage_run;
    name_width_ = 0;
    for (const NodeRun& node : stage_run.nodes) name_width_ = std::max(name_width_, node.name.size());
  }

  void begin_batch(const StageRun& stage_run, Batch batch, size_t number) override {
    const size_t total = stage_run.batches().size();
    batch_ = total > 1 ? fmt::format("batch {} of {}{}: ", number, total, batch.canary ? " (canary)" : "") : "";
  }

  void show_state(const StageRun& stage_run, const NodeRun& node) override {
    // A row has no room for the whole of a reason.
    if (is_failure(node.state) && !node.detail.empty()) LineView::show_state(stage_run, node);
  }

  void end_stage(const StageRun& stage_run, std::string_view reason) override {
    erase_table();
    std::string table;
    for (const NodeRun& node : stage_run.nodes) table += node.state != NodeState::Waiting ? row(node) : "";
    if (const size_t left = stage_run.count([](NodeState state) { return state == NodeState::Waiting; }); left > 0) {
      table += fmt::format("  {} not started\n", counted(left, "node"));
    }
    put_output(unwrapped(table));
    stage_run_ = nullptr;
    LineView::end_stage(stage_run, reason);
    put_output("\n");
  }

  void refresh() override {
    constexpr double kFrameSeconds = 0.08;
    if (stage_run_ == nullptr || (lines_ > 0 && monotonic_seconds() < drawn_at_ + kFrameSeconds)) return;
    std::string table;
    const std::vector<const NodeRun*> shown = nodes_to_show();
    for (const NodeRun* node : shown) table += row(*node);
    table += footer(stage_run_->nodes.size() - shown.size());
    // Rows are written over the old ones, since erasing first would flicker.
    put_output(back_to_top() + unwrapped(table) + kEraseBelow);
    lines_ = shown.size() + 1;
    drawn_at_ = monotonic_seconds();
  }

 private:
  void erase_table() override {
    if (lines_ > 0) put_output(back_to_top() + kEraseBelow);
    lines_ = 0;
  }

  /// The carriage return undoes the echo of a key such as Ctrl-C.
  std::string back_to_top() const { return lines_ > 0 ? fmt::format("\r\033[{}A", lines_) : ""; }

  static winsize screen() {
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 0 && size.ws_col > 0 ? size : winsize{.ws_row = 24, .ws_col = 80};
  }

  /// All, if the screen has room; otherwise those at work first, then those that failed, then the next to run.
  std::vector<const NodeRun*> nodes_to_show() const {
    const auto rank = [](const NodeRun* node) {
      return is_at_work(node->state) ? 0 : is_failure(node->state) ? 1 : node->state != NodeState::Done ? 2 : 3;
    };
    std::vector<const NodeRun*> shown;
    shown.reserve(stage_run_->nodes.size());
    for (const NodeRun& node : stage_run_->nodes) shown.push_back(&node);
    std::stable_sort(shown.begin(), shown.end(), [&](const NodeRun* a, const NodeRun* b) { return rank(a) < rank(b); });
    shown.resize(std::min<size_t>(shown.size(), std::max(screen().ws_row - 3, 0)));
    std::sort(shown.begin(), shown.end());
    return shown;
  }

  std::string row(const NodeRun& node) const {
    constexpr size_t kOtherColumns = 27;
    const NodeState state = node.state;
    const Color color = is_failure(state)             ? Color::BoldRed
                        : is_at_work(state)           ? Color::Cyan
                        : state == NodeState::Waiting ? Color::Faint
                                                      : Color::Green;
    std::string status = status_of(node);
    status = replace_all(status.substr(0, status.find('\n')), "\t", " ");
    const size_t room =
        std::max<size_t>(screen().ws_col, name_width_ + kOtherColumns + 4) - name_width_ - kOtherColumns;
    if (utf8::count(status) > room) status = status.substr(0, utf8::offset_of(status, room - 3)) + "...";
    return fmt::format("{}  {:<{}}  {}  {:>6}  {}\n", kEraseLine, node.name, name_width_,
                       paint(fmt::format("{:<11}", state_label(*stage_run_, node)), color),
                       node.started == 0 ? "" : format_seconds(node.seconds()), status);
  }

  std::string footer(size_t hidden) const {
    std::string text = fmt::format("{}{} of {} done", batch_,
                                   stage_run_->count([](NodeState state) { return state == NodeState::Done; }),
                                   stage_run_->nodes.size());
    if (const size_t failed = stage_run_->count(is_failure); failed > 0) text += fmt::format(", {} failed", failed);
    if (hidden > 0) text += fmt::format(" ({} not shown)", hidden);
    return fmt::format("{}  {}\n", kEraseLine, paint(text, Color::Faint));
  }

  const StageRun* stage_run_ = nullptr;
  size_t name_width_ = 0;
  std::string batch_;
  size_t lines_ = 0;
  double drawn_at_ = 0;
};

std::string describe_stage(const StageRun& stage_run) {
  const Stage& stage = *stage_run.stage;
  std::string text = fmt::format("{}, {} {}", counted(stage_run.nodes.size(), "node"),
                                 stage.options.mode == Mode::Agent ? "as agents" : "masterless",
                                 stage.options.connection.transport == Transport::Ssh ? "over ssh" : "on this machine");
  const size_t tolerated = stage.tolerate.rounded_down(stage_run.nodes.size());
  if (tolerated > 0 && !stage.name.empty()) text += ", tolerating " + counted(tolerated, "failure");
  text += "\n";
  for (const auto& [label, entries] :
       {std::pair("classes", &stage.extras.classes), std::pair("data", &stage.extras.data)}) {
    const auto keys = strings_of(*entries, [](const Hash::Entry& entry) { return entry.key.as_string(); });
    if (!keys.empty()) text += fmt::format("  {}: {}\n", label, join(keys, ", "));
  }
  size_t number = 0;
  for (const Batch batch : stage_run.batches()) {
    text +=
        fmt::format("  batch {}{}: {}\n", ++number, batch.canary ? " (canary)" : "", join(stage_run.names(batch), " "));
  }
  for (const Check& check : stage.checks) {
    text += fmt::format("  after {}: {}, within {}\n", check.once ? "the last batch" : "each batch", check.describe(),
                        format_seconds(check.timeout));
  }
  return text;
}

}  // namespace

std::unique_ptr<View> make_text_view() {
  if (can_redraw(STDOUT_FILENO)) return std::make_unique<TableView>();
  return std::make_unique<LineView>();
}

std::string describe_schedule(const Schedule& schedule) {
  std::string text;
  for (size_t i = 0; i < schedule.size(); ++i) {
    const std::string& name = schedule[i].stage->name;
    if (!name.empty()) text += fmt::format("{}Stage {} of {}, {}: ", i > 0 ? "\n" : "", i + 1, schedule.size(), name);
    text += describe_stage(schedule[i]);
  }
  return text;
}

}  // namespace bunraku::rollout
