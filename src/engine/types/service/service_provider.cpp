#include "engine/types/service/service_provider.h"

#include <unistd.h>

#include <csignal>

#include "engine/tools.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {

std::optional<pid_t> find_process(std::string_view pattern) {
  const Regex& wanted = Regex::get(pattern);
  const std::string table = run_tool({"ps", "-efww"});
  for (const std::string_view line : output_lines(table)) {
    const std::string_view from_pid = trim(line.substr(std::min(line.find(' '), line.size())));
    const auto pid = static_cast<pid_t>(leading_integer(from_pid).value_or(0));
    if (pid > 0 && pid != getpid() && wanted.matches(line)) return pid;
  }
  return std::nullopt;
}

const char* action_word(ServiceAction action) {
  constexpr const char* kWords[] = {"start", "stop", "restart", "status"};
  return kWords[static_cast<size_t>(action)];
}

std::vector<std::string> ServiceProvider::choose_command(ServiceAction action, const ServiceSpec& service) {
  const auto own = service.commands.find(action);
  return own != service.commands.end() ? command_arguments(own->second) : command_for(action, service);
}

bool ServiceProvider::is_running(const ServiceSpec& service) {
  const std::vector<std::string> command = choose_command(ServiceAction::Status, service);
  if (command.empty()) return find_process(service.pattern).has_value();
  // The program that reports the status may be part of a package that is not installed yet.
  return which(command.front()) && run_process(command, command_options()).succeeded();
}

void ServiceProvider::perform(ServiceAction action, const ServiceSpec& service) {
  if (const std::vector<std::string> command = choose_command(action, service); !command.empty()) {
    run_tool(command, command_options());
  } else if (action == ServiceAction::Restart) {
    perform(ServiceAction::Stop, service);
    perform(ServiceAction::Start, service);
  } else if (action == ServiceAction::Stop) {
    const std::optional<pid_t> pid = find_process(service.pattern);
    if (pid && kill(*pid, SIGTERM) != 0) throw system_failure("stop", service.name);
  } else if (service.binary) {
    run_tool(command_arguments(*service.binary), command_options());
  } else {
    throw Error("service-needs-command", "the {} provider needs a 'start' command or a 'binary'", name());
  }
}

Enablement ServiceProvider::enablement(const ServiceSpec& /*service*/) {
  throw Error("unsupported-feature", "the {} provider does not know what starts at boot", name());
}

void ServiceProvider::set_enablement(const ServiceSpec& service, std::string_view /*wanted*/) {
  ServiceProvider::enablement(service);
}

}  // namespace bunraku::engine
