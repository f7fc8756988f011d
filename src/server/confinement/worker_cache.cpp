#include "server/confinement/worker_cache.h"

#include <unistd.h>

#include <utility>

#include <string>

#include "environment/settings.h"
#include "support/disk_cache.h"
#include "support/text.h"

namespace bunraku::server {

Descriptor open_worker_cache(const Configuration& configuration, std::string_view environment) {
  const std::optional<Account>& account = configuration.worker_account;
  if (!account || geteuid() != 0 || environment.empty() || !consists_of(environment, is_word)) return Descriptor();
  const std::string path = configuration.settings.string("ruby_cache");
  if (path.empty()) return Descriptor();
  const Descriptor parent = DiskCache::open_directory(path);
  const bool is_first = !DiskCache::has_subdirectory(parent, environment);
  Descriptor directory = DiskCache::open_for_account(parent, environment, account->user, account->group);
  return is_first ? Descriptor() : std::move(directory);
}

}  // namespace bunraku::server
