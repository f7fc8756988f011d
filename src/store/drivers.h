#pragma once

#include "store/database.h"

// The two halves of `open_database`.
namespace bunraku {

std::unique_ptr<Database> open_sqlite(const std::string& path, StoreAccess access);
std::unique_ptr<Database> open_postgresql(const std::string& url, StoreAccess access);

}  // namespace bunraku
