#include "environment/file_options.h"

#include "support/error.h"
#include "support/text.h"

namespace bunraku {

void FileOptions::read(std::string_view text, Location location) {
  for (const std::string_view option : comma_list(text)) {
    const size_t equals = option.find('=');
    const std::string_view name = trim(option.substr(0, equals));
    const std::string value(equals == std::string_view::npos ? "" : trim(option.substr(equals + 1)));
    const bool is_octal = consists_of(value, [](char c) { return digit_value(c) < 8; });
    if (name == "mode" && is_octal && value.size() <= 5) {
      mode = std::stoul(value, nullptr, 8) & 07777U;
    } else if ((name == "owner" || name == "group") && (value == "root" || value == "service")) {
      (name == "owner" ? owner : group) = value;
    } else {
      throw Error("settings-file-option", "'{}' is not an option for a file", option)
          .at(location)
          .note("owner and group take root or service, and mode an octal number");
    }
  }
}

}  // namespace bunraku
