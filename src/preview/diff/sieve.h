#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "preview/catalog_diff/ignore_rules.h"
#include "preview/diff/fleet_difference.h"
#include "preview/diff/side.h"
#include "preview/reach/reach.h"

namespace bunraku::preview {

/// Finds the nodes of a diff that the change cannot reach: those with a compile whose every input is the same on both
/// sides.
class Sieve {
 public:
  /// What is known of a node so far, for each side.
  struct Evidence {
    std::optional<Fingerprint> identity[2];
    std::optional<Reach::Draft> draft[2];
  };

  enum class Verdict : uint8_t { Unreached, CompileBoth, NothingKnown };

  /// All must outlive it. It has the new side record its inputs.
  Sieve(Side& after, Fleet& fleet, const IgnoreRules& rules, const Options& options);

  /// Does a part of what can be done for `nodes` before there is an old side, and nothing once that is all done.
  void look_ahead(const std::vector<std::string>& nodes);
  void add_old_side(Side& before);

  bool has_records(std::string_view node) { return reach_.has_records(node); }
  /// Call it for each report of a side's workers. The first of a node's goes into `evidence`.
  void add_report(Evidence& evidence, size_t side, std::string_view inputs, const SideResult& result);

  /// By the records of earlier runs. If the node is unreached, `difference` is set.
  Verdict judge_by_records(std::string_view node, const Evidence& evidence, NodeDifference& difference);
  /// The same by its compile on one side.
  Verdict judge_by_compile(std::string_view node, Evidence& evidence, size_t side, NodeDifference& difference);
  /// For a node that was compiled on both sides. `rounds` is how often.
  void learn(std::string_view node, Evidence& evidence, const NodeDifference& difference, int rounds);
  void save() { reach_.save(); }

 private:
  bool holds_across(std::string_view node, const Record& record, size_t side, Fingerprint identity);
  Steadiness steadiness_of(const Evidence& evidence, const NodeDifference& difference, int rounds);
  bool is_believed_steady(const Record& record) const;
  NodeDifference difference_of(const Record& record) const;

  Reach reach_;
  size_t looked_ahead_ = 0;
  /// For each place that takes a chance, on how many nodes that has had no effect.
  std::unordered_map<uint32_t, int> times_steady_;
};

}  // namespace bunraku::preview
