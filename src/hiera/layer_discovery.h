#pragma once

#include <memory>
#include <string_view>

#include "hiera/layer.h"

namespace bunraku::hiera {

// Each gives null if the layer has no data, and throws Error if its configuration is invalid.

std::unique_ptr<Layer> open_global_layer(Session& session);
std::unique_ptr<Layer> open_environment_layer(Session& session);
std::unique_ptr<Layer> open_module_layer(Session& session, std::string_view name);

}  // namespace bunraku::hiera
