#include "cli/command.h"
#include "server/configuration.h"
#include "server/console_tokens.h"
#include "server/local_console.h"
#include "support/log.h"
#include "support/table.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

using server::ConsoleTokens;

constexpr Flag kConsoleFlags[] = {
    {"port", "N", "Listen on this port of 127.0.0.1, and not on any free one"},
    {"ttl", "TIME", "For token issue: how long it lasts, such as 12h or unlimited, in place of console_token_ttl"},
    {"json", "", "For token list: print JSON"},
};

void issue_console_token(Invocation& invocation) {
  constexpr int64_t kCentury = int64_t{100} * 365 * 24 * 3600;
  Settings& settings = invocation.settings;
  if (const std::optional<std::string> given = invocation.value("ttl")) settings.set("console_token_ttl", *given);
  const int64_t seconds = settings.integer("console_token_ttl");
  if (seconds < 1) throw invocation.usage_error("a token must last a second or more, or be unlimited");
  print_line(ConsoleTokens(settings).issue(invocation.words.front(), seconds > kCentury ? 0 : seconds));
  if (!settings.boolean("server_console")) log::warning("The server has no console unless server_console is true");
  log::notice(fmt::format("Open https://{}:{}/console/#token= with the token at the end. It cannot be shown again",
                          settings.string("certname"), settings.string("serverport")));
}

void list_console_tokens(const Invocation& invocation) {
  Array data;
  TableRows rows{{"NAME", "ISSUED", "EXPIRES"}};
  for (const ConsoleTokens::Entry& entry : ConsoleTokens(invocation.settings).list()) {
    const std::string end = entry.expires != 0 ? iso_time(entry.expires) : "never";
    rows.push_back({entry.name, iso_time(entry.issued), end + (entry.has_expired() ? " (expired)" : "")});
    data.push_back(Value::hash({{"name", Value::string(entry.name)},
                                {"issued", Value::string(iso_time(entry.issued))},
                                {"expires", entry.expires != 0 ? Value::string(end) : Value()},
                                {"expired", Value::boolean(entry.has_expired())}}));
  }
  if (invocation.has("json")) return print_line(to_json(Value::array(std::move(data))));
  for (const std::string& line : table_lines(rows)) print_line(line);
}

void manage_console_tokens(Invocation& invocation) {
  const std::string action = invocation.take_action({"issue", "list", "revoke"}, "list");
  if (invocation.words.size() != (action == "list" ? 0U : 1U)) {
    throw invocation.usage_error(action == "list" ? "'token list' takes no name" : "name one token");
  }
  if (invocation.has("ttl") && action != "issue") throw invocation.usage_error("--ttl is for 'token issue'");
  if (action == "issue") issue_console_token(invocation);
  if (action == "list") list_console_tokens(invocation);
  if (action == "revoke") ConsoleTokens(invocation.settings).revoke(invocation.words.front());
}

int run_console_command(Invocation& invocation) {
  if (!invocation.words.empty()) {
    invocation.take_action({"token"});
    manage_console_tokens(invocation);
    return 0;
  }
  if (invocation.has("ttl") || invocation.has("json")) throw invocation.usage_error("that flag is for 'console token'");
  log::escape_entries();
  const int port = server::port_number(invocation.value("port").value_or("0"));
  server::run_local_console(invocation.settings, port, &print_line);
  return finish(0);
}

}  // namespace

constexpr Command kConsoleCommand{
    .name = "console",
    .summary = "Show the fleet's health in a browser",
    .usage =
        "console [--port N]\nconsole token issue NAME [--ttl TIME]\nconsole token list [--json]\n"
        "console token revoke NAME",
    .example = "console --port 8141\nconsole token issue alice --ttl 30d",
    .flags = kConsoleFlags,
    .run = run_console_command,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
