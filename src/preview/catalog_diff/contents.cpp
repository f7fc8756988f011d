#include "preview/catalog_diff/contents.h"

#include <algorithm>
#include <climits>
#include <unordered_set>

#include "support/digest.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/line_diff.h"
#include "support/packing.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

using Form = Snapshot::Form;
using Style = AttributeChange::Style;
using LineSet = std::unordered_set<std::string_view>;

/// A longer string is shown by its size and digest.
constexpr size_t kLargestShownText = 4 << 20;
/// Longer data gets a line for each member, and a diff.
constexpr size_t kLongestInlineData = 60;
constexpr std::string_view kUnstableLine = "(unstable)\n";

Value parse_content_data(std::string_view json) { return parse_json(json, "", {.max_nesting = INT_MAX}); }

bool has_form(const MaybeContent& content, Form form) { return content && content->form == form; }

bool is_binary(const MaybeContent& content) {
  return content && (content->form == Form::Bytes || content->text.size() > kLargestShownText ||
                     content->text.find('\0') != std::string::npos || utf8::find_invalid(content->text));
}

std::optional<std::string> summary_of(const MaybeContent& content, bool secret) {
  if (!content) return std::nullopt;
  if (content->form == Form::MissingSource) return "(the source does not exist)";
  if (content->form == Form::Directory) return "(a directory)";
  return secret ? "(Sensitive)" : size_and_digest(content->text);
}

AttributeChange summarise(std::string_view name, const MaybeContent& before, const MaybeContent& after, bool secret) {
  AttributeChange change{std::string(name), Style::Summary, summary_of(before, secret), summary_of(after, secret)};
  if (secret && change.before == change.after) change.after = "(Sensitive, changed)";
  return change;
}

void conceal_content(MaybeContent& content, const Secrecy& secrecy, bool or_parts) {
  if (!content) return;
  content->text = content->form == Form::Data ? to_json(secrecy.conceal(parse_content_data(content->text), or_parts))
                                              : secrecy.conceal(std::string_view(content->text), or_parts);
}

std::string text_as_lines(const MaybeContent& content) {
  if (!content) return "";
  return content->form == Form::Data ? to_pretty_json(parse_content_data(content->text)) + "\n" : content->text;
}

bool needs_lines(std::string_view name, const MaybeContent& content) {
  if (!content || content->text.empty()) return false;
  if (content->form == Form::Data) return content->text.size() > kLongestInlineData;
  return name == "content" || contains(content->text, "\n");
}

std::optional<std::string> content_as_json(const MaybeContent& content) {
  if (!content) return std::nullopt;
  return content->form == Form::Data ? content->text : to_json(Value::string(content->text));
}

AttributeChange describe_one(std::string_view name, MaybeContent before, MaybeContent after, const Secrecy& secrecy,
                             bool of_container) {
  const auto either = [&](Form form) { return has_form(before, form) || has_form(after, form); };
  if (either(Form::Secret)) return summarise(name, before, after, true);
  if (either(Form::MissingSource) || either(Form::Directory) || is_binary(before) || is_binary(after))
    return summarise(name, before, after, false);
  conceal_content(before, secrecy, of_container);
  conceal_content(after, secrecy, of_container);
  if (before && after && before->form == after->form && before->text == after->text)
    return summarise(name, before, after, true);
  AttributeChange change{.name = std::string(name)};
  if (needs_lines(name, before) || needs_lines(name, after))
    change.diff = unified_diff(text_as_lines(before), text_as_lines(after));
  if (change.diff.empty()) return {change.name, Style::Value, content_as_json(before), content_as_json(after)};
  change.style = Style::Diff;
  return change;
}

std::vector<AttributeChange> describe_directories(std::string_view name, const std::string& before,
                                                  const std::string& after, const Secrecy& secrecy) {
  const std::vector<std::string> old_files = files_below(before);
  const std::vector<std::string> new_files = files_below(after);
  std::vector<std::string> paths;
  std::set_union(old_files.begin(), old_files.end(), new_files.begin(), new_files.end(), std::back_inserter(paths));
  std::vector<AttributeChange> changes;
  for (const std::string& path : paths) {
    const auto load = [&](const std::string& directory, const std::vector<std::string>& files) -> MaybeContent {
      if (!std::binary_search(files.begin(), files.end(), path)) return std::nullopt;
      return Content{.text = read_directory_entry(join_path(directory, path))};
    };
    MaybeContent old_file = load(before, old_files);
    MaybeContent new_file = load(after, new_files);
    if (old_file == new_file) continue;
    changes.push_back(describe_one(name, std::move(old_file), std::move(new_file), secrecy, false));
    changes.back().path = path;
  }
  return changes;
}

/// One compile's value as a set of lines. What cannot be shown line by line is one line.
struct CompiledLines : NonCopyable {
  explicit CompiledLines(const MaybeContent& content) : text(text_as_lines(content)) {
    if (!content) return;
    if (is_binary(content) || text.empty()) {
      lines.insert(text);
    } else {
      for (const std::string_view line : lines_with_ends(text)) lines.insert(line);
    }
    if (!content->hidden.empty()) lines.insert(content->hidden);
  }

  size_t count_absent_from(const CompiledLines& other) const {
    return std::ranges::count_if(lines, [&](std::string_view line) { return !other.lines.contains(line); });
  }

  std::string text;
  LineSet lines;
};

/// One side's two compiles.
struct SideLines {
  CompiledLines latest;
  CompiledLines earlier;

  /// Whether both compiles have the line, and neither of the other side's has.
  bool alone_has(std::string_view line, const SideLines& other) const {
    return earlier.lines.contains(line) && !other.latest.lines.contains(line) && !other.earlier.lines.contains(line);
  }
  size_t count_own(const SideLines& other) const {
    return std::ranges::count_if(latest.lines, [&](std::string_view line) { return alone_has(line, other); });
  }
};

