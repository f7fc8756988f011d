#pragma once

#include "catalog/catalog.h"

namespace bunraku {

class Compiler;
class Declaration;
class ResourceTable;

/// The end of a compile, when all code has run: applies arrows and waiting overrides, hands tags and metaparameters
/// down, checks every resource, and gives the catalog of those that are not virtual.
Catalog finish_catalog(Compiler& compiler);

/// Only resources and edges: those of the declarations that are `wanted`, in order and as they stand now.
Catalog catalog_of(const ResourceTable& table, bool (*wanted)(const Declaration&));

}  // namespace bunraku
