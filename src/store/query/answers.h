#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "store/query/translation.h"

// Runs a query, and gives its rows as values or as JSON.
namespace bunraku::pql {

/// Of an answer that is held whole.
constexpr int64_t kMostRows = 1'000'000;
/// What a streamed answer holds before it is passed on.
constexpr size_t kDrainBytes = size_t{256} << 10;

/// It lasts only for the call that it is given to.
class AnswerRow {
 public:
  AnswerRow(const Statement& statement, const std::vector<std::string>& openings, const Database::Row& row)
      : statement_(statement), openings_(openings), row_(row) {}

  Value field(size_t column) const;
  Value to_value() const;
  void append_field(std::string& json, size_t column) const;
  void append_object(std::string& json) const;

 private:
  const Statement& statement_;
  const std::vector<std::string>& openings_;  ///< The JSON that comes before each field's value.
  const Database::Row& row_;
};

/// Unless `streamed`, it throws Error "query-too-large" for an answer that is too large to be held.
void each_answer_row(Database& database, const Query& query, bool streamed, FunctionRef<void(const AnswerRow&)> visit);
/// How many rows the query has without its paging.
int64_t count_answer_rows(Database& database, const Query& query);

/// Writes a JSON array into `out`, an item at a time. If there is a `drain`, it empties `out` whenever that is full.
class ArrayWriter {
 public:
  ArrayWriter(std::string& out, bool pretty, std::function<void()> drain)
      : out_(out), pretty_(pretty), drain_(std::move(drain)) {}

  bool streams() const { return static_cast<bool>(drain_); }
  /// `write` adds the item's JSON to the string.
  void add(FunctionRef<void(std::string&)> write);
  void finish();

 private:
  std::string& out_;
  bool pretty_;
  std::function<void()> drain_;
  bool empty_ = true;
};

/// Stored JSON, indented.
std::string pretty_json(std::string_view json);

}  // namespace bunraku::pql
