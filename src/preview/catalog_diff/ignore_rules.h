#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku::preview {

/// The differences that are not to be shown. A rule is `TYPE[TITLE].ATTRIBUTE`, where each part is a glob and the
/// last two may be left out.
class IgnoreRules {
 public:
  /// The attribute that stands for a resource's position in the order.
  static constexpr std::string_view kOrdering = "ordering";

  /// Throws Error, without a location, for a malformed rule.
  void add(std::string_view text);
  /// A rule on each line, but for blank ones and those that start with `#`.
  void add_file(const std::string& path);

  /// Without an `attribute`: whether all of the resource is ignored.
  bool ignores(std::string_view reference, std::string_view attribute = "") const;

  /// Empty if there are no rules.
  std::string to_bytes() const;

 private:
  struct Rule {
    std::string type;
    std::string title;
    std::string attribute;
  };

  std::vector<Rule> rules_;
};

}  // namespace bunraku::preview
