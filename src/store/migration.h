#pragma once

#include <string>

#include "store/database.h"

// Our own tables as a whole, even where a site's PuppetDB has the nodes. A location is as for `open_database`.
namespace bunraku {

/// The store's name, its version and the rows in its main tables. Throws Error "store-missing".
Hash describe_store(const std::string& location);

/// Copies every row, as of one moment and in one transaction, and gives both stores' names and the rows in the main
/// tables. Throws Error if `to` holds anything already. `progress` is told each table's name and its rows so far.
Hash migrate_store(const std::string& from, const std::string& to,
                   FunctionRef<void(std::string_view, int64_t)> progress);

}  // namespace bunraku
