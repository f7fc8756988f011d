#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "store/database.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/scoped_value.h"
#include "support/shared_library.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

const SharedLibrary& libpq() {
  static const SharedLibrary library("libpq.so.5");
  // Pipeline mode came with version 14, and every other function that is called here is older.
  if (!library || !library.has("PQenterPipelineMode")) {
    throw Error("store-needs-libpq", "a store on PostgreSQL needs its client library, libpq.so.5, version 14 or later")
        .note("install the package libpq5, or libpq");
  }
  return library;
}

#define BUNRAKU_PQ(name) BUNRAKU_LIBRARY_FUNCTION(libpq, name)

// PostgreSQL's numbers for its types. A parameter of no type takes the one that the statement implies.
constexpr Oid kNoType = 0;
constexpr Oid kBooleanType = 16;
constexpr Oid kInt8Type = 20;
constexpr Oid kInt2Type = 21;
constexpr Oid kInt4Type = 23;
constexpr Oid kFloat8Type = 701;
constexpr Oid kNumericType = 1700;

constexpr int kMostTries = 5;

struct ResultClearer {
  void operator()(PGresult* result) const { BUNRAKU_PQ(PQclear)(result); }
};
using PostgresqlResult = std::unique_ptr<PGresult, ResultClearer>;

Oid postgresql_type(const Value& value) {
  return value.is_boolean() ? kBooleanType : value.is_integer() ? kInt8Type : value.is_float() ? kFloat8Type : kNoType;
}

Value from_postgresql(Oid type, const char* text) {
  if (type == kBooleanType) return Value::boolean(*text == 't');
  if (type == kNumericType) {
    // It may have a fraction, or be past 64 bits.
    if (const std::optional<int64_t> whole = ruby_integer(text, 10)) return Value::integer(*whole);
  }
  if (type == kFloat8Type || type == kNumericType) return Value::floating(std::strtod(text, nullptr));
  const bool whole = type == kInt8Type || type == kInt4Type || type == kInt2Type;
  return whole ? Value::integer(std::strtoll(text, nullptr, 10)) : Value::string(text);
}

void visit_result_rows(const PGresult* result, Database::Row& row, FunctionRef<void(const Database::Row&)> visit) {
  row.resize(static_cast<size_t>(BUNRAKU_PQ(PQnfields)(result)));
  for (int line = 0; line < BUNRAKU_PQ(PQntuples)(result); ++line) {
    int column = 0;
    for (Value& value : row) {
      const bool null = BUNRAKU_PQ(PQgetisnull)(result, line, column) != 0;
      value = null ? Value()
                   : from_postgresql(BUNRAKU_PQ(PQftype)(result, column), BUNRAKU_PQ(PQgetvalue)(result, line, column));
      ++column;
    }
    visit(row);
  }
}

/// The URL without its user, password and options. libpq's own complaints about a URL would quote the password.
std::string public_name(const std::string& url) {
  const std::string_view rest = std::string_view(url).substr(url.find("//") + 2);
  const size_t user_end = rest.substr(0, rest.find('/')).find('@');
  std::string_view address = user_end == std::string_view::npos ? rest : rest.substr(user_end + 1);
  address = address.substr(0, address.find('?'));
  PQconninfoOption* options = BUNRAKU_PQ(PQconninfoParse)(url.c_str(), nullptr);
  BUNRAKU_PQ(PQconninfoFree)(options);
  if (options == nullptr || contains(address, "@")) {
    throw Error("store-url-malformed", "the store's PostgreSQL URL is malformed")
        .note("its form is postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE")
        .note("in a password write %40 for @, %2F for /, %25 for % and %24 for $");
  }
  return fmt::format("postgresql://{}", address);
}

/// Every statement runs in a transaction that carries our settings, so the session needs none. The statements that
/// begin and end it are sent in libpq's pipeline mode, and cost no round trip of their own.
class PostgresqlDatabase final : public Database, private NonCopyable {
 public:
  PostgresqlDatabase(const std::string& url, StoreAccess access)
      : url_(url), name_(public_name(url)), access_(access) {}
  ~PostgresqlDatabase() override { disconnect(); }

  Dialect dialect() const override { return Dialect::Postgresql; }
  const std::string& name() const override { return name_; }

  void each_row(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) override {
    with_retries([&] {
      if (in_transaction_) {
        send(sql, parameters);
        flush();
        receive_rows(visit);
        receive_end();
      } else {
        run_alone(sql, parameters, visit);
      }
    });
  }

