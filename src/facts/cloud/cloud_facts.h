#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "facts/machine.h"
#include "value/value.h"

namespace bunraku::facts {

/// A metadata service, and the facts that come from it.
struct Cloud {
  std::string_view provider;  ///< As in `cloud.provider`.
  std::string_view fact;
  std::string_view group;  ///< What facter.conf's blocklist calls its facts.
  /// The values of the fact `virtual` on which Facter asks this service, between spaces.
  std::string_view platforms;
  Value (*read)(const Settings& settings);
};

std::span<const std::string_view> cloud_fact_names();
/// The cloud that the firmware names, if Facter would ask its service here; otherwise null. It asks no service.
const Cloud* cloud_in_firmware(const Machine& machine);

/// The facts that come from a cloud's metadata service. No request is made unless `cloud_facts` is true.
class CloudFacts {
 public:
  /// Both must outlive it. Without settings there are no such facts.
  CloudFacts(const Machine& machine, const Settings* settings) : machine_(machine), settings_(settings) {}

  /// This machine's cloud, as far as the settings make it matter; otherwise null.
  const Cloud* cloud();
  /// Undef if there is no such fact, and nothing if it is unresolved (unresolved.h).
  std::optional<Value> find(std::string_view name);

 private:
  std::optional<Value> ask(Value (*read)(const Settings&));
  std::optional<Value> user_data();
  const std::optional<Value>& metadata();

  const Machine& machine_;
  const Settings* settings_;
  std::optional<const Cloud*> cloud_;
  bool asked_ = false;
  std::optional<Value> metadata_;
};

}  // namespace bunraku::facts
