#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cli/help.h"
#include "pipeline/own_command.h"
#include "pipeline/setting_files.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/terminal.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr const Command* kCommandTable[] = {
#define BUNRAKU_COMMAND(name) &(name),
#include "cli/commands.inc"
#undef BUNRAKU_COMMAND
};

/// Commands that are programs of their own in Puppet's world. A link of that name starts them.
constexpr std::string_view kCompanionTools[] = {"eyaml", "facter", "hiera", "r10k", "reclass"};

/// Why a result could not be written, or 0.
int& output_failure() {
  static int error = 0;
  return error;
}

const Command& find_command(std::string_view name) {
  for (const Command* command : kCommandTable) {
    if (command->name == name) return *command;
  }
  throw Error("command-unknown", "there is no command '{}'", name)
      .suggest(name, strings_of(kCommandTable, &Command::name))
      .note(fmt::format("'{} help' lists the commands", program_name()));
}

void prepare_process() {
  // A file that we open must never become standard output by taking a closed descriptor's number.
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) std::abort();
  }
  // A reader that goes away must not stop a run halfway, and an inherited SIG_IGN would lose our children's statuses.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGCHLD, SIG_DFL);
}

bool wants_color(const Settings& settings) {
  if (settings.given("color")) return settings.boolean("color") && settings.value("color") != "none";
  return color_by_default();
}

void configure_logging(const Invocation& invocation) {
  log::Options& options = log::options();
  options.threshold = log::parse_level(invocation.settings.string("log_level")).value_or(log::Level::Notice);
  if (invocation.has("verbose")) options.threshold = std::min(options.threshold, log::Level::Info);
  if (invocation.has("debug")) options.threshold = log::Level::Debug;
  options.color = wants_color(invocation.settings);
  options.notices_to_stdout = invocation.command.notices_to_stdout;
}

/// The settings that act on the process itself.
void apply_process_settings(const Settings& settings) {
  std::string path = settings.string("path");
  if (path == "none") path = environment_variable("PATH").value_or("");
  for (const std::string directory : {"/usr/sbin", "/sbin"}) {
    if (!contains(":" + path + ":", ":" + directory + ":")) path += (path.empty() ? "" : ":") + directory;
  }
  setenv("PATH", path.c_str(), 1);
  const Value priority = settings.value("priority");
  if (priority.is_integer() && setpriority(PRIO_PROCESS, 0, static_cast<int>(priority.as_integer())) != 0) {
    log::warning(system_failure("set", "the priority").message());
  }
  for (const std::string_view name : {"genconfig", "genmanifest"}) {
    if (settings.boolean(name)) throw Error("setting-unsupported", "--{} is not supported: use 'config print'", name);
  }
}

/// Scripts read `puppet --version` to learn which Puppet they have, so that link answers as Puppet.
int print_version(const Settings& settings) {
  if (program_name() == "puppet") {
    print_line(settings.puppet_version());
  } else {
    print_line(fmt::format("bunraku {} (Puppet {})", program_version(), settings.puppet_version()));
  }
  return 0;
}

int run_command(const Command& command, std::vector<std::string> arguments) {
  if (&command == &kServerCommand || &command == &kAgentCommand) hold_reload_signal();
  Invocation invocation{.command = command, .settings = Settings(command.run_mode, command.name)};
  parse_arguments(invocation, std::move(arguments));
  if (invocation.has("help")) {
    print(command_help(command));
    return 0;
  }
  Settings& settings = invocation.settings;
  configure_logging(invocation);
  if (command.uses_settings) {
    settings.load_config_file();
    settings.check_flags();
    configure_logging(invocation);
    apply_process_settings(settings);
  }
  const bool own_version = std::ranges::count(command.flags, "version", &Flag::name) > 0;
  if (invocation.has("version") && !own_version) return print_version(settings);
  if (settings.given("configprint")) return print_settings(settings, settings.list("configprint"));
  // These are the commands that keep files in the settings' directories.
  if (contains(std::array{&kAgentCommand, &kApplyCommand, &kCaCommand, &kServerCommand, &kSslCommand}, &command))
    enforce_file_options(settings);
  return command.run(invocation);
}

/// Scripts tell reclass's usage errors by their status.
int run_with_usage_status(const Command& command, std::vector<std::string> arguments) {
  try {
    return run_command(command, std::move(arguments));
  } catch (const Error& error) {
    if (error.name() != errors::kUsage || &command != &kReclassCommand) throw;
    log::error(error.render());
    return 2;
  }
}

bool asks_for_help(std::string_view word) { return word == "help" || word == "--help" || word == "-h"; }

int run_help(const std::vector<std::string>& arguments) {
  if (arguments.size() > 2 && arguments[2] == "--export") {
    if (arguments.size() != 4) throw Error(errors::kUsage, "usage: {} help --export DIRECTORY", program_name());
    export_help(kCommandTable, arguments[3]);
  } else {
    const bool names_one = arguments.size() > 2 && !asks_for_help(arguments[2]);
    print(names_one ? command_help(find_command(arguments[2])) : program_help(kCommandTable));
  }
  return 0;
}

int dispatch_program(const std::vector<std::string>& arguments) {
  const std::string_view link = arguments.empty() ? "" : base_name(arguments[0]);
  const bool companion = std::ranges::count(kCompanionTools, link) > 0;
  if (companion || link == "puppet") program_name() = link;
  if (companion) return run_with_usage_status(find_command(link), {arguments.begin() + 1, arguments.end()});

  const std::string first = arguments.size() > 1 ? arguments[1] : "help";
  if (asks_for_help(first)) return run_help(arguments);
  // These two need settings and no command.
  if (first == "--version" || first == "-V" || first.starts_with("--configprint")) {
    return run_command(kConfigCommand, {arguments.begin() + 1, arguments.end()});
  }
  if (first.starts_with('-')) {
    throw Error(errors::kUsage, "the command comes first, before {}", first)
        .note(fmt::format("usage: {} COMMAND [FLAG...] [ARGUMENT...]", program_name()));
  }
  return run_with_usage_status(find_command(first), {arguments.begin() + 2, arguments.end()});
}

}  // namespace

std::string render_data(const Value& data, std::string_view format) {
  if (format == "json") return to_json(data);
  if (format == "yaml") return to_yaml(data);
  throw Error(errors::kUsage, "--render-as must be console, json or yaml, not '{}'", format);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    output_failure() = errno;
}

void print_line(std::string_view text) {
  print(text);
  if (!text.ends_with('\n')) print("\n");
}

int finish(int status) {
  if (const int error = std::exchange(output_failure(), 0); error != 0 && error != EPIPE) {
    log::error(fmt::format("cannot write the result: {}", strerror(error)));
    status = 1;
  }
#ifdef __SANITIZE_ADDRESS__
  return status;
#else
  (void)std::fflush(nullptr);
  std::quick_exit(status);
#endif
}

int run_program(const std::vector<std::string>& arguments) {
  prepare_process();
  try {
    return dispatch_program(arguments);
  } catch (const Error& error) {
    log::diagnostic(error);
  } catch (const std::bad_alloc&) {
    log::error("out of memory");
  } catch (const std::exception& error) {
    log::error(fmt::format("internal error: {}", error.what()));
  }
  return 1;
}

}  // namespace bunraku::cli
