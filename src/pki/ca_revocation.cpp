#include <algorithm>

#include "pki/authority.h"
#include "pki/pki_files.h"
#include "pki/signer.h"
#include "support/error.h"
#include "support/ranges.h"

namespace bunraku::pki {
namespace {

size_t index_of_list(const std::vector<RevocationList>& lists, const Certificate& issuer) {
  const auto found = std::ranges::find_if(lists, [&](const auto& list) { return list.is_from(issuer); });
  if (found == lists.end()) throw Error("ca-incomplete", "the CA has no revocation list from '{}'", issuer.subject());
  return found - lists.begin();
}

}  // namespace

std::string Authority::crl_pem() const { return read_file(directory_.crl_path()); }

const std::vector<RevocationList>& Authority::lists() const {
  // The stamp is taken first: if the file changes in between, it is only read once more.
  if (const auto stamp = FileStamp::of(directory_.crl_path()); !stamp || stamp != lists_stamp_) {
    lists_ = RevocationList::parse_all(crl_pem(), directory_.crl_path());
    lists_stamp_ = stamp;
  }
  return lists_;
}

bool Authority::is_revoked(const Certificate& certificate) const {
  const std::vector<RevocationList>& all = lists();
  return std::ranges::any_of(all, [&](const RevocationList& list) { return list.revokes(certificate); });
}

bool Authority::revoke(std::string_view name) {
  const Descriptor lock = directory_.lock();
  if (const std::optional<Certificate> certificate = certificate_of(name)) return revoke_locked(*certificate, name);
  if (request_pem(name))
    throw Error(errors::kCaRefused, "{} has only a request, which cannot be revoked: clean it", name);
  throw Error(errors::kCaNotFound, "Could not find certificate for {}", name);
}

bool Authority::revoke_locked(const Certificate& certificate, std::string_view name) {
  std::vector<std::string> serials = directory_.live_serials(name);
  serials.push_back(certificate.serial());
  sort_unique(serials);
  const std::vector<RevocationList>& all = lists();
  const RevocationList own = all[index_of_list(all, signer().certificate())];
  std::erase_if(serials, [&](const std::string& serial) { return lists_serial(own, serial); });
  if (!serials.empty()) replace_own_list(serials);
  return !serials.empty();
}

void Authority::replace_own_list(const std::vector<std::string>& serials) {
  std::vector<RevocationList> all = lists();
  RevocationList& own = all[index_of_list(all, signer().certificate())];
  own = signer().extend(own, serials);
  write_public_file(settings_, directory_.crl_path(), pem_of(all));
}

void Authority::update_crls(std::string_view pem) {
  std::vector<RevocationList> offered;
  try {
    offered = RevocationList::parse_all(pem, "the submission");
  } catch (const Error& error) {
    throw Error(errors::kCaRequestInvalid, "{}", error.message());
  }
  const Descriptor lock = directory_.lock();
  std::vector<RevocationList> all = lists();
  for (const Certificate& issuer : chain_) {
    if (issuer.has_key_of(signer().certificate())) continue;
    for (const RevocationList& list : offered) {
      if (!list.is_from(issuer)) continue;
      RevocationList& kept = all[index_of_list(all, issuer)];
      if (list.number() > kept.number()) kept = list;
    }
  }
  if (pem_of(all) != pem_of(lists())) write_public_file(settings_, directory_.crl_path(), pem_of(all));
}

}  // namespace bunraku::pki
