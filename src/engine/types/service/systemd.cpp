// The provider systemd.

#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/service/service_provider.h"
#include "engine/types/service/unit_files.h"
#include "engine/types/service/unit_states.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

std::vector<std::string> systemctl(const char* verb, const std::string& unit) {
  return {"systemctl", verb, "--", unit};
}

void remove_masks(const std::string& unit) {
  if (has_mask_in("/run", unit)) run_tool({"systemctl", "unmask", "--runtime", "--", unit});
  run_tool(systemctl("unmask", unit));
}

/// Returns the unit behind the name. While an alias is masked, systemd does not say whose it is.
std::string unmask_service(const std::string& name) {
  remove_masks(name);
  std::string unit = without_alias(name);
  if (unit != name) remove_masks(unit);
  return unit;
}

void disable_unit(const std::string& unit) {
  run_tool(systemctl("disable", unit));
  if (trim(ask_systemd(systemctl("is-enabled", unit)).output) == "enabled-runtime") {
    run_tool({"systemctl", "disable", "--runtime", "--", unit});
  }
}

std::string recent_journal(const ServiceSpec& service) {
  if (!which("journalctl")) return "";
  const ProcessResult journal =
      ask_systemd({"journalctl", "-n", "50", "--since", "5 minutes ago", "--unit=" + service.name, "--no-pager"});
  return fmt::format("\njournalctl log for {}:\n{}", service.name, trim(journal.output));
}

class Systemd final : public ServiceProvider {
 public:
  using ServiceProvider::ServiceProvider;

  bool suitable() override { return ServiceProvider::suitable() && runs_under_systemd(); }
  std::string why_unsuitable() override {
    return runs_under_systemd() ? ServiceProvider::why_unsuitable() : "systemd does not run this machine";
  }
  int default_rank() override { return 1; }

  bool prefetches() override { return true; }
  void prefetch(const std::vector<Resource*>& services) override {
    for (Resource* service : services) {
      const std::optional<std::string> unit = plain_unit_name(service->name());
      if (!unit || service->awaits_deferred()) continue;
      if (!service->get("ensure").is_undef() && service->declared("status").is_undef()) activity_.expect(*unit);
      if (!service->get("enable").is_undef()) enablement_.expect(*unit);
    }
  }

  bool is_running(const ServiceSpec& service) override {
    if (service.commands.contains(ServiceAction::Status)) return ServiceProvider::is_running(service);
    if (const auto state = activity_.answer(plain_unit_name(service.name).value_or(""))) return *state == "active";
    const ProcessResult result = ask_systemd(command_for(ServiceAction::Status, service));
    // A unit that crashes and restarts is seldom active, but only a stop ends the loop.
    const std::string_view state = trim(result.output);
    return result.succeeded() || (service.wants_stop && (state == "activating" || state == "deactivating"));
  }

  std::vector<std::string> list() override {
    std::vector<std::string> names;
    const std::string table =
        run_tool({"systemctl", "list-unit-files", "--type", "service", "--full", "--all", "--no-pager"});
    Regex::get(R"(^(\S+) +(?:disabled|enabled|masked|indirect|bad|static)(?: +\S+)? *$)")
        .each_match(table, [&](const Match& row) { names.emplace_back(row.group(1).value_or("")); });
    return names;
  }

  void perform(ServiceAction action, const ServiceSpec& service) override {
    try {
      if (action != ServiceAction::Stop && needs_daemon_reload(service.name)) run_tool({"systemctl", "daemon-reload"});
      if (action == ServiceAction::Start && !service.commands.contains(action)) unmask_service(service.name);
      ServiceProvider::perform(action, service);
    } catch (const Error& error) {
      throw Error("service-failed", "Systemd {} for {} failed: {}{}", action_word(action), service.name,
                  error.message(), recent_journal(service));
    }
  }

  Enablement enablement(const ServiceSpec& service) override {
    ProcessResult result = ask_whether_enabled(service);
    // An alias passes for enabled whatever its unit is. A mask, though, goes on the name itself.
    if (trim(result.output) == "alias" && !service.wants_mask) {
      result = ask_systemd(systemctl("is-enabled", without_alias(service.name)));
    }
    const std::string_view state = trim(result.output);
    if (service.wants_mask && state != "masked" && state != "indirect") require_room_for_mask(service.name);
    // systemd has nothing to say about some services that have only an init script.
    const bool enabled = result.succeeded()
                             ? state != "indirect"
                             : state.empty() && run_.settings().compat() < 9 && is_enabled_in_run_levels(service.name);
    const bool lacks_links = state == "static" || state == "generated";
    return {.enabled = enabled,
            .masked = state == "masked" || (state == "transient" && has_mask_in("/etc", service.name)),
            // Puppet does not even mask an indirect unit.
            .fixed = state == "indirect" || (lacks_links && !service.wants_mask)};
  }

  void set_enablement(const ServiceSpec& service, std::string_view wanted) override {
    if (wanted == "true") {
      run_tool(systemctl("enable", unmask_service(service.name)));
      return;
    }
    const std::string unit = without_alias(service.name);
    if (wanted == "false") {
      keeping_links_to(unit, [&] { disable_unit(unit); });
      return;
    }
    // A unit that does not exist yet can be masked, but not disabled.
    if (ask_systemd(systemctl("cat", service.name)).succeeded()) disable_unit(unit);
    run_tool(systemctl("mask", service.name));
  }

 protected:
  std::vector<std::string> command_for(ServiceAction action, const ServiceSpec& service) override {
    return systemctl(action == ServiceAction::Status ? "is-active" : action_word(action), service.name);
  }

 private:
  ProcessResult ask_whether_enabled(const ServiceSpec& service) {
    const std::optional<std::string> state = enablement_.answer(plain_unit_name(service.name).value_or(""));
    if (!state) return ask_systemd(systemctl("is-enabled", service.name));
    return {.status = *state == "disabled" || *state == "masked" ? 1 : 0, .output = *state};
  }

  Lookahead activity_{run_, ask_unit_activity};
  Lookahead enablement_{run_, ask_unit_enablement};
};

}  // namespace

bool runs_under_systemd() { return contains(read_file_if_present("/proc/1/comm").value_or(""), "systemd"); }

constexpr ProviderFactory kSystemdProvider = make_provider<Systemd>;

}  // namespace bunraku::engine
