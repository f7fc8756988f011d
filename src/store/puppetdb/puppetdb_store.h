#pragma once

#include <memory>

#include "store/store.h"

namespace bunraku {

/// `$confdir/puppetdb.conf`.
std::string puppetdb_config_path(const Settings& settings);
/// Whether that file exists.
bool has_puppetdb(const Settings& settings);

/// The site's own PuppetDB if it has one, and otherwise `own`.
///
/// PuppetDB then has the facts, catalogs and reports, and does its own expiry. A write is in its queue when the call
/// returns, and reads show it a moment later. `own` keeps what PuppetDB has no place for: classifications and shared
/// values. `settings` must outlive the result.
std::unique_ptr<Store> prefer_puppetdb(const Settings& settings, std::unique_ptr<Store> own);

}  // namespace bunraku
