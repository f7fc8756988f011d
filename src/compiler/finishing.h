#pragma once

#include "catalog/catalog.h"

namespace bunraku {

class Compiler;

/// The end of a compile, when all code has run: applies arrows and waiting overrides, hands tags and metaparameters
/// down, checks every resource, and gives the catalog of those that are not virtual.
Catalog finish_catalog(Compiler& compiler);

}  // namespace bunraku
