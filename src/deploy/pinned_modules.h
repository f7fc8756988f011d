#pragma once

#include <string>
#include <vector>

#include "support/error.h"

namespace bunraku {

class PathMap;
class Settings;

/// Puts the modules that the Puppetfile and lock in `checkout` pin under `destination`, laid out as a deploy would lay
/// them out in `checkout` (DESTINATION/modules/stdlib). Returns the directories that hold them, such as
/// DESTINATION/modules, in the Puppetfile's order; none if there is no Puppetfile.
///
/// `destination` is scratch space of the caller's. It may be `checkout` itself, if that is an export; otherwise nothing
/// in `checkout` is written. A module whose directory exists there is left alone, as are local ones. A lock in
/// `destination` is made to agree with what was put there. As in a deploy, the network is asked only about
/// what can move. `control_branch` is what `:control_branch` stands for, and may be empty. Fetches run in child
/// processes. `paths` applies to the paths that the Puppetfile names. Throws Error.
std::vector<std::string> install_pinned_modules(const Settings& settings, const std::string& checkout,
                                                const std::string& destination, const std::string& control_branch = "",
                                                const PathMap* paths = nullptr);

/// What is wrong with a Puppetfile, each with its file and line; none if it is sound. Nothing is fetched or written,
/// but a Puppetfile that is more than plain declarations is run, in a Ruby process of its own.
std::vector<Error> check_puppetfile(const std::string& path, const PathMap* paths = nullptr);

}  // namespace bunraku
