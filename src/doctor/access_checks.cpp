// puppetserver runs module code with the keys in reach, and our workers do not.

#include <unistd.h>

#include <cerrno>

#include "doctor/checks.h"
#include "environment/environment.h"
#include "preview/check/site.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/text.h"
#include "value/nested.h"
#include "value/yaml.h"

namespace bunraku::doctor {

bool check_access(const std::string& path, const preview::FileLine& user, Findings& findings) {
  if (!path.starts_with('/') || access(path.c_str(), R_OK) == 0 || errno != EACCES) return true;
  findings.add({Effect::Fails, "access", fmt::format("the server's workers cannot read {}", path), user,
                contains(path, "/private_keys/") || path.ends_with("/ca_key.pem")
                    ? "give them a key from bunraku ca generate, kept outside ssldir, or set hide_keys = false"
                    : "let their account read it"});
  return false;
}

void check_key_readers(const Environment& environment, Findings& findings) {
  const auto check_key = [&](std::string_view setting, const preview::FileLine& reader) {
    check_access(environment.settings().string(setting), reader, findings);
  };
  for (const std::string& library : environment.library_directories()) {
    for (const char* directory : {"/puppet/functions", "/puppet/parser/functions", "/puppet_x"}) {
      for (const std::string& path : preview::files_ending(library + directory, {".rb"}))
        each_match_in_file(path, R"(^[^#\n]*\[[:'"](hostprivkey|cakey)\b)", check_key);
    }
  }
}

void check_server_programs(const Settings& settings, Findings& findings) {
  for (const std::string_view name : {"external_nodes", "trusted_external_command"}) {
    const std::string command = settings.string(name);
    check_access(command.substr(0, command.find(' ')), location_of_setting(settings, name), findings);
  }
  const std::string foreman = join_path(settings.string("confdir"), "foreman.yaml");
  if (!is_visible(foreman)) return;
  findings.attempt("access", foreman, "let the workers' account read it", [&] {
    each_leaf(read_yaml_file(foreman), [&](const Value& leaf) { check_access(leaf.string_or(), {foreman}, findings); });
  });
}

}  // namespace bunraku::doctor
