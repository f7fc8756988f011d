#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku {

class Error;

inline constexpr const char* kQueryTimeout = "query-timeout";

enum class StoreAccess : uint8_t { Read, Write };

/// One connection to SQLite or PostgreSQL. schema.cpp has the tables.
///
/// A statement names its parameters `$1`, `$2` and so on. Parameters and columns are Undef (NULL), Boolean, Integer,
/// Float or String; JSON comes and goes as a String. SQLite gives a Boolean only for a column that is declared as one,
/// and otherwise 0 or 1. Text is compared and sorted by bytes in both, and passes through `storable_text`.
///
/// Failures throw Error: "store-unavailable" if the database cannot be reached, "store-busy" if others hold it for too
/// long, and "store-failed" for the rest. A broken connection, or one that came through `fork`, is made anew.
///
/// A statement must leave nothing in PostgreSQL's session: a pooler gives each transaction whichever session is free.
class Database {
 public:
  enum class Dialect : uint8_t { Sqlite, Postgresql };
  using Row = Array;

  virtual ~Database() = default;
  virtual Dialect dialect() const = 0;
  /// For messages: it has no password.
  virtual const std::string& name() const = 0;

  /// Runs one statement, and calls `visit`, which must not use this database, for each row.
  virtual void each_row(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) = 0;
  void execute(std::string_view sql, const Array& parameters = {});
  std::vector<Row> rows(std::string_view sql, const Array& parameters = {});
  std::optional<Row> first_row(std::string_view sql, const Array& parameters = {});
  /// Runs `head VALUES (..), (..) tail` for all of `values`, a few rows at a time.
  void insert(std::string_view head, const std::vector<Row>& values, std::string_view tail = "");

  /// Runs `work` whole or not at all, and returns once it is on disk. After a deadlock or a broken connection `work`
  /// runs again, perhaps though it had been committed, so doing it twice must be harmless. Inside another
  /// transaction it is only a part of that one.
  virtual void write(FunctionRef<void()> work) = 0;
  /// A `write` of one statement. Gives the rows that it returns.
  std::vector<Row> change(std::string_view sql, const Array& parameters);
  /// Runs `work`, whose statements all see one moment. It too may run again.
  virtual void read(FunctionRef<void()> work) = 0;
  /// Inside `write`: waits for, and holds until the end, the lock of this number. SQLite has one writer anyway.
  virtual void lock(int64_t number, bool shared) = 0;

  /// For a process that clients are queuing for. It waits `seconds` for a lock, in place of a minute. Once such a wait
  /// has timed out, further waits are very short until a write succeeds, so that the queue keeps moving.
  void limit_waits(double seconds) { wait_limit_ = seconds; }

  /// Runs `work`, outside any transaction. Once `seconds` have passed, the database stops its statement, which throws
  /// Error `kQueryTimeout`. 0 is no limit.
  void within(double seconds, FunctionRef<void()> work);

 protected:
  /// Nothing outside `within`. It is negative once the time has passed.
  std::optional<double> seconds_left() const;
  Error out_of_time() const;
  bool waits_are_limited() const { return wait_limit_.has_value(); }
  /// In seconds.
  double lock_timeout() const;
  void note_lock_timeout();
  void note_commit() { short_waits_until_ = 0; }

 private:
  std::optional<double> wait_limit_;
  double short_waits_until_ = 0;
  double time_limit_ = 0;
  double deadline_ = 0;
};

/// Whether the store is locked or down, so that the same call may work later.
bool is_store_outage(const Error& error);

bool is_postgresql_url(std::string_view location);

/// `location` is a `postgresql://` URL or a file. Only Write makes a missing file. Null if Read finds no file.
std::unique_ptr<Database> open_database(const std::string& location, StoreAccess access);
std::unique_ptr<Database> open_sqlite(const std::string& path, StoreAccess access);
std::unique_ptr<Database> open_postgresql(const std::string& url, StoreAccess access);
std::unique_ptr<Database> open_memory_database();

/// For the result of a condition, which SQLite gives as a number. NULL is false.
inline bool column_boolean(const Value& column) {
  return column.is_integer() ? column.as_integer() != 0 : column.truthy();
}

/// `text` with U+FFFD for each NUL and each byte that is not UTF-8, since PostgreSQL takes neither.
std::string storable_text(std::string_view text);
/// Plain data as the JSON columns hold it: compact, with keys sorted by bytes at every depth, and storable text.
std::string storable_json(const Value& data);

}  // namespace bunraku
