#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/types/native_types.h"

namespace bunraku::engine {

enum class ServiceAction : uint8_t { Start, Stop, Restart, Status };

/// What a resource says about how to handle its service.
struct ServiceSpec {
  std::string name;
  /// The manifest's own command for each action, which wins over the provider's.
  std::map<ServiceAction, std::string> commands;
  std::optional<std::string> binary;
  std::string pattern;             ///< Finds it in the process table.
  std::vector<std::string> paths;  ///< Directories of init scripts.
  bool has_status = true;
  bool has_restart = false;
  bool wants_mask = false;
  bool wants_stop = false;
};

/// Whether a service starts at boot.
struct Enablement {
  bool enabled = false;
  bool masked = false;
  bool fixed = false;  ///< It counts as in sync, because it cannot be made what the resource asks for.
};

/// A native provider of services. By itself it is `base`, which knows only a resource's own commands and the process
/// table. Failures throw Error.
class ServiceProvider : public NativeProvider {
 public:
  using NativeProvider::NativeProvider;

  virtual bool is_running(const ServiceSpec& service);
  /// `action` is not Status.
  virtual void perform(ServiceAction action, const ServiceSpec& service);
  /// The names of all services.
  virtual std::vector<std::string> list() { return {}; }

  /// These two are called only with the feature "enableable". `wanted` is "true", "false" or "mask".
  virtual Enablement enablement(const ServiceSpec& service);
  virtual void set_enablement(const ServiceSpec& service, std::string_view wanted);

 protected:
  /// Empty if the provider has no command for this.
  virtual std::vector<std::string> command_for(ServiceAction /*action*/, const ServiceSpec& /*service*/) { return {}; }

 private:
  std::vector<std::string> choose_command(ServiceAction action, const ServiceSpec& service);
};

/// The first process whose line in `ps -ef` matches. Our own is passed over: its arguments may hold the manifest.
std::optional<pid_t> find_process(std::string_view pattern);

/// "start", "stop", "restart" or "status".
const char* action_word(ServiceAction action);

/// Whether Debian's run levels start a service that has an init script.
bool is_enabled_in_run_levels(const std::string& name);

/// Whether systemd is process 1.
bool runs_under_systemd();

}  // namespace bunraku::engine
