#pragma once

#include <string>

#include "engine/files/checksum.h"

namespace bunraku {
class Settings;
}

namespace bunraku::engine {

/// What the program in the settings `diff` and `diff_args` prints for two files; nothing if `diff` is empty.
std::string diff_files(const Settings& settings, const std::string& before, const std::string& after);

/// The same for a file and the contents that `produce` gives. The program sees only private copies.
std::string diff_with_contents(const Settings& settings, const PathHandle& file, FunctionRef<void(ByteSink)> produce);

}  // namespace bunraku::engine
