#pragma once

#include <string>
#include <string_view>

#include "environment/settings.h"
#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku::facts {

// Each reads the service at `cloud_metadata_url`, through no proxy and within bounds of time and size, and gives it in
// Facter's form. Credentials are left out, and so is user data unless `cloud_user_data` is true. Each throws Error,
// which quotes no reply, unless the answer is whole.

Value read_ec2_metadata(const Settings& settings);
/// Undef if the instance has none. Data that is not text is an error.
Value read_ec2_user_data(const Settings& settings);
Value read_gce_metadata(const Settings& settings);
Value read_azure_metadata(const Settings& settings);

// The same from what a service has answered. These make no request.

/// Gives the body for a path, which is empty if there is none.
using MetadataGetter = FunctionRef<std::string(const std::string&)>;
Value ec2_metadata_from(MetadataGetter get);
struct GceForm {
  bool user_data = false;
  bool splits_keys = false;  ///< Whether SSH keys are a list.
};
Value gce_metadata_from(const Value& document, GceForm form);
Value azure_metadata_from(const Value& document, bool user_data);

}  // namespace bunraku::facts
