#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/non_copyable.h"
#include "support/source.h"
#include "value/value.h"

namespace bunraku::hiera {

/// One step of a lookup, with the steps that it took.
struct Step {
  enum class Sort : uint8_t { Root, Search, Layer, Level, Path, Uri, Function, Merge, Interpolation, Variable, SubKey };
  enum class Outcome : uint8_t { None, Found, NotFound, Absent, Merged };

  Sort sort = Sort::Root;
  std::string subject;
  std::string origin;  ///< A layer's configuration file, or a path before interpolation.
  Outcome outcome = Outcome::None;
  std::string key;
  Value value;
  Location location;
  std::vector<std::string> remarks;
  std::vector<Step> steps;
};

/// A source that holds the key that was asked for.
struct Candidate {
  std::string layer;
  std::string level;
  std::string source;  ///< The path or URI as the level has it; empty if it has none.
  Location location;   ///< Unknown for a function that has read no file. The line is 0 if only the file is known.
  bool used = false;   ///< False if it was never read, because another came first.
  /// As the file has it, before any interpolation or decryption; or else as the backend gave it. It may be a secret.
  std::optional<Value> value;
};

/// How one key got its answer.
struct Verdict {
  std::string key;
  std::string strategy;
  std::string chosen_by;  ///< Where the strategy came from.
  std::vector<Candidate> candidates;
};

/// The record of a lookup, for whoever asks why. A lookup that is given none keeps no record.
class Explanation : NonCopyable {
 public:
  /// What to record: the search for the key, that for `lookup_options`, or both.
  enum class Subject : uint8_t { Data, Options, Both };

  explicit Explanation(Subject subject = Subject::Data) : subject_(subject) {}

  Subject subject() const { return subject_; }
  /// Has the site's own backends asked about the key at the levels that the lookup does not need, too.
  void ask_hidden_backends() { asks_hidden_backends_ = true; }
  bool asks_hidden_backends() const { return asks_hidden_backends_; }
  /// One for each key that was asked for; keys that those lead to have none.
  const std::vector<Verdict>& verdicts() const { return verdicts_; }
  std::string to_text() const;
  Value to_data() const;

  // For the lookup.
  Step& open(Step::Sort sort, std::string_view subject, std::string_view origin);
  void close() { open_.pop_back(); }
  Step& current() { return open_.empty() ? root_ : *open_.back(); }
  void remark(std::string text) { current().remarks.push_back(std::move(text)); }
  /// The verdict on the key now sought, or null while some other key is sought on its behalf.
  Verdict* verdict();
  /// Hides every value in the current step and below it.
  void redact();

 private:
  Subject subject_;
  bool asks_hidden_backends_ = false;
  Step root_;
  std::vector<Step*> open_;
  std::vector<Verdict> verdicts_;
};

/// `Explanation::verdict`, and null without an explanation.
inline Verdict* verdict_of(Explanation* explanation) {
  return explanation != nullptr ? explanation->verdict() : nullptr;
}

/// Keeps a step open for as long as it lives. Without an explanation it does nothing.
class Trace : NonCopyable {
 public:
  Trace(Explanation* explanation, Step::Sort sort, std::string_view subject, std::string_view origin = {})
      : explanation_(explanation),
        step_(explanation != nullptr ? &explanation->open(sort, subject, origin) : nullptr) {}
  ~Trace() {
    if (explanation_ != nullptr) explanation_->close();
  }

  void record(Step::Outcome outcome, const Value& value = {}) const {
    if (step_ == nullptr) return;
    step_->outcome = outcome;
    step_->value = value;
  }
  void outcome(std::string_view key, const std::optional<Value>& value, Location location = {}) const;

 private:
  Explanation* explanation_;
  Step* step_;
};

}  // namespace bunraku::hiera
