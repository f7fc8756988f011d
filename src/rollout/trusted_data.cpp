#include "rollout/trusted_data.h"

#include <unistd.h>

#include "environment/settings.h"
#include "facts/facts.h"
#include "pki/authority.h"
#include "pki/oids.h"
#include "store/store.h"

namespace bunraku::rollout {
namespace {

/// Undef if the CA is elsewhere, is closed to this user, or has no certificate of the node.
Value certified_extensions(const Settings& settings, const std::string& node) {
  if (access(settings.string("cacert").c_str(), R_OK) != 0) return {};
  const std::optional<pki::CertificateStatus> status = pki::Authority(settings).status(node);
  if (!status || !status->certificate) return {};

  return pki::OidNames(settings).trusted_data(*status->certificate).as_hash().get("extensions");
}

}  // namespace

Value masterless_trusted_data(const Settings& settings, Store& store, const std::string& node) {
  Hash trusted = local_trusted_data(node).as_hash();
  if (const Value stored = store.find_trusted(node); stored.is_hash()) {
    for (const std::string_view part : {"extensions", "external"}) {
      if (const Value known = stored.as_hash().get(part); known.is_hash()) trusted.set(part, known);
    }
  }
  if (const Value extensions = certified_extensions(settings, node); extensions.is_hash()) {
    trusted.set("extensions", extensions);
  }
  return Value::hash(std::move(trusted));
}

}  // namespace bunraku::rollout
