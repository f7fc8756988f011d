#pragma once

#include <string>

#include "catalog/catalog.h"
#include "server/message.h"

namespace bunraku::server {

/// Gzips a body that is worth it, and says so in the headers. Files are sent as they are.
void compress_reply(Reply& reply);

/// The catalog as PSON, which is JSON whose strings may hold any bytes. Rich values become strings.
std::string catalog_to_pson(Catalog catalog);

}  // namespace bunraku::server
