// The `ready` part of a plan.

#include "http/url.h"
#include "rollout/field.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// `text` as it would be for some node.
std::string with_example_node(const Field& field) {
  std::string text = replace_all(field.text(), kNodeMark, "node");
  if (contains(text, "%{")) throw field.must_be("free of %{...} other than %{node}");
  return text;
}

void read_command_check(const Field& field, Check& check) {
  if (const auto from = field.find("from")) check.from = from->node_name();
  const Field command = field.require("command");
  if (!command.value().is_array()) {
    check.script = command.text();
    if (!contains(check.script, kNodeMark)) return;
    throw Error("plan-invalid", "a node's name is never put into shell code")
        .at(command.place())
        .note("write \"$BUNRAKU_NODE\" in place of %{node}, or give the command as a list");
  }
  for (const Field& item : command.items("an argument"))
    check.arguments.push_back(item.value() == "" ? "" : item.text());
  if (check.arguments.empty() || check.arguments.front().empty()) throw command.must_be("a program and its arguments");
}

void read_http_check(const Field& field, Check& check) {
  const Field url = field.require("http");
  if (!Regex::get(R"(\Ahttps?://[^\s/]\S*\z)").matches(with_example_node(url))) {
    throw url.must_be("a URL that starts with http:// or https:// and has no space");
  }
  check.url = url.text();
  if (const auto status = field.find("status")) check.status = static_cast<int>(status->number(100, 599));
}

void read_tcp_check(const Field& field, Check& check) {
  const Field address = field.require("tcp");
  const std::string example = with_example_node(address);
  const auto match = Regex::get(R"(\A(?:(?:[\w.-]+|\[[\h:.]+\]):)?([1-9]\d{0,4})\z)").search(example);
  check.port = match ? match->group(1).value_or("") : "";
  if (!match || std::stoi(check.port) > 65535) throw address.must_be("PORT or HOST:PORT, with a port from 1 to 65535");
  const std::string whole = address.text();
  check.host = whole == check.port ? kNodeMark : whole.substr(0, whole.rfind(':'));
  if (const auto send = field.find("send")) check.send = send->text();
}

std::string read_expected_pattern(const Field& field) {
  try {
    Regex::get(field.text());
  } catch (Error& error) {
    throw error.at(field.place());
  }
  return field.text();
}

}  // namespace

Check read_check(const Field& field) {
  struct Form {
    const char* key;
    const char* own_option;
    Check::Sort sort;
    void (*read)(const Field&, Check&);
  };
  constexpr Form kForms[] = {{"command", "from", Check::Sort::Command, read_command_check},
                             {"http", "status", Check::Sort::Http, read_http_check},
                             {"tcp", "send", Check::Sort::Tcp, read_tcp_check}};
  field.allow_only({"command", "http", "tcp", "expect", "status", "send", "from", "once", "timeout", "interval"});
  Check check;
  int forms = 0;
  for (const Form& form : kForms) forms += field.find(form.key) ? 1 : 0;
  if (forms != 1) throw field.must_be("one of command, http and tcp").note("for several checks, write a list");
  for (const Form& form : kForms) {
    if (field.find(form.key)) {
      check.sort = form.sort;
      form.read(field, check);
    } else if (const auto stray = field.find(form.own_option)) {
      throw Error("plan-invalid", "'{}' goes only with '{}'", form.own_option, form.key).at(stray->place());
    }
  }
  if (const auto expect = field.find("expect")) check.expect = read_expected_pattern(*expect);
  if (const auto once = field.find("once")) check.once = once->flag();
  if (const auto timeout = field.find("timeout")) check.timeout = timeout->seconds();
  if (const auto interval = field.find("interval")) check.interval = interval->seconds();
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
