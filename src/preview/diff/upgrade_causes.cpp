#include "preview/diff/upgrade_causes.h"

namespace bunraku::preview {

void find_upgrade_causes(FleetDifference& difference, const CodeTree&, Fleet&, const Options&) {
  difference.is_upgrade = true;
}

}  // namespace bunraku::preview
