#include "server/node_cleaning.h"

#include "environment/settings.h"
#include "pki/authority.h"
#include "server/facts_files.h"
#include "store/report_files.h"
#include "store/store.h"
#include "store/write_queue.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

bool clean_certificate(const Settings& settings, const std::string& node, bool force) {
  if (pki::Authority::exists(settings)) {
    pki::Authority authority(settings);
    if (!force) authority.refuse_own_name(node);
    return authority.clean(node);
  }
  // A site without certificates needs no word about them.
  if (path_exists(settings.string("localcacert"))) {
    log::warning(fmt::format("This machine holds no CA: run 'ca clean {}' on the one that does", node));
  }
  return false;
}

bool forget_stored(const Settings& settings, std::string_view node) {
  return store_exists(settings) && open_store(settings, StoreAccess::Write)->forget(node);
}

}  // namespace

bool clean_node(const Settings& settings, std::string_view given_name, bool force) {
  const std::string node = ascii_lower(given_name);
  check_node_name(node);
  // A command or an archive can give the store a name that no certificate or file has: with a slash, or in upper case.
  if (contains(node, "/") || node == "." || node == "..") {
    if (forget_stored(settings, given_name)) return true;
    throw Error("node-name-invalid", "'{}' cannot be a node's name", node);
  }
  // The certificate goes first, or the node could report again in between.
  bool known = clean_certificate(settings, node, force);
  WriteQueue(settings).forget(node);
  if (forget_stored(settings, node)) known = true;
  if (given_name != node && forget_stored(settings, given_name)) known = true;
  if (FactsFiles::all(settings).remove(node)) known = true;
  if (remove_file(fmt::format("{}/node/{}.yaml", settings.string("yamldir"), node))) known = true;
  return remove_report_files(settings.string("reportdir"), node) || known;
}

}  // namespace bunraku::server
