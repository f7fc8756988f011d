#pragma once

// A Sensitive value that becomes part of a string turns into a placeholder. Written to a machine, the placeholder
// replaces a working password.

#include <optional>
#include <string_view>

#include "catalog/catalog.h"
#include "support/error.h"

namespace bunraku {

/// Whether `text` holds the placeholder: plain, folded into lines as YAML does, or escaped for a shell or a URL.
bool holds_placeholder(std::string_view text);

/// The error "sensitive-placeholder", if applying `resource` would write the placeholder. For the engine and `check`
/// alike; it is not meant for classes and defined resources, which write nothing themselves.
std::optional<Error> find_placeholder(const CatalogResource& resource);

}  // namespace bunraku
