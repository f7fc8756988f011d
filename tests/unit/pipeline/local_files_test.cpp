#include "pipeline/local_files.h"

#include "environment/settings.h"
#include "scratch_directory.h"

namespace bunraku {

TEST_CASE("a mount's path takes only the parts of a name that keep it the node's own") {
  const ScratchDirectory scratch;
  Settings settings;
  settings.set("fileserverconfig", scratch.put("fileserver.conf", "[m]\npath /srv/%d/%h/%H/100%%/%x\n"));
  CHECK(read_mounts(settings, "web.example.com").at("m") == "/srv/example.com/web/web.example.com/100%/%x");
  CHECK(read_mounts(settings, "%d.b").at("m") == "/srv/b/%d/%d.b/100%/%x");
  CHECK(read_mounts(settings, "web").at("m") == "/srv/web/web/web/100%/%x");
  for (const char* node : {"", ".example.com", "web.", "web...", "a/b.example.com"}) {
    CHECK(read_mounts(settings, node).empty());
  }
}

}  // namespace bunraku
