#include "transport/connection.h"

#include <algorithm>

#include "support/clock.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::transport {
namespace {

/// Reads a script and its arguments from standard input, and runs it. It passes through the user's login shell in
/// single quotes, so it has no newline, single quote, backslash or `!`. The dot keeps a last newline, which $(...)
/// would drop.
constexpr std::string_view kScriptLoader =
    R"sh(read -r n && while [ $# -lt "$n" ]; do IFS= read -r a || exit; a=$(printf %b. "$a"); )sh"
    R"sh(set -- "$@" "${a%.}"; done && s=$1 && shift && eval "$s")sh";

constexpr std::string_view kScriptPrelude = R"sh(
say() { printf '\nbunraku-message %s\n' "$1"; }
fail() { say "{\"is\":\"failed\",\"see_errors\":true,\"message\":\"$1\"}"; exit 1; }
launch() (
  while case $1 in *=*) export "$1" ;; *) false ;; esac; do shift; done
  exec timeout -k 3 "$@" </dev/null >&3 2>&1 3>&- 4<&-
)
# The output goes to a file, so that losing the connection does not disturb the program.
run_limited() {
  output=$(mktemp) || fail 'cannot make a temporary file'
  exec 3>"$output" 4<"$output"
  rm -f "$output"
  launch "$@"
  say "{\"is\":\"exited\",\"status\":$?}"
  cat <&4
}
# The line after the archive shows that all of it came: tar accepts one that is cut between two files.
unpack() { read -r size && head -c "$size" | (umask 022 && tar -x -m -o --no-same-permissions -f - -C "$1") && read -r size; }
PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/puppetlabs/bin
say '{"is":"connected"}'
)sh";

/// The count, and then each on a line as `printf %b` reads it.
std::string script_input(std::string_view script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), fmt::format("{}{}", kScriptPrelude, script));
  std::string input = fmt::format("{}\n", arguments.size());
  for (const std::string& argument : arguments) {
    input += replace_all(replace_all(argument, "\\", "\\\\"), "\n", "\\n") + "\n";
  }
  return input;
}

/// A node chooses among the names that callers act on, and cannot claim any other, such as "unreachable".
const char* name_of_failure(const Message& failure) {
  for (const char* name : {errors::kTimedOut, errors::kRubyMissing, errors::kNodeDisabled}) {
    if (failure.get("name") == name) return name;
  }
  return "node-failed";
}

}  // namespace

std::vector<std::string> transport_command(const ConnectionOptions& options, const std::string& node) {
  if (options.transport == Transport::Local) {
    std::vector<std::string> command{"sh", "-c", std::string(kScriptLoader)};
    if (options.sudo) command.insert(command.begin(), {"sudo", "-n", "--"});
    return command;
  }
  check_host_name(node);
  // Many connections cannot share one terminal for prompts. All else is the user's own configuration.
  std::vector<std::string> command{"ssh", "-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"};
  if (!options.ssh_config.empty()) command.insert(command.end(), {"-F", options.ssh_config});
  if (!options.user.empty()) command.insert(command.end(), {"-l", options.user});
  command.insert(command.end(),
                 {"--", node, fmt::format("{}sh -c '{}'", options.sudo ? "sudo -n -- " : "", kScriptLoader)});
  return command;
}

void check_host_name(std::string_view name) {
  const auto allowed = [](char c) { return is_word(c) || c == '.' || c == '-'; };
  if (!name.empty() && name.size() <= 253 && is_word(name.front()) && std::all_of(name.begin(), name.end(), allowed)) {
    return;
  }
  throw Error("node-name-invalid", "{} cannot be the name of a host", ruby_quote(name))
      .note("a name has letters, digits, '_', '-' and '.', and starts with neither of the last two");
}

Connection::Connection(const ConnectionOptions& options, const std::string& node, std::string_view script,
                       const std::vector<std::string>& arguments)
    : program_(start_program(transport_command(options, node))),
      channel_(std::move(program_.output), std::move(program_.input)) {
  channel_.watch_errors(std::move(program_.errors));
  channel_.send_bytes(script_input(script, arguments));
  channel_.set_deadline(monotonic_seconds() + options.connect_timeout);
  try {
    if (!channel_.receive()) throw Error(errors::kUnreachable, "no session{}", last_errors());
  } catch (const Error& error) {
    if (error.name() != errors::kTimedOut) throw;
    throw Error(errors::kUnreachable, "no answer within {:.1f}s{}", options.connect_timeout, last_errors());
  }
  channel_.set_deadline(0);
}

std::string Connection::last_errors() {
  const std::string_view said = trim(channel_.last_errors());
  return said.empty() ? "" : ": " + replace_all(said, "\r", "");
}

Message Connection::receive() {
  for (;;) {
    std::optional<Message> message = channel_.receive();
    if (!message) throw Error("connection-lost", "the connection ended early{}", last_errors());
    if (message->is("failed")) {
      throw Error(name_of_failure(*message), "{}{}", message->get("message").string_or(),
                  message->get("see_errors").truthy() ? last_errors() : "");
    }
    if (!message->is("log")) return std::move(*message);
    log::Entry entry{.level = log::parse_level(message->get("level").string_or()).value_or(log::Level::Notice),
                     .source = message->get("source").string_or(),
                     .message = message->get("message").string_or()};
    holds_log_ ? held_log_.push_back(std::move(entry)) : log::write(entry);
  }
}

Message Connection::expect(std::string_view kind) {
  Message message = receive();
  if (!message.is(kind))
    throw Error("node-failed", "the node said '{}' where '{}' was due", message.get("is").string_or(), kind);
  return message;
}

CommandResult Connection::await_command() {
  const int64_t status = expect("exited").get("status").integer_or();
  return {static_cast<int>(status), channel_.receive_rest()};
}

CommandResult run_command(ConnectionOptions options, const std::string& node, const Command& command) {
  const double deadline = monotonic_seconds() + command.timeout;
  options.connect_timeout = std::min(options.connect_timeout, command.timeout);
  std::vector<std::string> arguments = command.environment;
  // timeout(1) takes 0 for no limit.
  arguments.push_back(fmt::format("{:.2f}", std::max(command.timeout, 0.01)));
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  Connection connection(options, node, R"(run_limited "$@")", arguments);
  connection.channel().set_deadline(deadline);
  return connection.await_command();
}

}  // namespace bunraku::transport
