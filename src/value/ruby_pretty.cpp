#include "value/ruby_pretty.h"

#include <algorithm>

#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// `indent` is that of the lines that a value may break into, and `after` the width that must fit behind it.
class RubyPrettyPrinter {
 public:
  std::string print(const Value& value) {
    write(value, 0, 0);
    return std::move(out_);
  }

 private:
  static constexpr size_t kWidth = 79;

  /// A string of several lines is shown as their sum.
  static std::vector<std::string> quoted_lines(std::string_view text) {
    std::vector<std::string> lines;
    do {
      const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
      lines.push_back(ruby_quote(text.substr(0, length)));
      text.remove_prefix(length);
    } while (!text.empty());
    return lines;
  }

  static void append_one_line(std::string& out, const Value& value) {
    if (value.is_container()) return append_container(out, value, "=>", append_one_line);
    out += value.is_string() ? join(quoted_lines(value.as_string()), " + ") : ruby_inspect(value);
  }

  bool write_if_it_fits(const Value& value, size_t after) {
    std::string text;
    append_one_line(text, value);
    const size_t column = utf8::count(std::string_view(out_).substr(out_.rfind('\n') + 1));
    if (column + utf8::count(text) + after > kWidth) return false;
    out_ += text;
    return true;
  }

  void write(const Value& value, size_t indent, size_t after) {
    if (write_if_it_fits(value, after)) return;
    if (value.is_string()) {
      out_ += join(quoted_lines(value.as_string()), " +\n" + std::string(indent, ' '));
    } else if (value.is_array()) {
      write_array(value.as_array(), indent + 1, after + 1);
    } else if (value.is_hash()) {
      write_hash(value.as_hash(), indent + 1, after + 1);
    } else {
      out_ += ruby_inspect(value);
    }
  }

  void write_array(const Array& items, size_t indent, size_t after) {
    out_ += '[';
    for (const Value& item : items) {
      if (&item != items.data()) out_.append(",\n").append(indent, ' ');
      write(item, indent, &item == &items.back() ? after : 1);
    }
    out_ += ']';
  }

  void write_hash(const Hash& entries, size_t indent, size_t after) {
    out_ += '{';
    for (const Hash::Entry& entry : entries) {
      if (&entry != entries.begin()) out_.append(",\n").append(indent, ' ');
      append_one_line(out_, entry.key);
      out_ += "=>";
      const size_t behind = &entry + 1 == entries.end() ? after : 1;
      if (write_if_it_fits(entry.value, behind)) continue;
      out_.append("\n").append(indent + 1, ' ');
      write(entry.value, indent + 1, behind);
    }
    out_ += '}';
  }

  std::string out_;
};

}  // namespace

std::string ruby_pretty(const Value& value) { return RubyPrettyPrinter().print(value); }

}  // namespace bunraku
