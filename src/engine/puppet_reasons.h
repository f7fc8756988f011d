#pragma once

#include <string_view>

#include "catalog/attribute.h"
#include "catalog/catalog.h"
#include "support/puppet_exception.h"

namespace bunraku::engine {

/// Puppet's exception for a value that a core type rejects. `row` may be null. Where Puppet's reason is not known, the
/// message has ours.
PuppetException rejected_in_puppet(const CatalogResource& resource, std::string_view attribute, const Attribute* row,
                                   std::string_view our_reason);

}  // namespace bunraku::engine
