#include <unistd.h>

#include "client/certificate_refresh.h"
#include "pki/authority.h"
#include "server/confinement/protected_paths.h"
#include "server/work/worker.h"
#include "store/report_files.h"
#include "store/store.h"
#include "store/uptime.h"
#include "store/write_queue.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

using Issuers = std::vector<pki::Certificate>;

/// For each issuer, the later of its lists in `preferred` and `other`. A list that none of them signed is dropped, so
/// whoever can write to the store can neither forge a revocation nor take one back.
std::string latest_lists(const Issuers& issuers, const std::string& preferred, const std::string& other) {
  std::vector<pki::RevocationList> lists;
  for (const std::string* pem : {&preferred, &other}) {
    if (pem->empty()) continue;
    for (auto& list : pki::RevocationList::parse_all(*pem, "a shared revocation list"))
      lists.push_back(std::move(list));
  }
  std::string result;
  for (const pki::Certificate& issuer : issuers) {
    const pki::RevocationList* latest = nullptr;
    for (const pki::RevocationList& list : lists) {
      if (list.is_from(issuer) && (latest == nullptr || list.number() > latest->number())) latest = &list;
    }
    if (latest != nullptr) result += latest->pem();
  }
  return result;
}

/// Other workers reach such a store through their mounts. No second server could read revocations from it.
bool store_is_behind_closed_directory(const Configuration& configuration) {
  const std::string store = store_file(configuration);
  return !store.empty() && configuration.worker_account &&
         !configuration.worker_account->can_access(std::string(parent_path(store)), X_OK);
}

/// The CA's server puts its revocation lists in the store, and any other server takes them from there.
Reply share_revocations(Worker& worker, const Request& /*request*/) {
  const Configuration& configuration = worker.configuration();
  const std::string issuers_pem = read_file(configuration.authorities_file());
  const std::string own = read_file_if_present(configuration.revocations_file()).value_or("");
  const auto issuers = [&] { return pki::Certificate::parse_all(issuers_pem, configuration.authorities_file()); };
  constexpr std::string_view kSharedName = "revocations";
  if (configuration.holds_ca) {
    if (store_is_behind_closed_directory(configuration)) return {};
    // This worker may be root's, and the store belongs to the other workers' account.
    const ActingAs acting(configuration.worker_account);
    worker.store().update_shared(kSharedName, [&](const std::optional<std::string>& shared) {
      return latest_lists(issuers(), own, shared.value_or(""));
    });
    return {};
  }
  const std::string shared = [&] {
    const ActingAs acting(configuration.worker_account);
    return worker.store().find_shared(kSharedName).value_or(own);
  }();
  if (shared == own) return {};
  const std::string latest = latest_lists(issuers(), own, shared);
  if (latest == own || latest.empty()) return {};
  write_file_atomically(configuration.revocations_file(), latest);
  log::notice("Took a new list of revoked certificates from the store");
  return {};
}

/// Registers this server in the store, and adds to the store's uptime.
Reply announce_server(Worker& worker, const Request& /*request*/) {
  // When a worker is replaced, at most one period of uptime is lost.
  static Heartbeat heartbeat;
  heartbeat.beat(worker.store(), Retention::from(worker.settings()), epoch_millis(), monotonic_seconds());
  worker.store().note_server(worker.settings().string("certname"));
  return {};
}

Reply sweep_store(Worker& worker, const Request& /*request*/) {
  const Retention retention = Retention::from(worker.settings());
  // One of the servers sweeps the store, but each has report files of its own.
  const std::optional<SweepCounts> counts = sweep_if_due(worker.store(), retention);
  const int64_t files =
      sweep_report_files(worker.settings().string("reportdir"), retention, read_uptime(worker.store()));
  if (files > 0) log::info("Deleted " + counted(static_cast<size_t>(files), "report file"));
  if (!counts) return {};
  log::info(fmt::format("Swept the store: {} nodes expired and {} purged; {} reports and {} resources dropped",
                        counts->expired_nodes, counts->purged_nodes, counts->reports, counts->resources));
  return {};
}

Reply drain_write_queue(Worker& worker, const Request& /*request*/) {
  const size_t stored = WriteQueue(worker.settings()).drain(worker.store());
  if (stored > 0) log::notice("Stored " + counted(stored, "queued document"));
  return {};
}

Reply renew_own_certificate(Worker& worker, const Request& /*request*/) {
  if (worker.configuration().holds_ca) {
    worker.authority().ensure_host_certificate();
  } else {
    remote::keep_trust_current(worker.settings());
  }
  return {};
}

constexpr Route kMaintenanceRows[] = {
    {"share_revocations", "", "", Lane::Revocations, share_revocations},
    {"announce", "", "", Lane::Maintenance, announce_server},
    {"sweep", "", "", Lane::Maintenance, sweep_store},
    {"drain_write_queue", "", "", Lane::Maintenance, drain_write_queue},
    {"renew_own_certificate", "", "", Lane::Authority, renew_own_certificate},
};

}  // namespace

constexpr std::span<const Route> kMaintenanceRoutes = kMaintenanceRows;

}  // namespace bunraku::server
