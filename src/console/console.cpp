#include "console/console.h"

#include <fmt/core.h>

#include "store/store.h"
#include "support/text.h"

namespace bunraku::console {

Reply answer(const Settings& /*settings*/, Store& store, const Request& request) {
  const std::string type = "text/html; charset=utf-8";
  if (!without_prefix(request.path, kRoot).starts_with("data/"))
    return {.content_type = type, .body = "<!DOCTYPE html><title>bunraku</title>\n"};
  if (!request.authorized) return {.status = 401, .content_type = type, .headers = {{"WWW-Authenticate", "Bearer"}}};
  return {.content_type = type, .body = fmt::format("<p>{}</p>\n", counted(store.node_names().size(), "node"))};
}

}  // namespace bunraku::console
