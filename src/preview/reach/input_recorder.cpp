#include "preview/reach/input_recorder.h"

#include <unistd.h>

#include <algorithm>

#include "facts/facts.h"
#include "preview/reach/program_inputs.h"
#include "preview/secrecy.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// The defaults of other settings follow from these, or from the machine's name, which CI changes for each job.
constexpr std::string_view kRootSettings[] = {"basemodulepath", "codedir", "confdir",
                                              "hiera_config",   "vardir",  "vendormoduledir"};
/// These say where this run keeps things, and a record serves in any checkout.
constexpr std::string_view kOwnSettings[] = {"environmentpath", "preview_cache"};
/// A secret such as "admin" is in the names of files and keys by chance.
bool is_common_word(std::string_view secret) {
  constexpr size_t kLongestWord = 9;
  return secret.size() <= kLongestWord && consists_of(secret, is_lower);
}

std::string describe_settings(const CodeTree& tree) {
  const Settings& settings = tree.settings();
  std::string text = packed(settings.compat(), settings.puppet_version(), settings.release().is_openvox());
  for (const SettingDefinition& setting : all_settings()) {
    const bool counts = settings.given(setting.name) || contains(kRootSettings, setting.name);
    if (!counts || contains(kOwnSettings, setting.name)) continue;
    // An invalid value matters only to a compile that reads it.
    const auto value = empty_on_error<std::string>([&] { return settings.string(setting.name); });
    text += packed(setting.name, settings.given_by_flag(setting.name), tree.relative(value));
  }
  return text;
}

}  // namespace

std::string InputReport::to_bytes() const {
  std::string bytes = packed(identity.members(), own, ends_on_chance, worker, lasting_before, lasting);
  for (const auto& [question, answer] : store_answers) bytes += packed(question, answer.members());
  return bytes;
}

InputReport InputReport::from_bytes(std::string_view bytes) {
  InputReport report;
  Unpacker in(bytes);
  in.read(report.identity.members(), report.own, report.ends_on_chance, report.worker, report.lasting_before,
          report.lasting);
  while (!in.done()) {
    auto& [question, answer] = report.store_answers.emplace_back();
    in.read(question, answer.members());
  }
  return report;
}

InputRecorder::InputRecorder(const CodeTree& tree, NodeStore& store)
    : tree_(tree), store_(store), settings_(describe_settings(tree)) {}

void InputRecorder::identify(const Error& error) {
  identity = Fingerprint::of(settings_ + tree_.relative(error.render()));
}

void InputRecorder::identify(const NodeData& node) {
  node_ = node.name;
  std::string bytes = settings_ + packed(node.name, node.unlisted);
  append_exactly(bytes, Value::array({node.facts->all(), node.trusted, Value::hash(node.server_facts),
                                      Value::hash(node.classes), Value::hash(node.parameters)}));
  for (const NodeKey& key : node.keys) {
    bytes += packed(key.name, tree_.relative(key.location).describe());
    append_exactly(bytes, key.value);
  }
  identity = Fingerprint::of(bytes);
}

void InputRecorder::add(Input input, std::string_view subject, bool lasting) {
  if (input == Input::Chance) return add_chance(subject, lasting);
  if (input != Input::Program) return add_once(input, subject, lasting);
  const Use unlogged(nullptr);
  const size_t end = subject.find('\0');
  for (const auto& [kind, part] : inputs_of_program(tree_, subject.substr(0, end), subject.substr(end + 1)))
    add(kind, part, lasting);
}

/// That chance has had no effect on some nodes says nothing of another call, or of a value that Ruby has kept.
void InputRecorder::add_chance(std::string_view site, bool lasting) {
  const std::string name = site.empty() ? node_ : std::string(site);
  add_once(Input::Chance, lasting ? name + ", kept" : name, lasting);
}

void InputRecorder::add_once(Input input, std::string_view subject, bool lasting) {
  if (!lasting) report_.ends_on_chance = input == Input::Chance;
  StringSet& seen = lasting ? lasting_ : own_;
  if (seen.contains(buffer_.assign(1, static_cast<char>(input)).append(subject))) return;
  seen.insert(buffer_);
  (lasting ? report_.lasting : report_.own).push_back(static_cast<char>(input) + portable(input, subject));
}

std::string InputRecorder::portable(Input input, std::string_view subject) const {
  using enum Input;
  if (input == Entry) {
    const size_t path = subject.rfind('\0') + 1;
    return std::string(subject.substr(0, path)) + tree_.portable(subject.substr(path));
  }
  if (input == Chance) return tree_.relative(subject);
  return is_about_path(input) ? tree_.portable(subject) : std::string(subject);
}

void InputRecorder::withhold(const Array& secrets) {
  if (secrets.empty()) return;
  const Secrecy in_questions(secrets);
  Secrecy in_names;
  each_leaf(
      Value::array(secrets),
      [&](const Value& leaf) {
        if (leaf.is_string() && !is_common_word(leaf.as_string())) in_names.add(leaf.as_string());
      },
      HashKeys::Skipped);
  const auto holds_secret = [&](const std::string& input) {
    const Secrecy& secrecy = input.front() == static_cast<char>(Input::Store) ? in_questions : in_names;
    return secrecy.conceal(std::string_view(input)) != input;
  };
  if (std::ranges::any_of(report_.own, holds_secret)) add(Input::Outside, "", false);
  if (std::ranges::any_of(report_.lasting, holds_secret)) add(Input::Outside, "", true);
}

InputReport InputRecorder::take_report() {
  own_.clear();
  report_.identity = identity;
  report_.worker = getpid();
  report_.lasting_before = lasting_.size() - report_.lasting.size();
  report_.store_answers = std::exchange(store_.questions, {});
  return std::exchange(report_, {});
}

}  // namespace bunraku::preview
