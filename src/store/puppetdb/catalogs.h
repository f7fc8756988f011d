#pragma once

#include <string_view>

#include "store/store.h"

namespace bunraku {

/// Version 9 of PuppetDB's "replace catalog", but for its producer and time. `catalog` comes from `catalog_for_store`.
Hash puppetdb_catalog(const Catalog& catalog, std::string_view transaction_uuid, const CatalogDetails& details);

/// The catalog in a row of PuppetDB's entity `catalogs`. Its resources are in PuppetDB's order.
Catalog catalog_from_puppetdb(const Hash& row);

/// The items of a field that PuppetDB gives as a list, or as `{"data": LIST, "href": PATH}`. None for null.
Array expanded_list(const Value& field);

}  // namespace bunraku
