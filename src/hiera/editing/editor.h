#pragma once

#include <string>

#include "support/child.h"

namespace bunraku::eyaml {

/// Runs the user's editor on a file, on our terminal, and waits for it. Editors that we know are told to keep no copy
/// outside the file's directory. Throws Error if there is no editor.
ExitStatus run_editor(const std::string& path);

}  // namespace bunraku::eyaml
