#include "hiera/explanation.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/sensitive.h"

namespace bunraku::hiera {
namespace {

struct StepWords {
  std::string_view type;     ///< In data.
  std::string_view field;    ///< The name of the subject, in data.
  std::string_view heading;  ///< In text, with {} for the subject.
  std::string_view origin_field = {};
  std::string_view origin_heading = {};
};

/// In the order of Step::Sort. The words are Puppet's, because scripts look for them.
constexpr StepWords kStepWords[] = {
    {"root", "", ""},
    {"root", "key", "Searching for \"{}\""},
    {"data_provider", "name", "{}", "configuration_path", "Using configuration"},
    {"data_provider", "name", "Hierarchy entry \"{}\""},
    {"path", "path", "Path \"{}\"", "original_path", "Original path:"},
    {"uri", "uri", "URI \"{}\"", "original_uri", "Original uri:"},
    {"function", "name", "Function {}"},
    {"merge", "merge", "Merge strategy {}"},
    {"interpolate", "expression", "Interpolation on \"{}\""},
    {"scope", "name", "Variable ${}"},
    {"sub_key", "name", "Sub key: \"{}\""},
};

/// In the order of Step::Outcome.
constexpr std::string_view kOutcomeNames[] = {"", "found", "not_found", "location_not_found", "result"};

const StepWords& words_for(const Step& step) { return kStepWords[static_cast<size_t>(step.sort)]; }

std::string file_and_line(Location location) {
  return location.line() > 0 ? fmt::format("{}:{}", location.path(), location.line()) : std::string(location.path());
}

/// A container takes a line for each member.
std::string spread_out(const Value& value, const std::string& indent) {
  check_stack();
  const std::string inner = indent + "  ";
  std::vector<std::string> members;
  if (value.is_array()) {
    for (const Value& item : value.as_array()) members.push_back(inner + spread_out(item, inner));
  } else if (value.is_hash()) {
    for (const auto& [key, item] : value.as_hash()) {
      members.push_back(fmt::format("{}{} => {}", inner, ruby_inspect(key), spread_out(item, inner)));
    }
  }
  if (members.empty()) return value.is_rich() ? value.as_rich().to_string() : ruby_inspect(value);
  const std::string_view brackets = value.is_array() ? "[]" : "{}";
  return fmt::format("{}\n{}\n{}{}", brackets.front(), join(members, ",\n"), indent, brackets.back());
}

std::string describe_outcome(const Step& step, const std::string& indent) {
  switch (step.outcome) {
    case Step::Outcome::None: break;
    case Step::Outcome::Found:
      return fmt::format("Found key: \"{}\" value: {}", step.key, spread_out(step.value, indent));
    case Step::Outcome::NotFound: return fmt::format("No such key: \"{}\"", step.key);
    case Step::Outcome::Absent: return "Path not found";
    case Step::Outcome::Merged: return "Merged result: " + spread_out(step.value, indent);
  }
  return "";
}

/// A merge with one source is not worth a line.
bool is_idle_merge(const Step& step) { return step.sort == Step::Sort::Merge && step.steps.size() == 1; }

void write_step(std::string& out, const Step& step, std::string indent) {
  check_stack();
  if (is_idle_merge(step)) {
    write_step(out, step.steps.front(), indent);
    return;
  }
  const auto line = [&](std::string_view text) {
    if (!text.empty()) out.append(indent).append(text).append("\n");
  };
  if (step.sort != Step::Sort::Root) {
    line(replace_all(words_for(step).heading, "{}", step.subject));
    indent += "  ";
  }
  if (!step.origin.empty()) line(fmt::format("{} \"{}\"", words_for(step).origin_heading, step.origin));
  for (const Step& inner : step.steps) write_step(out, inner, indent);
  line(describe_outcome(step, indent));
  if (step.location.known()) line("At " + file_and_line(step.location));
  for (const std::string& remark : step.remarks) line(remark);
}

std::string_view standing_of(const Candidate& candidate, const Verdict& verdict) {
  if (!candidate.used) return "hidden";
  return verdict.strategy == "first" ? "wins" : "merged";
}

void write_verdict(std::string& out, const Verdict& verdict) {
  if (verdict.candidates.empty()) {
    out += fmt::format("\nNo level has \"{}\".\n", verdict.key);
    return;
  }
  out += fmt::format("\nCandidates for \"{}\", highest priority first:\n", verdict.key);
  for (const Candidate& candidate : verdict.candidates) {
    out += fmt::format("  {:<6}  {} ({}, level \"{}\")\n", standing_of(candidate, verdict),
                       candidate.location.known() ? file_and_line(candidate.location) : "a function", candidate.layer,
                       candidate.level);
  }
  out += fmt::format("The strategy is \"{}\" ({}): {}.\n", verdict.strategy, verdict.chosen_by,
                     verdict.strategy == "first" ? "the highest candidate wins"
                                                 : "candidates are combined, and the higher one settles a conflict");
}

void set_location(Hash& data, Location location) {
  if (location.known()) data.set("file", Value::string(location.path()));
  if (location.line() > 0) data.set("line", Value::integer(location.line()));
}

Hash step_to_data(const Step& step) {
  check_stack();
  if (is_idle_merge(step)) return step_to_data(step.steps.front());
  const StepWords& words = words_for(step);
  Hash data{{"type", Value::string(words.type)}};
  if (!words.field.empty()) data.set(words.field, Value::string(step.subject));
  if (!step.origin.empty()) data.set(words.origin_field, Value::string(step.origin));
  if (!step.key.empty()) data.set("key", Value::string(step.key));
  if (step.outcome != Step::Outcome::None) {
    data.set("event", Value::string(kOutcomeNames[static_cast<size_t>(step.outcome)]));
  }
  if (step.outcome == Step::Outcome::Found || step.outcome == Step::Outcome::Merged) data.set("value", step.value);
  set_location(data, step.location);
  if (!step.remarks.empty()) data.set("texts", Value::strings(step.remarks));
  Array branches;
  for (const Step& inner : step.steps) branches.push_back(Value::hash(step_to_data(inner)));
  if (!branches.empty()) data.set("branches", Value::array(std::move(branches)));
  return data;
}

Value candidate_to_data(const Candidate& candidate, const Verdict& verdict) {
  Hash data{{"key", Value::string(verdict.key)},
            {"layer", Value::string(candidate.layer)},
            {"level", Value::string(candidate.level)},
            {"standing", Value::string(standing_of(candidate, verdict))}};
  set_location(data, candidate.location);
  return Value::hash(std::move(data));
}

void redact_step(Step& step) {
  check_stack();
  step.value = Value::make<Sensitive>(Value());
  if (step.sort == Step::Sort::Interpolation) step.subject = step.value.as_rich().to_string();
  for (Step& inner : step.steps) redact_step(inner);
}

}  // namespace

Step& Explanation::open(Step::Sort sort, std::string_view subject, std::string_view origin) {
  Step& step = current().steps.emplace_back();
  step.sort = sort;
  step.subject = subject;
  step.origin = origin;
  if (open_.empty() && subject != "lookup_options") verdicts_.push_back({.key = step.subject});
  open_.push_back(&step);
  return step;
}

Verdict* Explanation::verdict() {
  const auto is_search = [](const Step* step) { return step->sort == Step::Sort::Search; };
  if (verdicts_.empty() || std::count_if(open_.begin(), open_.end(), is_search) != 1) return nullptr;
  return open_.front()->subject == verdicts_.back().key ? &verdicts_.back() : nullptr;
}

void Explanation::redact() { redact_step(current()); }

std::string Explanation::to_text() const {
  std::string out;
  write_step(out, root_, "");
  for (const Verdict& verdict : verdicts_) write_verdict(out, verdict);
  return out;
}

Value Explanation::to_data() const {
  Hash data = step_to_data(root_.steps.size() == 1 && root_.remarks.empty() ? root_.steps.front() : root_);
  Array candidates;
  for (const Verdict& verdict : verdicts_) {
    for (const Candidate& candidate : verdict.candidates) candidates.push_back(candidate_to_data(candidate, verdict));
  }
  return Value::hash(data.set("candidates", Value::array(std::move(candidates))));
}

void Trace::outcome(std::string_view key, const std::optional<Value>& value, Location location) const {
  if (step_ == nullptr) return;
  record(value ? Step::Outcome::Found : Step::Outcome::NotFound, value.value_or(Value()));
  step_->key = key;
  step_->location = location;
}

}  // namespace bunraku::hiera
