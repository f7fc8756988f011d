#include "environment/puppetserver_files.h"

#include "environment/settings.h"
#include "support/files.h"
#include "support/text.h"
#include "value/hocon.h"

namespace bunraku {

std::string puppetserver_directory(const Settings& settings) {
  for (const std::string_view layout : {"puppetserver/conf.d", "../puppetserver/conf.d"}) {
    if (std::string path = absolute_path(layout, settings.string("confdir")); is_directory(path)) return path;
  }
  return "";
}

std::vector<std::string> puppetserver_files(const Settings& settings, std::string_view section) {
  std::vector<std::string> files;
  const std::string directory = puppetserver_directory(settings);
  if (directory.empty()) return files;
  for (const std::string& name : list_directory(directory)) {
    const std::string path = join_path(directory, name);
    // Others are not parsed, since they may use what our reader lacks. An auth.conf counts whatever it holds.
    const bool relevant = (name.ends_with(".conf") && contains(read_text_file(path), section) &&
                           read_hocon_file(path).as_hash().contains(section)) ||
                          (name == "auth.conf" && section == "authorization");
    if (relevant) files.push_back(path);
  }
  return files;
}

Value puppetserver_value(const Settings& settings, std::string_view section, std::string_view key) {
  for (const std::string& path : puppetserver_files(settings, section)) {
    if (Value value = read_hocon_file(path).get(section).get(key); !value.is_undef()) return value;
  }
  return {};
}

}  // namespace bunraku
