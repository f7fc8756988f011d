// The `ready` part of a plan.

#include "http/url.h"
#include "rollout/plan_values.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// `text` as it would be for some node.
std::string with_example_node(const ConfigValue& given) {
  std::string text = replace_all(given.scalar_string(), kNodeMark, "node");
  if (contains(text, "%{")) throw given.must_be("free of %{...} other than %{node}");
  return text;
}

void read_command_check(const ConfigValue& given, Check& check) {
  if (const auto from = given["from"]) check.from = read_node_name(from);
  const ConfigValue command = given["command"];
  if (!command.value().is_array()) {
    check.script = command.scalar_string();
    if (!contains(check.script, kNodeMark)) return;
    throw command.error("a node's name is never put into shell code")
        .note("write \"$BUNRAKU_NODE\" in place of %{node}, or give the command as a list");
  }
  for (const ConfigValue& item : command.items("an argument"))
    check.arguments.push_back(item.value() == "" ? "" : item.scalar_string());
  if (check.arguments.empty() || check.arguments.front().empty()) throw command.must_be("a program and its arguments");
}

void read_http_check(const ConfigValue& given, Check& check) {
  const ConfigValue url = given["http"];
  if (!Regex::get(R"(\Ahttps?://[^\s/]\S*\z)").matches(with_example_node(url))) {
    throw url.must_be("a URL that starts with http:// or https:// and has no space");
  }
  check.url = url.scalar_string();
  if (const auto status = given["status"]) check.status = static_cast<int>(status.integer(100, 599));
}

void read_tcp_check(const ConfigValue& given, Check& check) {
  const ConfigValue address = given["tcp"];
  const std::string example = with_example_node(address);
  const auto match = Regex::get(R"(\A(?:(?:[\w.-]+|\[[\h:.]+\]):)?([1-9]\d{0,4})\z)").search(example);
  check.port = match ? match->group(1).value_or("") : "";
  if (!match || std::stoi(check.port) > 65535) throw address.must_be("PORT or HOST:PORT, with a port from 1 to 65535");
  const std::string whole = address.scalar_string();
  check.host = whole == check.port ? kNodeMark : whole.substr(0, whole.rfind(':'));
  if (const auto send = given["send"]) check.send = send.scalar_string();
}

std::string read_expected_pattern(const ConfigValue& given) {
  try {
    Regex::get(given.scalar_string());
  } catch (Error& error) {
    throw error.at(given.location());
  }
  return given.scalar_string();
}

}  // namespace

Check read_check(const ConfigValue& given) {
  struct Form {
    const char* key;
    const char* own_option;
    Check::Sort sort;
    void (*read)(const ConfigValue&, Check&);
  };
  constexpr Form kForms[] = {{"command", "from", Check::Sort::Command, read_command_check},
                             {"http", "status", Check::Sort::Http, read_http_check},
                             {"tcp", "send", Check::Sort::Tcp, read_tcp_check}};
  given.allow_only({"command", "http", "tcp", "expect", "status", "send", "from", "once", "timeout", "interval"});
  Check check;
  int forms = 0;
  for (const Form& form : kForms) forms += given[form.key] ? 1 : 0;
  if (forms != 1) throw given.must_be("one of command, http and tcp").note("for several checks, write a list");
  for (const Form& form : kForms) {
    if (given[form.key]) {
      check.sort = form.sort;
      form.read(given, check);
    } else if (const auto stray = given[form.own_option]) {
      throw stray.error(fmt::format("'{}' goes only with '{}'", form.own_option, form.key));
    }
  }
  if (const auto expect = given["expect"]) check.expect = read_expected_pattern(expect);
  if (const auto once = given["once"]) check.once = once.boolean();
  if (const auto timeout = given["timeout"]) check.timeout = read_seconds(timeout);
  if (const auto interval = given["interval"]) check.interval = read_seconds(interval);
  return check;
}

std::string Check::describe(std::string_view node) const {
  std::string text;
  if (sort == Sort::Http) {
    text = url_for_display(url);
  } else if (sort == Sort::Tcp) {
    text = fmt::format("tcp {}:{}", host, port);
  } else {
    // Arguments may be passwords.
    const std::string_view whole = script.empty() ? std::string_view(arguments.front()) : trim(script);
    const std::string_view first = whole.substr(0, whole.find_first_of(" \t\n="));
    text = fmt::format("`{}{}`", first, first.size() < whole.size() || arguments.size() > 1 ? " ..." : "");
    if (from != "node") text += " on " + (from == "controller" ? "the controller" : from);
  }
  return node.empty() ? text : replace_all(text, kNodeMark, node);
}

}  // namespace bunraku::rollout
