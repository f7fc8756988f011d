#include "preview/reach/program_inputs.h"

#include <algorithm>

#include "support/file_access.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kSystemPrograms[] = {"/bin", "/sbin", "/usr/bin", "/usr/sbin"};

bool is_interpreter(std::string_view path) {
  return Regex::get(R"(\A(?:\w*sh|env|awk|perl|php|python|ruby)[\d.]*\z)").matches(base_name(path));
}

/// What these print is taken to depend on their arguments, on the files that those name, and on chance.
bool is_system_tool(std::string_view path) {
  return contains(kSystemPrograms, parent_path(path)) && !is_interpreter(path);
}

std::vector<std::string> first_groups(std::initializer_list<std::string_view> patterns, std::string_view command) {
  std::vector<std::string> found;
  const std::string text = utf8::scrub(command);
  for (const std::string_view pattern : patterns)
    Regex::get(pattern).each_match(text, [&](const Match& match) { found.emplace_back(match.group(1).value_or("")); });
  return found;
}

/// All that might be a path: each word as a shell would see it, then what is in quotes, and each whole argument.
std::vector<std::string> paths_in(std::string_view command) {
  return first_groups({R"(([^\0\s'"`=:,;|&<>()]+))", R"re(['"]([^\0'"]+)['"])re", R"(([^\0]+))"}, command);
}

/// A program sees one side's code only if it is led there.
bool leads_into_code(const CodeTree& tree, std::string_view command, const std::vector<std::string>& files) {
  const std::string unescaped = replace_all(command, "\\", "");
  const auto is_in_code = [&](const std::string& path) {
    return !tree.portable(tree.paths().resolved(path)).starts_with('/');
  };
  return contains(unescaped, tree.repository().top()) || tree.relative(unescaped) != unescaped ||
         std::ranges::any_of(files, is_in_code);
}

}  // namespace

std::vector<std::pair<Input, std::string>> inputs_of_program(const CodeTree& tree, std::string_view site,
                                                             std::string_view command) {
  std::vector<std::string> files = paths_in(command);
  if (files.empty()) return {};
  const std::string name = files.front();
  const bool is_whole_word = name == command.substr(0, command.find('\0'));
  // All that is learnt from a program that is not there is that.
  if (is_whole_word && name.starts_with('/') && !is_visible(name)) return {{Input::Format, name}};
  const std::string program = files.front() = which(name).value_or(name);
  std::erase_if(files, [](const std::string& path) { return !is_visible(path); });

  std::vector<std::pair<Input, std::string>> inputs;
  inputs.reserve(files.size());
  for (const std::string& path : files) inputs.emplace_back(Input::Contents, path);
  for (std::string& variable : first_groups({R"(\$\{?([A-Z_]+)\b)"}, command))
    inputs.emplace_back(Input::Variable, std::move(variable));
  // Tools such as timeout and sudo run another program.
  const auto is_own_program = [](const std::string& path) { return !is_system_tool(path) && which(path); };
  if (!is_system_tool(program) || std::ranges::any_of(files, is_own_program)) inputs.emplace_back(Input::Outside, "");
  // An interpreter with no arguments reads its script from a pipe.
  if (leads_into_code(tree, command, files) || (name == command && is_interpreter(program)))
    inputs.emplace_back(Input::Unknown, "");
  inputs.emplace_back(Input::Chance, site);
  return inputs;
}

}  // namespace bunraku::preview
