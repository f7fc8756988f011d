#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "preview/code_tree.h"
#include "support/input_log.h"

namespace bunraku::preview {

/// What a program that a compile in `tree` runs from `site` may depend on. A NUL is between its words. They may hold
/// secrets, so no input has more of them than the path of a file or the name of a variable.
std::vector<std::pair<Input, std::string>> inputs_of_program(const CodeTree& tree, std::string_view site,
                                                             std::string_view command);

}  // namespace bunraku::preview