  void write(FunctionRef<void()> work) override {
    transact(access_ == StoreAccess::Read ? "BEGIN READ ONLY" : "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE",
             work);
    note_commit();
  }
  void read(FunctionRef<void()> work) override { transact("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work); }

  void lock(int64_t number, bool shared) override {
    // The numbers are shared with whatever else uses the database, so ours start with "bunr".
    constexpr int64_t kOurLocks = 0x62756E72'00000000;
    execute(shared ? "SELECT pg_advisory_xact_lock_shared($1)" : "SELECT pg_advisory_xact_lock($1)",
            {Value::integer(kOurLocks + number)});
  }

 private:
  /// Within a transaction nothing is tried again: the whole of it is.
  void with_retries(FunctionRef<void()> action) {
    for (int tries = 1;; ++tries) {
      if (!in_transaction_) connect();
      try {
        worth_retrying_ = false;
        action();
        return;
      } catch (...) {
        // Disconnecting is the one way to roll back, and to be rid of unread rows, that cannot fail.
        disconnect();
        if (in_transaction_ || !worth_retrying_ || tries == kMostTries) throw;
      }
    }
  }

  void run_alone(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) {
    send_begin(access_ == StoreAccess::Read ? "BEGIN READ ONLY" : "BEGIN");
    send(sql, parameters);
    send("COMMIT");
    flush();
    receive_begin();
    bool visited = false;
    try {
      receive_rows([&](const Row& row) {
        visited = true;
        visit(row);
      });
      skip_rows();
      receive_end();
    } catch (const Error&) {
      // A second try would give the same rows twice.
      if (visited) worth_retrying_ = false;
      throw;
    }
  }

  void transact(std::string_view begin, FunctionRef<void()> work) {
    if (in_transaction_) {
      work();
      return;
    }
    with_retries([&] {
      send_begin(begin);
      flush();
      receive_begin();
      receive_end();
      const ScopedValue within(in_transaction_, true);
      work();
      execute("COMMIT");
    });
  }

  void send_begin(std::string_view begin) {
    send(begin);
    // What we acknowledge must be on disk, whatever the server's own setting is. A stricter setting stays.
    // Compiling a statement to machine code takes longer than any of ours gains by it.
    send(
        "SELECT set_config('lock_timeout', $1, true), set_config('jit', 'off', true), "
        "set_config('statement_timeout', coalesce($2, current_setting('statement_timeout')), true), "
        "set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)",
        {Value::string(fmt::format("{:.0f}ms", lock_timeout() * 1000)), statement_timeout()});
  }

  /// Undef leaves the server's own.
  Value statement_timeout() const {
    const std::optional<double> left = seconds_left();
    if (!left) return {};
    return Value::string(fmt::format("{:.0f}ms", std::clamp(std::ceil(*left * 1000), 1.0, double{INT32_MAX})));
  }

  void receive_begin() {
    skip_rows();
    skip_rows();
  }

  void connect() {
    if (connection_ != nullptr && process_ == getpid() && BUNRAKU_PQ(PQstatus)(connection_) == CONNECTION_OK) return;
    disconnect();
    const double start = monotonic_seconds();
    if (connect_error_ && start < next_connect_) throw Error(*connect_error_);
    process_ = getpid();
    // The URL overrides what comes before it. Without these limits a machine that vanishes is awaited for hours.
    const char* const names[] = {"fallback_application_name",
                                 "connect_timeout",
                                 "keepalives_idle",
                                 "tcp_user_timeout",
                                 "dbname",
                                 "client_encoding",
                                 nullptr};
    const char* const values[] = {"bunraku", "10", "20", "30000", url_.c_str(), "UTF8", nullptr};
    connection_ = BUNRAKU_PQ(PQconnectdbParams)(names, values, 1);
    if (BUNRAKU_PQ(PQstatus)(connection_) != CONNECTION_OK || BUNRAKU_PQ(PQenterPipelineMode)(connection_) == 0) {
      connect_error_ = unavailable();
      // A machine that does not answer must not cost each client in the queue a whole timeout.
      constexpr double kSlowFailure = 2;
      constexpr double kPause = 30;
      if (waits_are_limited() && monotonic_seconds() - start > kSlowFailure)
        next_connect_ = monotonic_seconds() + kPause;
      throw Error(*connect_error_);
    }
    BUNRAKU_PQ(PQsetNoticeProcessor)(connection_, [](void*, const char*) {}, nullptr);
  }

  void disconnect() {
    if (connection_ == nullptr) return;
    if (process_ != getpid()) {
      // After fork, PQfinish would send Terminate on the parent's socket.
      const Descriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
      dup2(nowhere.get(), BUNRAKU_PQ(PQsocket)(connection_));
    }
    BUNRAKU_PQ(PQfinish)(std::exchange(connection_, nullptr));
  }

  /// Adds a statement to the pipeline. Each needs one `receive_rows`, after a `flush` and before `receive_end`.
  void send(std::string_view sql, const Array& parameters = {}) {
    std::vector<Oid> types;
    std::vector<std::string> texts;
    std::vector<const char*> values;
    texts.reserve(parameters.size());
    for (const Value& parameter : parameters) {
      types.push_back(postgresql_type(parameter));
      texts.push_back(parameter.is_string() ? storable_text(parameter.as_string()) : ruby_to_s(parameter));
      values.push_back(parameter.is_undef() ? nullptr : texts.back().c_str());
    }
    const int sent =
        BUNRAKU_PQ(PQsendQueryParams)(connection_, std::string(sql).c_str(), static_cast<int>(values.size()),
                                      types.data(), values.data(), nullptr, nullptr, 0);
    if (sent == 0) throw failure(nullptr);
  }

  void flush() {
    if (BUNRAKU_PQ(PQpipelineSync)(connection_) == 0) throw failure(nullptr);
  }

  /// A row at a time, so that `visit` can refuse an answer before the whole of it is in memory.
  void receive_rows(FunctionRef<void(const Row&)> visit) {
    BUNRAKU_PQ(PQsetSingleRowMode)(connection_);
    Row row;
    while (const PostgresqlResult result{BUNRAKU_PQ(PQgetResult)(connection_)}) {
      const ExecStatusType status = BUNRAKU_PQ(PQresultStatus)(result.get());
      if (status != PGRES_SINGLE_TUPLE && status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) {
        throw failure(result.get());
      }
      visit_result_rows(result.get(), row, visit);
    }
  }

  void skip_rows() {
    receive_rows([](const Row&) {});
  }

  void receive_end() {
    const PostgresqlResult result(BUNRAKU_PQ(PQgetResult)(connection_));
    if (BUNRAKU_PQ(PQresultStatus)(result.get()) != PGRES_PIPELINE_SYNC) throw failure(result.get());
  }

  Error unavailable() const {
    const std::string_view message = BUNRAKU_PQ(PQerrorMessage)(connection_);
    return {errors::kStoreUnavailable, "cannot reach the store {}: {}", name_, message.substr(0, message.find('\n'))};
  }

  Error failure(const PGresult* result) {
    const char* code = BUNRAKU_PQ(PQresultErrorField)(result, PG_DIAG_SQLSTATE);
    const std::string_view state = code != nullptr ? code : "";
    // Classes 08 and 57P are broken connections and shutdowns; 40 has deadlocks; 53 has full disks.
    if (state.empty() || state.starts_with("08") || state.starts_with("57P") ||
        BUNRAKU_PQ(PQstatus)(connection_) != CONNECTION_OK) {
      worth_retrying_ = true;
      return unavailable();
    }
    worth_retrying_ = state.starts_with("40");
    if (state == "57014" && seconds_left().value_or(1) <= 0) return out_of_time();
    const bool lock_timed_out = state == "55P03";
    if (lock_timed_out) note_lock_timeout();
    const bool busy = worth_retrying_ || lock_timed_out;
    return {busy                      ? errors::kStoreBusy
            : state.starts_with("53") ? errors::kStoreUnavailable
                                      : "store-failed",
            "cannot use the store {}: {}", name_, BUNRAKU_PQ(PQresultErrorField)(result, PG_DIAG_MESSAGE_PRIMARY)};
  }

  std::string url_;
  std::string name_;
  StoreAccess access_;
  PGconn* connection_ = nullptr;
  pid_t process_ = 0;
  bool in_transaction_ = false;
  bool worth_retrying_ = false;
  std::optional<Error> connect_error_;
  double next_connect_ = 0;  ///< Until then `connect_error_` stands.
};

#undef BUNRAKU_PQ

}  // namespace

std::unique_ptr<Database> open_postgresql(const std::string& url, StoreAccess access) {
  return std::make_unique<PostgresqlDatabase>(url, access);
}

}  // namespace bunraku
