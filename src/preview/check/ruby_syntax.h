#pragma once

#include <string>

namespace bunraku::preview {

/// Throws Error at the first fault in an ERB template or a Ruby file. It starts Ruby, but runs nothing of the file.
void check_ruby_syntax(const std::string& path);

}  // namespace bunraku::preview
