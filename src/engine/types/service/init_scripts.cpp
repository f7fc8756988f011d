// The providers that run System V init scripts: init, debian and redhat.

#include <unistd.h>

#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/service/service_provider.h"
#include "facts/facts.h"
#include "support/error.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr const char* kInvokeRc = "/usr/sbin/invoke-rc.d";
constexpr const char* kUpdateRc = "/usr/sbin/update-rc.d";
constexpr const char* kChkconfig = "/sbin/chkconfig";

std::string find_init_script(const ServiceSpec& service) {
  for (const char* extension : {"", ".sh"}) {
    for (const std::string& directory : service.paths) {
      if (std::string path = join_path(directory, service.name + extension); path_exists(path)) return path;
    }
  }
  throw Error("init-script-missing", "Could not find init script for '{}'", service.name);
}

bool script_can(ServiceAction action, const ServiceSpec& service) {
  return action == ServiceAction::Status ? service.has_status : action != ServiceAction::Restart || service.has_restart;
}

class InitScripts : public ServiceProvider {
 public:
  using ServiceProvider::ServiceProvider;

  std::vector<std::string> list() override {
    // Asking some of these for their status would halt the machine.
    const Regex& not_a_service =
        Regex::get(R"(\A(\..*|(functions|reboot|shutdown)(\.sh)?|halt|killall|single|boot|rcS?|linuxconf)\z)");
    std::vector<std::string> names = list_directory("/etc/init.d");
    std::erase_if(names, [&](const std::string& name) {
      const std::string path = "/etc/init.d/" + name;
      return not_a_service.matches(name) || !is_file(path) || access(path.c_str(), X_OK) != 0;
    });
    return names;
  }

 protected:
  std::vector<std::string> command_for(ServiceAction action, const ServiceSpec& service) override {
    if (!script_can(action, service)) return {};
    return {find_init_script(service), action_word(action)};
  }
};

class PlainInit final : public InitScripts {
 public:
  using InitScripts::InitScripts;

  /// Debian and Red Hat have providers of their own.
  bool suitable() override {
    const Value system = run_.facts().query("os.name");
    return system != "Debian" && system != "Ubuntu" && run_.facts().query("os.family") != "RedHat";
  }
};

class DebianInit final : public InitScripts {
 public:
  using InitScripts::InitScripts;

  bool suitable() override { return InitScripts::suitable() && !runs_under_systemd(); }
  Enablement enablement(const ServiceSpec& service) override {
    return {.enabled = is_enabled_in_run_levels(service.name)};
  }

  void set_enablement(const ServiceSpec& service, std::string_view wanted) override {
    if (wanted == "true") run_tool({kUpdateRc, "-f", service.name, "remove"});
    run_tool({kUpdateRc, service.name, wanted == "true" ? "defaults" : "disable"});
  }

 protected:
  std::vector<std::string> command_for(ServiceAction action, const ServiceSpec& service) override {
    if (action == ServiceAction::Status && service.has_status) return {"/usr/sbin/service", service.name, "status"};
    return InitScripts::command_for(action, service);
  }
};

class RedHatInit final : public InitScripts {
 public:
  using InitScripts::InitScripts;

  Enablement enablement(const ServiceSpec& service) override {
    // SUSE's chkconfig succeeds either way, and prints the answer.
    const ProcessResult result = run_process({kChkconfig, service.name}, tool_options());
    return {.enabled = result.succeeded() && !trim(result.output).ends_with(" off")};
  }

  void set_enablement(const ServiceSpec& service, std::string_view wanted) override {
    if (wanted != "true") {
      run_tool({kChkconfig, "--level", "0123456", service.name, "off"});
      return;
    }
    run_tool({kChkconfig, "--add", service.name});
    run_tool({kChkconfig, service.name, "on"});
  }

 protected:
  std::vector<std::string> command_for(ServiceAction action, const ServiceSpec& service) override {
    if (!script_can(action, service)) return {};
    return {"/sbin/service", service.name, action_word(action)};
  }
};

}  // namespace

bool is_enabled_in_run_levels(const std::string& name) {
  if (!path_exists(kInvokeRc)) return false;
  const int verdict = run_process({kInvokeRc, "--quiet", "--query", name, "start"}, tool_options()).status;
  if (verdict == 104 || verdict == 106) return true;  // Starting it is allowed.
  if (verdict != 101 && verdict != 105) return false;
  // Local policy forbids starting it now, or has no view, so the links for the four multi-user levels decide.
  int links = 0;
  for (const char level : std::string_view("0123456S")) {
    for (const std::string& link : list_directory(fmt::format("/etc/rc{}.d", level))) {
      if (link.starts_with('S') && link.size() == name.size() + 3 && link.ends_with(name)) ++links;
    }
  }
  return links >= 4;
}

constexpr ProviderFactory kDebianInitProvider = make_provider<DebianInit>;
constexpr ProviderFactory kRedHatInitProvider = make_provider<RedHatInit>;
constexpr ProviderFactory kPlainInitProvider = make_provider<PlainInit>;

}  // namespace bunraku::engine
