#include "support/secret_command.h"

#include <algorithm>

#include "support/files.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Uses only built-ins, since the command's PATH may lack `cat`, and /dev/fd needs /proc.
constexpr const char* kScriptReader =
    R"(bunraku_command=; while IFS= read -r bunraku_line; do bunraku_command="$bunraku_command$bunraku_line)"
    "\n"
    R"("; done <&3; exec 3<&-; eval "unset bunraku_command bunraku_line; $bunraku_command$bunraku_line")";

}  // namespace

bool is_shell_command(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3 || arguments[1] != "-c") return false;
  // The shell would take the first for another option. The second is an error that `read` would pass over.
  const auto holds_nul = [](const std::string& word) { return word.find('\0') != std::string::npos; };
  if (arguments[2].starts_with('-') || std::ranges::any_of(arguments, holds_nul)) return false;
  const std::string_view shell = base_name(arguments[0]);
  return shell == "sh" || shell == "dash" || shell == "bash";
}

HiddenCommand hide_shell_command(const std::vector<std::string>& arguments) {
  HiddenCommand hidden{.arguments = {arguments[0], "-c", kScriptReader}};
  if (arguments.size() > 3) hidden.arguments.push_back(arguments[3]);
  if (arguments.size() > 4) {
    hidden.script = "set --";
    for (size_t i = 4; i < arguments.size(); ++i)
      hidden.script += " '" + replace_all(arguments[i], "'", R"('\'')") + "'";
    hidden.script += "; ";
  }
  hidden.script += arguments[2];
  return hidden;
}

}  // namespace bunraku
