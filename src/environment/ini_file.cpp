#include "environment/ini_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/invisible.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// A path may be followed by `{owner = service, mode = 640}`.
std::pair<std::string_view, std::string_view> split_file_options(std::string_view value) {
  const size_t open = value.rfind('{');
  if (open == std::string_view::npos || !value.ends_with('}')) return {value, ""};
  const std::string_view options = without_suffix(value.substr(open + 1), "}");
  const std::string_view first = trim(options.substr(0, options.find('=')));
  if (first != "owner" && first != "group" && first != "mode") return {value, ""};
  return {trim(value.substr(0, open)), options};
}

}  // namespace

std::string_view unquote_setting(std::string_view text) {
  if (text.starts_with('"') || text.starts_with('\'')) text.remove_prefix(1);
  if (text.ends_with('"') || text.ends_with('\'')) text.remove_suffix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

IniFile::IniFile(std::string path, Dialect dialect) : path_(std::move(path)), puppetdb_(dialect == Dialect::PuppetDb) {
  if (!path_exists(path_)) return;
  const std::string text = read_text_file(path_);
  if (contains(text, "\r\n")) line_end_ = "\r\n";
  std::vector<std::string_view> lines = split(text, "\n");
  if (text.ends_with('\n')) lines.pop_back();
  for (const std::string_view line : lines) {
    const std::string_view first_section = puppetdb_ ? "" : "main";
    lines_.push_back(parse_line(without_suffix(line, "\r"), lines_.empty() ? first_section : lines_.back().section));
  }
}

IniFile::Line IniFile::parse_line(std::string_view text, std::string_view section) const {
  Line line{.text = std::string(text), .section = std::string(section)};
  const std::string_view content = trim(text);
  const size_t equals = text.find('=');
  if (content.empty() || content.starts_with('#') || (puppetdb_ && content.starts_with(';'))) return line;
  const bool bracketed = content.starts_with('[') && content.ends_with(']');
  const std::string_view heading = bracketed ? content.substr(1, content.size() - 2) : "";
  if (contains(content, "\r")) {
    line.kind = LineKind::Malformed;
  } else if (bracketed && (puppetdb_ || consists_of(heading, is_word))) {
    line.kind = LineKind::Heading;
    line.section = trim(heading);
  } else {
    line.name = trim(text.substr(0, equals));
    line.kind =
        equals != std::string_view::npos && consists_of(line.name, is_word) ? LineKind::Setting : LineKind::Malformed;
    line.value_offset = std::min(text.find_first_not_of(" \t", equals + 1), text.size());
  }
  return line;
}

std::vector<IniFile::Entry> IniFile::entries() const {
  std::vector<Entry> entries;
  int number = 0;
  const auto here = [&] { return location_at_line(path_, number); };
  for (const Line& line : lines_) {
    ++number;
    // A comment that ends in a lone carriage return would swallow the rest of the file.
    if (contains(trim(line.text), "\r")) {
      throw Error("settings-line-ends", "lines here end with a carriage return alone; save the file with LF or CRLF")
          .at(here());
    }
    if (line.kind == LineKind::Malformed) {
      throw Error("settings-syntax", "this line is not 'name = value', '[section]' or a '#' comment").at(here());
    }
    if (line.kind != LineKind::Setting) continue;
    if (utf8::find_invalid(line.text))
      throw Error("file-encoding", "this line is not UTF-8; save the file as UTF-8").at(here());
    const std::string_view written = trim(std::string_view(line.text).substr(line.value_offset));
    const std::string_view value = puppetdb_ ? written : unquote_setting(written);
    if (has_invisible_edge(value)) warn_of_invisible_character(here());
    const auto [bare, options] = puppetdb_ ? std::pair(value, std::string_view()) : split_file_options(value);
    entries.push_back({line.section, line.name, std::string(bare), here(), std::string(options)});
  }
  return entries;
}

void IniFile::set(std::string_view section, std::string_view name, std::string_view value) {
  if (value.find_first_of("\r\n") != std::string_view::npos) {
    throw Error("setting-has-line-break", "the value of '{}' must be on one line", name);
  }
  std::optional<size_t> last;
  for (size_t i = 0; i < lines_.size(); ++i) {
    Line& line = lines_[i];
    if (line.section != section || line.kind == LineKind::Blank) continue;
    if (line.kind == LineKind::Setting && line.name == name) {
      line.text = line.text.substr(0, line.value_offset).append(value);
      return;
    }
    last = i;
  }
  if (!last) {
    last = lines_.size();
    lines_.push_back(parse_line(fmt::format("[{}]", section), section));
  }
  lines_.insert(lines_.begin() + static_cast<ptrdiff_t>(*last + 1),
                parse_line(fmt::format("{} = {}", name, value), section));
}

std::optional<std::string> IniFile::remove(std::string_view section, std::string_view name) {
  std::optional<std::string> removed;
  std::erase_if(lines_, [&](const Line& line) {
    if (line.kind != LineKind::Setting || line.section != section || line.name != name) return false;
    if (!removed) removed = trim(line.text);
    return true;
  });
  return removed;
}

void IniFile::save() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).append(line_end_);
  const std::string target = real_path_of(path_).value_or("");
  struct stat status{};
  if (stat(target.c_str(), &status) != 0) {
    make_parent_directories(path_);
    write_file_atomically(path_, text);
    return;
  }
  write_file_atomically(target, text, status.st_mode & 0777, {.keep_owner = true});
}

}  // namespace bunraku
