#include "preview/reach/input_recorder.h"

#include <unistd.h>

#include <algorithm>

#include "facts/facts.h"
#include "preview/secrecy.h"
#include "support/file_access.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// What these print is taken to depend on their arguments, on the files that those name, and on chance.
constexpr std::string_view kSystemPrograms[] = {"/bin", "/sbin", "/usr/bin", "/usr/sbin"};
constexpr std::string_view kInterpreters = R"(\A(?:\w*sh|env|awk|perl|php|python|ruby)[\d.]*\z)";
/// The defaults of other settings follow from these, or from the machine's name, which CI changes for each job.
constexpr std::string_view kRootSettings[] = {"basemodulepath", "codedir", "confdir",
                                              "hiera_config",   "vardir",  "vendormoduledir"};
/// These say where this run keeps things, and a record serves in any checkout.
constexpr std::string_view kOwnSettings[] = {"environmentpath", "preview_cache"};
/// A shorter one, such as "admin", is in the names of files and keys by chance.
constexpr size_t kShortestSecretInName = 10;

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

/// All that might be a path: each word as a shell would see it, then what is in quotes, and each whole argument.
std::vector<std::string> paths_in(std::string_view arguments) {
  std::vector<std::string> words;
  const std::string text = utf8::scrub(arguments);
  for (const char* pattern : {R"(([^\0\s'"`=:,;|&<>()]+))", R"re(['"]([^\0'"]+)['"])re", R"(([^\0]+))"})
    Regex::get(pattern).each_match(text, [&](const Match& word) { words.emplace_back(word.group(1).value_or("")); });
  return words;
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
  if (input == Input::Program) {
    const size_t end = subject.find('\0');
    return add_program(subject.substr(0, end), subject.substr(end + 1), lasting);
  }
  if (input == Input::Chance) return add_chance(subject, lasting);
  add_once(input, subject, lasting);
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

/// A program sees one side's code only if it is led there. The command itself may hold secrets, and is not kept.
void InputRecorder::add_program(std::string_view site, std::string_view command, bool lasting) {
  const Use unlogged(nullptr);
  std::vector<std::string> words = paths_in(command);
  if (words.empty()) return;
  words.front() = which(words.front()).value_or(words.front());
  // All that is learnt from a program that is not there is that.
  if (words.front().starts_with('/') && words.front() == command.substr(0, command.find('\0')) &&
      !is_visible(words.front()))
    return add(Input::Format, words.front(), lasting);
  if (!contains(kSystemPrograms, parent_path(words.front()))) add(Input::Outside, "", lasting);
  const bool is_interpreted = Regex::get(kInterpreters).matches(base_name(words.front()));
  const std::string unescaped = replace_all(command, "\\", "");
  bool leads_in = contains(unescaped, tree_.repository().top()) || tree_.relative(unescaped) != unescaped;
  for (const std::string& word : words) {
    if (!is_visible(word)) continue;
    leads_in = leads_in || !tree_.portable(tree_.paths().resolved(word)).starts_with('/');
    add(Input::Contents, word, lasting);
    if (contains(kSystemPrograms, parent_path(word))) continue;
    // The file may be a script, and so a program of the site's own.
    if (is_file(word) && (is_interpreted || which(word).has_value())) add(Input::Outside, "", lasting);
  }
  if (leads_in) add(Input::Unknown, "", lasting);
  add_chance(site, lasting);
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
        if (leaf.string_or().size() >= kShortestSecretInName) in_names.add(leaf.as_string());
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
