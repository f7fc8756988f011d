#include "server/front/chores.h"

#include <algorithm>

#include "support/clock.h"
#include "support/log.h"

namespace bunraku::server {

Chores::Chores(const Configuration& configuration, Dispatcher& dispatcher, Tls& tls)
    : configuration_(configuration), dispatcher_(dispatcher), tls_(tls) {
  constexpr double kHour = 3600;
  constexpr double kDay = 24 * kHour;
  const double now = monotonic_seconds();
  chores_ = {
      {"share_revocations", "share revocations through the store", configuration.holds_ca ? kHour : 0.4},
      {"announce", "register in the store", kDay},
      // The store lets one of its servers sweep each hour.
      {"sweep", "sweep the store", kHour / 4, now + 5},
      // A server that holds the CA has just seen to this.
      {"renew_own_certificate", "renew the server's certificate", kDay, configuration.holds_ca ? now + kDay : 0},
  };
}

void Chores::run_due() {
  if (configuration_.holds_ca && !chores_.front().running) {
    const uint64_t edition = tls_.edition();
    if (std::exchange(shared_edition_, edition) != edition) chores_.front().due = 0;
  }
  const double now = monotonic_seconds();
  for (Chore& chore : chores_) {
    if (!chore.running && chore.due <= now) start(chore);
  }
}

void Chores::start(Chore& chore) {
  chore.running = true;
  const auto finish = [&chore](Job& /*job*/, const Reply& reply) {
    const double pause_after_failure = chore.route == "sweep" || chore.route == "renew_own_certificate" ? 300 : 1;
    const std::string failure = reply.status == 200 ? "" : reply.body;
    if (!failure.empty() && failure != chore.failure) log::error(fmt::format("Cannot {}: {}", chore.purpose, failure));
    if (failure.empty() && !chore.failure.empty()) log::notice(fmt::format("Can {} again", chore.purpose));
    chore.failure = failure;
    chore.running = false;
    chore.tried = true;
    chore.due = monotonic_seconds() + (failure.empty() ? chore.period : std::min(chore.period, pause_after_failure));
  };
  dispatcher_.submit({.request = {.route = std::string(chore.route)}, .finish = finish});
}

}  // namespace bunraku::server
