#pragma once

#include <string>

#include "value/value.h"

namespace bunraku {
class Settings;
class Store;
}  // namespace bunraku

namespace bunraku::rollout {

/// `$trusted` for a masterless run. A node that is also an agent has the extensions of its certificate, by the CA if
/// that is on this machine and otherwise by the store, and the external data that its server stored.
Value masterless_trusted_data(const Settings& settings, Store& store, const std::string& node);

}  // namespace bunraku::rollout
