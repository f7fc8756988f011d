#pragma once

#include <string>

#include "catalog/catalog.h"

namespace bunraku {

/// The same for two catalogs only if the store would keep the same of both, their times and ids aside. It is far
/// cheaper than making the rows, and nothing of a Sensitive value goes into it.
std::string catalog_digest(const Catalog& catalog);

}  // namespace bunraku
