#pragma once

#include "store/database.h"

// The two halves of `open_database`.
namespace bunraku {

/// How long a writer waits for others before it gives up with "store-busy".
constexpr int kStoreWaitSeconds = 60;

std::unique_ptr<Database> open_sqlite(const std::string& path, StoreAccess access);
std::unique_ptr<Database> open_postgresql(const std::string& url, StoreAccess access);

}  // namespace bunraku
