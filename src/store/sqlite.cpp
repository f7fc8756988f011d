#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <exception>

#include "store/database.h"
#include "store/query/jsonb.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/non_copyable.h"
#include "support/ranges.h"
#include "support/string_map.h"

namespace bunraku {
namespace {

constexpr const char* kInMemory = ":memory:";
constexpr mode_t kStoreFileMode = 0640;
constexpr size_t kMostKeptStatements = 200;
constexpr int kStepsBetweenLooksAtClock = 1000;
constexpr int kLockPollMilliseconds = 5;

struct StatementFinalizer {
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using SqliteStatement = std::unique_ptr<sqlite3_stmt, StatementFinalizer>;

Value from_sqlite(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return Value::integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return Value::floating(sqlite3_value_double(value));
    default: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return Value::string({text, static_cast<size_t>(sqlite3_value_bytes(value))});
    }
  }
}

int64_t as_sqlite_integer(const Value& value) {
  return value.is_boolean() ? static_cast<int64_t>(value.as_boolean()) : value.as_integer();
}

int bind_to_sqlite(sqlite3_stmt* statement, int position, const Value& value) {
  if (value.is_undef()) return sqlite3_bind_null(statement, position);
  if (value.is_float()) return sqlite3_bind_double(statement, position, value.as_number());
  if (!value.is_string()) return sqlite3_bind_int64(statement, position, as_sqlite_integer(value));
  const std::string text = storable_text(value.as_string());
  return sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void return_to_sqlite(sqlite3_context* context, const Value& value) {
  if (value.is_undef()) {
    sqlite3_result_null(context);
  } else if (value.is_float()) {
    sqlite3_result_double(context, value.as_number());
  } else if (value.is_string()) {
    sqlite3_result_text64(context, value.as_string().data(), value.as_string().size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else {
    sqlite3_result_int64(context, as_sqlite_integer(value));
  }
}

/// What a function last threw, since no exception may unwind through SQLite's C frames.
std::exception_ptr& function_error() {
  static std::exception_ptr error;
  return error;
}

void call_function(sqlite3_context* context, int count, sqlite3_value** values) {
  const auto& function = *static_cast<const pql::SqlFunction*>(sqlite3_user_data(context));
  try {
    const Array arguments = vector_of<Value>(std::span(values, static_cast<size_t>(count)), from_sqlite);
    return_to_sqlite(context, arguments.at(0).is_undef() ? Value() : function.call(arguments));
  } catch (...) {
    function_error() = std::current_exception();
    sqlite3_result_error(context, "a function failed", -1);
  }
}

std::vector<bool> boolean_columns(sqlite3_stmt* statement) {
  std::vector<bool> booleans;
  for (int column = 0; column < sqlite3_column_count(statement); ++column) {
    const char* type = sqlite3_column_decltype(statement, column);
    booleans.push_back(type != nullptr && std::string_view(type) == "BOOLEAN");
  }
  return booleans;
}

class SqliteDatabase final : public Database, private NonCopyable {
 public:
  SqliteDatabase(std::string path, StoreAccess access) : path_(std::move(path)), access_(access) {}
  ~SqliteDatabase() override { disconnect(); }

  Dialect dialect() const override { return Dialect::Sqlite; }
  const std::string& name() const override { return path_; }

  void each_row(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) override {
    connect();
    // It is put back only after success, so an exception leaves no statement half run and holding a lock.
    SqliteStatement statement = take_statement(sql);
    for (int position = 1; position <= sqlite3_bind_parameter_count(statement.get()); ++position) {
      const size_t number = std::strtoul(sqlite3_bind_parameter_name(statement.get(), position) + 1, nullptr, 10);
      check(bind_to_sqlite(statement.get(), position, parameters.at(number - 1)));
    }
    step_through(statement.get(), visit);
    sqlite3_reset(statement.get());
    sqlite3_clear_bindings(statement.get());
    if (statements_.size() >= kMostKeptStatements) statements_.clear();
    statements_.emplace(sql, std::move(statement));
  }

  // A transaction that took the writer's lock only when it needed it could not wait for it.
  void write(FunctionRef<void()> work) override {
    transact("BEGIN IMMEDIATE", work);
    note_commit();
  }
  void read(FunctionRef<void()> work) override { transact("BEGIN", work); }
  void lock(int64_t /*number*/, bool /*shared*/) override {}

 private:
  void connect() {
    if (connection_ != nullptr && (process_ == getpid() || path_ == kInMemory)) return;
    disconnect();
    process_ = getpid();
    try {
      // A reader opens it for writing too, if it may, or it could not clear away the log's files when it is the last.
      check(sqlite3_open_v2(path_.c_str(), &connection_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr));
      sqlite3_busy_handler(connection_, wait_for_lock, this);
      sqlite3_progress_handler(connection_, kStepsBetweenLooksAtClock, is_out_of_time, this);
      // The file is not mapped: a table's pages are scattered, and a page fault costs more than reading a page.
      // A reader's 16 MiB of cache hold the nodes of a large fleet, which its runs are joined to in no order.
      check(run(access_ == StoreAccess::Read ? "PRAGMA query_only = ON; PRAGMA cache_size = -16384"
                                             : "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
      if (access_ == StoreAccess::Write) use_write_ahead_log();
      for (const pql::SqlFunction& function : pql::jsonb_functions()) {
        check(sqlite3_create_function(connection_, function.name, -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                      const_cast<pql::SqlFunction*>(&function), call_function, nullptr, nullptr));
      }
    } catch (const Error&) {
      disconnect();
      throw;
    }
  }

  static int is_out_of_time(void* database) {
    return static_cast<SqliteDatabase*>(database)->seconds_left().value_or(0) < 0 ? 1 : 0;
  }

  /// SQLite's own handler sleeps for up to 100 ms at a time, and so misses the gaps between another's transactions.
  static int wait_for_lock(void* database, int earlier_tries) {
    auto& self = *static_cast<SqliteDatabase*>(database);
    if (earlier_tries == 0) self.lock_deadline_ = monotonic_seconds() + self.lock_timeout();
    if (monotonic_seconds() > self.lock_deadline_) return 0;
    sqlite3_sleep(std::min(earlier_tries + 1, kLockPollMilliseconds));
    return 1;
  }

  /// With it, readers and the writer never wait for each other.
  void use_write_ahead_log() {
    const double deadline = monotonic_seconds() + lock_timeout();
    // SQLite does not wait by itself when several processes switch a new file at once.
    int result = SQLITE_BUSY;
    while ((result = run("PRAGMA journal_mode = WAL")) == SQLITE_BUSY && monotonic_seconds() <= deadline) {
      sqlite3_sleep(kLockPollMilliseconds);
    }
    check(result);
  }

  void disconnect() {
    if (connection_ == nullptr) return;
    statements_.clear();
    if (process_ != getpid()) {
      // A child holds none of its parent's locks, so it must not take itself for the last user and tidy up.
      sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    } else if (access_ == StoreAccess::Write) {
      // So that the file is whole without its log, for those who copy it, even if a reader never closes it.
      sqlite3_wal_checkpoint(connection_, nullptr);
    }
    sqlite3_close(std::exchange(connection_, nullptr));
  }

  SqliteStatement take_statement(std::string_view sql) {
    if (const auto kept = statements_.find(sql); kept != statements_.end()) {
      return std::move(statements_.extract(kept).mapped());
    }
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(connection_, sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
    return SqliteStatement(statement);
  }

  void step_through(sqlite3_stmt* statement, FunctionRef<void(const Row&)> visit) {
    const std::vector<bool> booleans = boolean_columns(statement);
    Row row(booleans.size());
    int result = sqlite3_step(statement);
    for (; result == SQLITE_ROW; result = sqlite3_step(statement)) {
      for (size_t i = 0; i < row.size(); ++i) {
        row[i] = from_sqlite(sqlite3_column_value(statement, static_cast<int>(i)));
        if (booleans[i] && row[i].is_integer()) row[i] = Value::boolean(row[i].as_integer() != 0);
      }
      visit(row);
    }
    if (function_error()) std::rethrow_exception(std::exchange(function_error(), nullptr));
    if (result != SQLITE_DONE) check(result);
  }

  void transact(const char* begin, FunctionRef<void()> work) {
    connect();
    if (sqlite3_get_autocommit(connection_) == 0) {
      work();
      return;
    }
    execute(begin);
    try {
      work();
      execute("COMMIT");
    } catch (...) {
      run("ROLLBACK");
      throw;
    }
  }

  int run(const char* script) { return sqlite3_exec(connection_, script, nullptr, nullptr, nullptr); }

  void check(int result) {
    if (result == SQLITE_OK) return;
    if (result == SQLITE_INTERRUPT) throw out_of_time();
    if (result == SQLITE_BUSY) note_lock_timeout();
    const bool unavailable = result == SQLITE_CANTOPEN || result == SQLITE_IOERR || result == SQLITE_FULL;
    const char* name = result == SQLITE_BUSY ? errors::kStoreBusy
                       : unavailable         ? errors::kStoreUnavailable
                                             : "store-failed";
    Error error(name, "cannot use the store {}: {}", path_, sqlite3_errmsg(connection_));
    if (result == SQLITE_CANTOPEN || result == SQLITE_READONLY) {
      error.note("whoever uses it, even to read, needs to be able to make files in its directory");
    }
    throw std::move(error);
  }

  std::string path_;
  StoreAccess access_;
  sqlite3* connection_ = nullptr;
  pid_t process_ = 0;
  StringMap<SqliteStatement> statements_;
  double lock_deadline_ = 0;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::string& path, StoreAccess access) {
  const std::string file = absolute_path(path);
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) {
    // A store that is out of reach must not pass for an empty one.
    if (errno != ENOENT) throw Error(errors::kStoreUnavailable, "{}", system_failure("use the store", file).message());
    if (access == StoreAccess::Read) return nullptr;
    make_parent_directories(file);
    // SQLite would let everyone read it.
    const Descriptor made(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kStoreFileMode));
    if (!made && errno != EEXIST)
      throw Error(errors::kStoreUnavailable, "{}", system_failure("make the store", file).message());
  }
  return std::make_unique<SqliteDatabase>(file, access);
}

std::unique_ptr<Database> open_memory_database() {
  return std::make_unique<SqliteDatabase>(kInMemory, StoreAccess::Write);
}

}  // namespace bunraku
