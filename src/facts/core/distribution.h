#pragma once

#include <string>

#include "facts/machine.h"
#include "value/value.h"

namespace bunraku::facts {

/// What `lsb_release` says of a distribution, or what stands in for that.
struct DistributionLabels {
  std::string id;
  std::string description;
  std::string codename;
  std::string specification;
  /// `full`, `major` and perhaps `minor`; empty if unknown.
  Hash release;
};

/// Which Linux this is, in Facter's words.
struct Distribution {
  std::string name;
  std::string family;
  std::string architecture;
  Hash release;
  DistributionLabels labels;
  /// The release is the kernel's, and no legacy fact repeats it.
  bool rolling = false;
};

Distribution identify_distribution(const Machine& machine);

/// The labels behind the legacy `lsb` facts, most of which exist only where `lsb_release` is installed.
DistributionLabels lsb_labels(const Machine& machine);

}  // namespace bunraku::facts
