#pragma once

#include "store/import.h"
#include "store/store.h"

namespace bunraku {

class TarReader;

/// Stores the members of an archive that `puppet db export` wrote, a few MiB at a time. `store` keeps nodes in our own
/// tables. An invalid member is logged and counted, and does not stop the others.
///
/// Throws Error if the archive is damaged or the store fails. Earlier members may have been stored, and can be stored
/// again.
ImportCounts import_archive(Store& store, const Retention& retention, TarReader& archive,
                            FunctionRef<void(int members)> progress);

}  // namespace bunraku
