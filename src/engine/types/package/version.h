#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku::engine {

/// Each family of packages orders its versions in its own way.
enum class VersionScheme : uint8_t { Debian, Rpm, Gem, Pip };

/// Negative, zero or positive. For Rpm, no epoch is the epoch 0, and no release comes before every release.
int compare_package_versions(VersionScheme scheme, std::string_view a, std::string_view b);

/// What `ensure` asks for: "1.2", ">=1.2 <2", and for gems also "~> 1.2" or ">= 1.2, != 1.5".
/// An exact version of an RPM matches any epoch or release that it leaves out, which the bound of a range does not.
class VersionRequirement {
 public:
  VersionRequirement(VersionScheme scheme, std::string_view text);

  /// Whether it is one version, with no operator.
  bool exact() const { return clauses_.size() == 1 && clauses_.front().relation.empty(); }
  bool allows(std::string_view version) const;
  /// The highest of `versions` that it allows.
  std::optional<std::string> best_of(const std::vector<std::string>& versions) const;
  /// The clauses between commas, as gem and pip take them.
  std::string with_commas() const;

 private:
  struct Clause {
    std::string relation;
    std::string version;
  };

  bool holds(const Clause& clause, std::string_view version) const;

  VersionScheme scheme_;
  std::vector<Clause> clauses_;
};

/// `name` without an architecture such as ".x86_64" at its end.
std::string_view without_rpm_architecture(std::string_view name);

}  // namespace bunraku::engine
