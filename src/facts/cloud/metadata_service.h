#pragma once

#include <string>
#include <string_view>

#include "environment/settings.h"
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

}  // namespace bunraku::facts