void mark_unstable_lines(MaybeContent& content, const SideLines& own, const SideLines& other) {
  if (!content || (content->form != Form::Text && content->form != Form::Data) || is_binary(content)) return;
  std::string marked;
  for (const std::string_view line : lines_with_ends(own.latest.text))
    marked += other.latest.lines.contains(line) || own.alone_has(line, other) ? line : kUnstableLine;
  if (marked != own.latest.text) content = Content{Form::Text, std::move(marked), content->hidden};
}

/// The lines that the control lacks. It has those of a value that could not be altered, which `secrecy` knows.
std::vector<std::string> derived_lines(const ControlledContent& side, const Secrecy& secrecy) {
  std::vector<std::string> derived;
  if (side.control == nullptr || has_form(side.content, Form::Directory)) return derived;
  const CompiledLines real(side.content);
  const CompiledLines control(*side.control);
  for (const std::string_view line : real.lines) {
    if (line == kUnstableLine || line == side.content->hidden) continue;
    if (!control.lines.contains(line) || secrecy.conceal(line) != line) derived.emplace_back(line);
  }
  return derived;
}

void redact_lines(MaybeContent& content, const std::vector<std::string>& lines) {
  if (!content) return;
  const LineSet redacted(lines.begin(), lines.end());
  const std::string text = text_as_lines(content);
  content = Content{Form::Text, "", content->hidden};
  for (const std::string_view line : lines_with_ends(text))
    content->text += redacted.contains(line) ? fmt::format("{}\n", Secrecy::kRedacted) : std::string(line);
}

}  // namespace

MaybeContent load_content(const Snapshot& snapshot, const std::optional<Snapshot::Attribute>& attribute) {
  if (!attribute) return std::nullopt;
  if (attribute->form != Form::File && attribute->form != Form::Directory)
    return Content{attribute->form, std::string(attribute->text), std::string(attribute->hidden)};
  const std::string path(snapshot.source_path(attribute->text));
  return attribute->form == Form::Directory ? Content{Form::Directory, path} : Content{Form::Text, read_file(path)};
}

bool keep_steady_parts(MaybeContent& before, MaybeContent& after, const MaybeContent* earlier_before,
                       const MaybeContent& earlier_after) {
  const SideLines old_side{CompiledLines(before), CompiledLines(earlier_before != nullptr ? *earlier_before : before)};
  const SideLines new_side{CompiledLines(after), CompiledLines(earlier_after)};
  // A catalog that cannot be made again is taken to have as many lines of chance as ours has.
  const size_t excused = earlier_before != nullptr ? 0 : new_side.latest.count_absent_from(new_side.earlier);
  if (new_side.count_own(old_side) == 0 && old_side.count_own(new_side) <= excused) return false;
  mark_unstable_lines(before, old_side, new_side);
  mark_unstable_lines(after, new_side, old_side);
  return true;
}

void conceal_derived_lines(ControlledContent before, ControlledContent after, const Secrecy& secrecy) {
  if (has_form(before.content, Form::Secret) || has_form(after.content, Form::Secret)) return;
  std::vector<std::string> derived = derived_lines(before, secrecy);
  for (std::string& line : derived_lines(after, secrecy)) derived.push_back(std::move(line));
  if (derived.empty()) return;
  const auto can_be_shown = [&](const MaybeContent& content) {
    if (!content) return true;
    const CompiledLines own(content);
    return !is_binary(content) && own.lines.size() > 1 &&
           std::ranges::all_of(derived, [&](const std::string& line) { return own.lines.contains(line); });
  };
  const bool by_line = can_be_shown(before.content) && can_be_shown(after.content);
  for (MaybeContent* content : {&before.content, &after.content}) {
    if (by_line) redact_lines(*content, derived);
    if (!by_line && *content) (*content)->form = Form::Secret;
  }
}

std::vector<AttributeChange> describe_contents(std::string_view name, MaybeContent before, MaybeContent after,
                                               const Secrecy& secrecy, bool of_container) {
  if (has_form(before, Form::Directory) && has_form(after, Form::Directory))
    return describe_directories(name, before->text, after->text, secrecy);
  return {describe_one(name, std::move(before), std::move(after), secrecy, of_container)};
}

SourceContent examine_source(const std::string& path) {
  const auto line_if_executable = [&](const std::string& file) {
    const struct stat status = entry_status(file.empty() ? require_real_path(path) : join_path(path, file));
    return S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0 ? (file.empty() ? "." : file) + "\n" : "";
  };
  if (is_file(path))
    return {path, hex_digest(Digest::Algorithm::Sha256, read_file(path)), false, line_if_executable("")};
  if (!is_directory(path)) return {};
  std::string listing = "directory";
  std::string executables;
  for (const std::string& file : files_below(path)) {
    pack(listing, file);
    executables += line_if_executable(file);
    listing += hex_digest(Digest::Algorithm::Sha256, read_directory_entry(join_path(path, file)));
  }
  return {path, hex_digest(Digest::Algorithm::Sha256, listing), true, executables};
}

std::vector<std::string> files_below(const std::string& directory) {
  std::vector<std::string> files;
  walk_tree(directory, [&](const std::string& path, const struct stat& status) {
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) files.push_back(path);
    return base_name(path) != ".git";
  });
  std::sort(files.begin(), files.end());
  return files;
}

std::string read_directory_entry(const std::string& path) {
  const std::string target = link_target(path);
  return target.empty() ? read_file(path) : fmt::format("(a link to {})\n", target);
}

}  // namespace bunraku::preview
