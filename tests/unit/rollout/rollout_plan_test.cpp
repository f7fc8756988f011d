#include "rollout/rollout_plan.h"

#include "rollout/schedule.h"
#include "scratch_directory.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

RolloutPlan plan_of(std::string_view text, const Hash& flags = {}) {
  const ScratchDirectory directory;
  return read_plan(directory.put("plan.yaml", text), flags);
}

/// "LINE: MESSAGE".
std::string error_of(std::string_view text) {
  try {
    plan_of(text);
  } catch (const Error& error) {
    return fmt::format("{}: {}", error.location().line(), error.message());
  }
  return "accepted";
}

std::vector<size_t> batch_sizes(std::string_view keys, size_t nodes) {
  const RolloutPlan plan = plan_of(fmt::format("stages: [{{name: s, nodes: a, {}}}]", keys));
  const StageRun stage_run{plan.stages.data(), std::vector<NodeRun>(nodes)};
  std::vector<size_t> sizes;
  for (const Batch batch : stage_run.batches()) sizes.push_back(batch.end - batch.begin);
  return sizes;
}

TEST_CASE("a stage's own value beats a flag, which beats the top level") {
  const RolloutPlan plan = plan_of(R"(
timeout: 5m
concurrency: 3
settings: {server: one, show_diff: true}
classes: {ntp: {pool: a}}
data: {x: 1, y: 1}
stages:
  - {name: first, nodes: a}
  - {name: second, nodes: b, timeout: 1500ms, settings: {show_diff: false}, classes: ['::Ntp', web], data: {y: 2}}
)",
                                   Hash().set("timeout", Value::string("90")));
  const Stage& second = plan.stages.at(1);
  CHECK(plan.stages.at(0).options.timeout == 90);
  CHECK(second.options.timeout == 1.5);
  CHECK(second.options.concurrency == 3);
  CHECK(join(second.options.setting_flags(), " ") == "--server=one --no-show_diff");
  CHECK(second.extras.classes.size() == 2);
  CHECK(second.extras.classes.get("ntp").as_hash().get("pool") == "a");
  CHECK(second.extras.data.get("x").as_integer() == 1);
  CHECK(second.extras.data.get("y").as_integer() == 2);
  CHECK(plan.stages.at(0).extras.data.get("y").as_integer() == 1);
}

TEST_CASE("batches cover every node once") {
  CHECK(batch_sizes("batch: all", 5) == std::vector<size_t>{5});
  CHECK(batch_sizes("batch: 2", 5) == std::vector<size_t>{2, 2, 1});
  CHECK(batch_sizes("canary: 1", 5) == std::vector<size_t>{1, 4});
  CHECK(batch_sizes("canary: 10%, batch: 50%", 5) == std::vector<size_t>{1, 3, 1});
  CHECK(batch_sizes("canary: 9, batch: 1%", 2) == std::vector<size_t>{2});
}

TEST_CASE("a mistake in a stage is refused with its line") {
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"batch: 0", "'batch' must be a number of nodes from 1 up"},
      {"batch: 101%", "'batch' must be"},
      {"tolerate: -1", "'tolerate' must be"},
      {"timeout: soon", "'timeout' must be a time"},
      {"timeout: .inf", "'timeout' must be a time"},
      {"mode: push", "'mode' must be masterless or agent"},
      {"sudo: root", "'sudo' must be true or false"},
      {"user: -oPort=1", "'user' must be a user's name"},
      {"ssh_config: absent", "there is no ssh configuration"},
      {"settings: {sever: x}", "there is no setting 'sever'"},
      {"classes: [a b]", "'a b' cannot be the name of a class"},
      {"classes: {a: [1]}", "'a' must be a map"},
      {"data: [a]", "'data' must be a map"},
      {"on: x", "the keys of a stage must be strings"},
      {"name: again", "this key is in its map twice"},
      {"ready: {timeout: 1}", "a check must be one of command, http and tcp"},
      {"ready: {tcp: 1, http: 'http://a'}", "a check must be one of"},
      {"ready: {tcp: 70000}", "'tcp' must be PORT or HOST:PORT"},
      {"ready: {tcp: 1, status: 200}", "'status' goes only with 'http'"},
      {"ready: {http: 'file:///etc/passwd'}", "'http' must be a URL"},
      {"ready: {http: 'http://%{host}/'}", "'http' must be free of"},
      {"ready: {command: 'ping %{node}'}", "a node's name is never put into shell code"},
      {"ready: {command: []}", "'command' must be a program"},
      {"ready: {command: true}", "'command' must be a string"},
      {"ready: {command: x, from: -F}", "\"-F\" cannot be the name of a host"},
      {"ready: {command: x, expect: '('}", ""},
  };
  for (const auto& [line, words] : kCases) {
    const std::string error = error_of(fmt::format("stages:\n  - name: s\n    nodes: a\n    {}\n", line));
    CHECK_MESSAGE(error.starts_with(fmt::format("4: {}", words)), error);
  }
}

TEST_CASE("a plan that is malformed as a whole is refused") {
  CHECK(error_of("") == "1: a plan must be a map");
  CHECK(error_of("stages: []") == "1: 'stages' must be a list of stages");
  CHECK(error_of("stages:\n- name: s") == "2: a stage needs the key 'nodes'");
  CHECK(error_of("stages:\n- {name: s, nodes: a}\n- {name: s, nodes: b}") == "3: two stages are named 's'");
  CHECK(error_of("new: 1\nversion: 2").starts_with("2: this plan is of version 2"));
  CHECK(error_of("stages: [{name: s, nodes: a}]\n---\nstages: []").starts_with("2: a second YAML document"));
}

TEST_CASE("selectors that say nothing never mean every node") {
  for (const std::string_view nodes : {"", "[]", "{}", "{class: []}", "{add: []}", "{not: {}}", "!web"}) {
    CHECK_MESSAGE(error_of(fmt::format("stages:\n- name: s\n  nodes: {}\n", nodes)).starts_with("3: "), nodes);
  }
}

TEST_CASE("a plan means the same as Windows saves it") {
  const std::string text =
      "stages:\n  - name: caf\xC3\xA9\n    nodes: a\n    ready:\n      command: |\n        a\n        b\n";
  CHECK(plan_of("\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")).digest == plan_of(text).digest);
  CHECK(plan_of(replace_all(text, " b", " c")).digest != plan_of(text).digest);
}

}  // namespace
}  // namespace bunraku::rollout
