#include "server/server.h"

#include "cli/command.h"
#include "pipeline/log_destinations.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

int run_server_command(Invocation& invocation) {
  if (!invocation.words.empty()) throw invocation.usage_error("server takes only flags");
  log::escape_entries();
  const auto sinks = open_log_destinations(invocation.settings.list("logdest"));
  return finish(server::run_server(invocation.settings));
}

}  // namespace

constexpr Command kServerCommand{
    .name = "server",
    .summary = "Serve catalogs, files and certificates to agents, in place of puppetserver",
    .usage =
        "server [--bindaddress ADDRESS] [--serverport PORT] [--certname NAME] [--dns_alt_names NAME,...]\n"
        "server [--cadir DIRECTORY] [--autosign true|FILE] [--no-ca] [--auth_config FILE] [--access_log FILE]\n"
        "server [--server_workers N] [--server_queue_limit N] [--compile_timeout TIME] [--compile_memory_limit MIB]",
    .example = "server --dns_alt_names puppet,puppet.example.com --autosign /etc/puppet/autosign.conf",
    .run = run_server_command,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
