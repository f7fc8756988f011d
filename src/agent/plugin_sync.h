#pragma once

#include "engine/file_server.h"

namespace bunraku {
class Settings;
}

namespace bunraku::remote {

/// Makes `pluginfactdest` and `plugindest` the same as the server's mounts, removing what the server lacks. Neither
/// changes until every new file has arrived and has its checksum, so a failure leaves the plugins that go with the
/// cached catalog. False, with nothing changed, if the server does not know the environment.
bool sync_plugins(const Settings& settings, engine::FileServer& server);

}  // namespace bunraku::remote
