#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "console/page.h"
#include "console/wording.h"

// The parts from which pages are made. assets/console.css has their classes.
namespace bunraku::console {

Html link(const Url& url, const Html& content);
/// `url` gives CSV, which the script fetches with the token and saves.
Html download_link(const Url& url);
Html code(std::string_view text);
Html faint(const Html& content);
/// Text of any length, in the type of code. What is long is folded, and what is very long is cut.
Html long_text(std::string_view text);
/// Plain data as `long_text`. `kHidden` is set apart from a real value.
Html value_text(const Value& value);
/// "site.pp:12", with the path from the environment's directory. Empty without a file.
Html file_and_line(std::string_view file, int64_t line);
/// "5 minutes ago", with the exact time on hovering.
Html relative_time(EpochMillis time, EpochMillis now);

/// A state as a sign and a word. `tone` is the state of a node whose colour and sign it has.
Html badge(std::string_view tone, const Html& words);
inline Html badge(std::string_view state) { return badge(state, state); }
/// What a state of a node means, in a few words.
std::string_view meaning_of(std::string_view state);

/// The page's `h1`, with a line below it and controls beside it.
Html heading(const Html& title, const Html& about = {}, const Html& beside = {});
Html panel(std::string_view title, const Html& content, const Html& beside = {});
/// What stands in place of a list that is empty.
Html nothing(const Html& words);
Html error_box(const Error& error);

struct Property {
  std::string_view name;
  Html value;  ///< If it is empty, the property is left out.
};
Html properties(const std::vector<Property>& items);

struct Choice {
  Html words;
  Url url;
  bool chosen = false;
};
/// Links to the views of one thing.
Html tabs(std::string_view label, const std::vector<Choice>& choices);
/// Links that narrow a list.
Html chips(std::string_view label, const std::vector<Choice>& choices);

/// For a form that narrows a page: the fields of `url` that say what the page is of, and its order.
Html hidden_fields(const Url& url);
/// The field `q`, which narrows the page as it is typed.
Html search_field(const Url& url, std::string_view label);
Html search_form(const Url& url, std::string_view label);

class Table {
 public:
  struct Column {
    Html heading;
    /// Classes of its cells: "number", "tight" (never wrapped), and "wide" (dropped on a narrow screen).
    std::string_view style;
    std::string_view sorted;  ///< "ascending", "descending" or nothing.
  };

  Table(std::string_view label, std::vector<Column> columns) : label_(label), columns_(std::move(columns)) {}
  /// A refresh knows a row by its `key`, which is sent and so must hold no secret.
  void add(std::string_view key, const std::vector<Html>& cells);
  bool empty() const { return rows_.empty(); }
  /// Without rows, it is `nothing(if_empty)`.
  Html html(const Html& if_empty = "Nothing matches.") const;

 private:
  std::string_view label_;
  std::vector<Column> columns_;
  Html rows_;
};

/// The number in a field of `url`, from 1.
size_t page_number(const Url& url, std::string_view field = "page");
/// Links to the pages before and after the one that `url` names.
Html page_links(const Url& url, const Html& position, bool has_more, std::string_view field = "page");

/// One page of a list. A number past the end means the last.
class Paging {
 public:
  Paging(const Url& url, size_t total, size_t size = 100, std::string_view field = "page");

  template <class Item>
  std::span<const Item> of(const std::vector<Item>& items) const {
    return std::span(items).subspan(begin_, end_ - begin_);
  }
  /// Empty if the list has one page.
  Html links() const;

 private:
  Url url_;
  std::string_view field_;
  size_t total_;
  size_t begin_;
  size_t end_;
};

}  // namespace bunraku::console
