#include "facts/custom_index.h"

#include <algorithm>

#include "support/file_access.h"
#include "support/files.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

struct RubyArgument {
  std::string_view start;  ///< As much of its text as is fixed.
  bool whole = false;
};

/// The first argument of a call, given the source that follows the method's name.
RubyArgument first_ruby_argument(std::string_view source) {
  source = trim(without_prefix(trim(source), "("));
  const bool symbol = source.starts_with(':');
  if (symbol) source.remove_prefix(1);
  std::string_view text;
  if (source.starts_with('"') || source.starts_with('\'')) {
    const size_t end = source.find_first_of("\"'#\\%", 1);
    text = source.substr(1, end - 1);
    if (end == std::string_view::npos || source[end] != source[0]) return {text, false};
    source.remove_prefix(end + 1);
  } else if (symbol) {
    text = source.substr(0, std::find_if_not(source.begin(), source.end(), is_word) - source.begin());
    source.remove_prefix(text.size());
  } else {
    return {};
  }
  source = without_prefix(source, ".to_sym");
  source.remove_prefix(std::min(source.find_first_not_of(" \t"), source.size()));
  if (source.empty() || contains("),;#{\r\n", source.substr(0, 1))) return {text, true};
  for (const std::string_view keyword : {"do", "if", "unless"}) {
    if (source.starts_with(keyword)) return {text, true};
  }
  return {source.starts_with('+') ? text : "", false};
}

std::string without_comment_lines(std::string_view text) {
  std::string code;
  for (const std::string_view line : split(text, "\n")) {
    if (!trim(line).starts_with('#') || contains(line, "#{")) code.append(line).push_back('\n');
  }
  return code;
}

/// The source after each use of `word` that is not part of a longer name.
std::vector<std::string_view> ruby_uses(std::string_view text, std::string_view word) {
  std::vector<std::string_view> uses;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::string_view rest = text.substr(at + word.size());
    const bool joined = at > 0 && is_word(word[0]) && is_word(text[at - 1]);
    if (!joined && (rest.empty() || !is_word(rest[0]))) uses.push_back(rest);
  }
  return uses;
}

}  // namespace

CustomFactIndex::CustomFactIndex(const std::vector<std::string>& directories) {
  StringSet seen;
  for (const std::string& given : directories) {
    const std::string directory = absolute_path(given);
    if (!seen.insert(directory).second) continue;
    libraries_.emplace_back(parent_path(directory));
    if (!examine_path(directory)) continue;
    for (const std::string& name : list_directory(directory)) {
      std::string path = join_path(directory, name);
      if (name.ends_with(".rb") && !name.starts_with('.') && is_file(path)) files_.push_back(std::move(path));
    }
  }
}

bool CustomFactIndex::may_define(std::string_view name) {
  if (scanned_.empty()) {
    for (const std::string& file : files_) {
      // A fact file in which we see no fact must make them in some way that we do not know.
      if (!scan_file(file)) prefixes_.emplace_back();
    }
  }
  return names_.contains(name) ||
         std::ranges::any_of(prefixes_, [&](const std::string& prefix) { return name.starts_with(prefix); });
}

bool CustomFactIndex::scan_file(const std::string& path) {
  check_stack();
  const auto [entry, added] = scanned_.try_emplace(path, false);
  bool& defines = entry->second;
  if (!added) return defines;
  const std::string text = without_comment_lines(read_file(path));
  defines = scan_definitions(text);
  defines |= scan_requires(text, path);
  return defines;
}

bool CustomFactIndex::scan_definitions(std::string_view text) {
  bool found = false;
  // Any receiver counts, since Facter may be reached through a variable.
  for (const std::string_view method : {".add", "::add", "define_fact"}) {
    for (const std::string_view rest : ruby_uses(text, method)) {
      const RubyArgument name = first_ruby_argument(rest);
      if (name.whole) {
        names_.insert(ascii_lower(name.start));
      } else {
        prefixes_.push_back(ascii_lower(name.start));
      }
      found = true;
    }
  }
  for (const std::string_view method :
       {"eval", "instance_eval", "Facter.send", "Facter.public_send", "Kernel.load", "\nload"}) {
    if (!ruby_uses(text, method).empty()) prefixes_.emplace_back();
  }
  return found;
}

bool CustomFactIndex::scan_requires(std::string_view text, const std::string& path) {
  bool found = false;
  const auto follow = [&](std::string_view method, const std::vector<std::string>& directories) {
    for (const std::string_view rest : ruby_uses(text, method)) {
      const RubyArgument name = first_ruby_argument(rest);
      if (!name.whole) prefixes_.emplace_back();
      for (const std::string& directory : directories) {
        const std::string file = absolute_path(name.start, directory) + (name.start.ends_with(".rb") ? "" : ".rb");
        if (name.whole && is_file(file)) found |= scan_file(file);
      }
    }
  };
  follow("require", libraries_);
  follow("require_relative", {std::string(parent_path(path))});
  return found;
}

}  // namespace bunraku::facts
