#include "rollout/plan_values.h"

#include "http/url.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::rollout {
namespace {

/// The string as it would be for some node.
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

}  // namespace

double read_seconds(const ConfigValue& given) {
  constexpr double kLongestTime = 7 * 24 * 3600;
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"", 1}};
  const std::string time = given.value().is_number() ? ruby_to_s(given.value()) : given.value().string_or();
  for (const auto& [unit, factor] : kUnits) {
    if (!time.ends_with(unit)) continue;
    const double seconds = ruby_float(time.substr(0, time.size() - unit.size())).value_or(0) * factor;
    if (seconds > 0 && seconds <= kLongestTime) return seconds;
  }
  throw given.must_be("a time above 0 and at most 168h, such as 90, 500ms, 90s or 5m");
}

CountOrPercent read_count_or_percent(const ConfigValue& given, int64_t least) {
  constexpr int64_t kMostNodes = 1'000'000;
  if (given.value() == "all") return {100, true};
  std::string digits = given.value().is_integer() ? ruby_to_s(given.value()) : given.value().string_or();
  const bool percent = digits.ends_with('%');
  if (percent) digits.pop_back();
  const int64_t amount = ruby_integer(digits, 10).value_or(-1);
  if (amount >= least && amount <= (percent ? 100 : kMostNodes)) return {static_cast<size_t>(amount), percent};
  throw given.must_be(fmt::format("a number of nodes from {} up, a percentage such as 25%, or all", least));
}

std::string read_node_name(const ConfigValue& given) {
  located_at(given.location(), [&] { check_host_name(given.scalar_string()); });
  return given.scalar_string();
}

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
  if (const auto expect = given["expect"]) {
    check.expect = expect.scalar_string();
    located_at(expect.location(), [&] { Regex::get(check.expect); });
  }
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
