// The part of Authority that mends what was signed while the clock was ahead.

#include <algorithm>

#include "pki/authority.h"
#include "pki/ca_directory.h"
#include "pki/signer.h"
#include "support/log.h"

namespace bunraku::pki {

// Each keeps its expiry, so nothing is lost if it is the clock of this moment that is wrong.
void Authority::reissue_postdated() {
  const time_t now = std::time(nullptr);
  if (now < signer().certificate().not_before()) return;
  const std::vector<RevocationList> all = lists();
  if (std::any_of(all.begin(), all.end(),
                  [&](const auto& list) { return list.start() > now && list.is_from(signer().certificate()); })) {
    log::notice("Signing the revocation list again, since it is dated in the future");
    replace_own_list({});
  }
  for (const std::string& name : directory_->names_valid_only_after(now)) {
    const std::optional<Certificate> held = certificate_of(name);
    if (!held || held->not_before() <= now || is_revoked(*held)) continue;
    log::notice(fmt::format("Signing the certificate of {} again, since it is dated in the future", name));
    record(signer().issue(*held, directory_->take_serial(), held->not_after() - now));
  }
}

}  // namespace bunraku::pki
