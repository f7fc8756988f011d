#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/log.h"
#include "value/value.h"

namespace bunraku::server {

/// The body of a request for `/puppet/v4/catalog`, by which a tool asks for any node's catalog.
struct CatalogOrder {
  /// Throws an `http_error` for anything that puppetserver's schema refuses: a misspelt key must not store a preview.
  static CatalogOrder parse(std::string_view body);

  std::string node;  ///< It can be a file's name, and a program's argument.
  std::string environment;
  bool stores_facts = false;
  bool stores_catalog = false;
  /// Each is a Hash, or undef if none is given.
  Value facts;
  Value trusted;
  std::string transaction_uuid;
  bool keeps_environment = false;
  bool captures_logs = false;
  std::optional<log::Level> log_level;
};

}  // namespace bunraku::server
