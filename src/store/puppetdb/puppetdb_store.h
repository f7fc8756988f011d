#pragma once

#include <memory>

#include "store/store.h"

namespace bunraku {

/// `$confdir/puppetdb.conf`.
std::string puppetdb_config_path(const Settings& settings);
/// Whether that file exists.
bool has_puppetdb(const Settings& settings);

/// A store for which the site's own PuppetDB has the facts, catalogs and reports, and does its own expiry. A write is
/// in its queue when the call returns, and reads show it a moment later. Our tables keep what PuppetDB cannot
/// hold: classifications, jobs and shared values. `settings` must outlive the result.
std::unique_ptr<Store> open_puppetdb_store(const Settings& settings, StoreAccess access);

}  // namespace bunraku
