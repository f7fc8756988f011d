#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <cstdlib>

#include "store/drivers.h"
#include "support/error.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

SharedLibrary load_libpq() {
  const SharedLibrary library("libpq.so.5");
  if (!library) {
    throw Error("store-needs-libpq", "a store on PostgreSQL needs its client library, libpq.so.5")
        .note("install the package libpq5, or libpq");
  }
  return library;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is the name being declared.
#define BUNRAKU_LIBPQ(member, name) decltype(&(name)) member = library.function<decltype(name)>(#name)
struct Libpq {
  SharedLibrary library = load_libpq();
  BUNRAKU_LIBPQ(parse_options, PQconninfoParse);
  BUNRAKU_LIBPQ(free_options, PQconninfoFree);
  BUNRAKU_LIBPQ(connect, PQconnectdbParams);
  BUNRAKU_LIBPQ(finish, PQfinish);
  BUNRAKU_LIBPQ(status, PQstatus);
  BUNRAKU_LIBPQ(socket, PQsocket);
  BUNRAKU_LIBPQ(error_message, PQerrorMessage);
  BUNRAKU_LIBPQ(on_notice, PQsetNoticeProcessor);
  BUNRAKU_LIBPQ(execute, PQexecParams);
  BUNRAKU_LIBPQ(clear, PQclear);
  BUNRAKU_LIBPQ(result_status, PQresultStatus);
  BUNRAKU_LIBPQ(error_field, PQresultErrorField);
  BUNRAKU_LIBPQ(row_count, PQntuples);
  BUNRAKU_LIBPQ(column_count, PQnfields);
  BUNRAKU_LIBPQ(column_type, PQftype);
  BUNRAKU_LIBPQ(is_null, PQgetisnull);
  BUNRAKU_LIBPQ(text, PQgetvalue);
};
#undef BUNRAKU_LIBPQ

const Libpq& libpq() {
  static const Libpq functions;
  return functions;
}

// PostgreSQL's numbers for its types. A parameter of no type takes the one that its place asks for.
constexpr Oid kNoType = 0;
constexpr Oid kBooleanType = 16;
constexpr Oid kInt8Type = 20;
constexpr Oid kInt2Type = 21;
constexpr Oid kInt4Type = 23;
constexpr Oid kFloat8Type = 701;
constexpr Oid kNumericType = 1700;

constexpr int kMostTries = 5;

struct ResultClearer {
  void operator()(PGresult* result) const { libpq().clear(result); }
};
using PostgresqlResult = std::unique_ptr<PGresult, ResultClearer>;

Oid postgresql_type(const Value& value) {
  return value.is_boolean() ? kBooleanType : value.is_integer() ? kInt8Type : value.is_float() ? kFloat8Type : kNoType;
}

Value from_postgresql(Oid type, const char* text) {
  if (type == kBooleanType) return Value::boolean(*text == 't');
  if (type == kFloat8Type || (type == kNumericType && contains(text, "."))) {
    return Value::floating(std::strtod(text, nullptr));
  }
  const bool whole = type == kInt8Type || type == kInt4Type || type == kInt2Type || type == kNumericType;
  return whole ? Value::integer(std::strtoll(text, nullptr, 10)) : Value::string(text);
}

/// The URL without its user, password and options. libpq's own complaints about a URL would quote the password.
std::string public_name(const std::string& url) {
  const std::string_view rest = std::string_view(url).substr(url.find("//") + 2);
  const size_t user_end = rest.substr(0, rest.find('/')).find('@');
  std::string_view place = user_end == std::string_view::npos ? rest : rest.substr(user_end + 1);
  place = place.substr(0, place.find('?'));
  PQconninfoOption* options = libpq().parse_options(url.c_str(), nullptr);
  libpq().free_options(options);
  if (options == nullptr || contains(place, "@")) {
    throw Error("store-url-malformed", "the store's PostgreSQL URL is malformed")
        .note("its form is postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE")
        .note("in a password write %40 for @, %2F for /, %25 for % and %24 for $");
  }
  return fmt::format("postgresql://{}", place);
}

class PostgresqlDatabase final : public Database {
 public:
  PostgresqlDatabase(const std::string& url, StoreAccess access)
      : url_(url), name_(public_name(url)), access_(access) {}
  PostgresqlDatabase(const PostgresqlDatabase&) = delete;
  PostgresqlDatabase& operator=(const PostgresqlDatabase&) = delete;
  ~PostgresqlDatabase() override { disconnect(); }

  Dialect dialect() const override { return Dialect::Postgresql; }
  const std::string& name() const override { return name_; }

  void each_row(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) override {
    PostgresqlResult result;
    with_retries([&] { result = send(sql, parameters); });
    const Libpq& pq = libpq();
    Row row(static_cast<size_t>(pq.column_count(result.get())));
    for (int line = 0; line < pq.row_count(result.get()); ++line) {
      int column = 0;
      for (Value& value : row) {
        const bool null = pq.is_null(result.get(), line, column) != 0;
        value =
            null ? Value() : from_postgresql(pq.column_type(result.get(), column), pq.text(result.get(), line, column));
        ++column;
      }
      visit(row);
    }
  }

  void write(FunctionRef<void()> work) override { transact("BEGIN ISOLATION LEVEL READ COMMITTED", work); }
  void read(FunctionRef<void()> work) override { transact("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work); }

  void lock(int64_t number, bool shared) override {
    // The numbers are shared with whatever else uses the database, so ours start with "bunr".
    constexpr int64_t kOurLocks = 0x62756E72'00000000;
    execute(shared ? "SELECT pg_advisory_xact_lock_shared($1)" : "SELECT pg_advisory_xact_lock($1)",
            {Value::integer(kOurLocks + number)});
  }

  void define_function(const char* /*name*/, SqlFunction /*function*/) override {}

 private:
  /// Within a transaction nothing is tried again: the whole of it is.
  void with_retries(FunctionRef<void()> action) {
    if (in_transaction_) {
      action();
      return;
    }
    for (int tries = 1;; ++tries) {
      connect();
      try {
        worth_retrying_ = false;
        action();
        return;
      } catch (const Error&) {
        if (!worth_retrying_ || tries == kMostTries) throw;
      }
    }
  }

  void transact(std::string_view begin, FunctionRef<void()> work) {
    if (in_transaction_) {
      work();
      return;
    }
    with_retries([&] {
      send(begin);
      in_transaction_ = true;
      try {
        work();
        send("COMMIT");
        in_transaction_ = false;
      } catch (...) {
        // Leaving is the one way to roll back that cannot fail.
        in_transaction_ = false;
        disconnect();
        throw;
      }
    });
  }

  void connect() {
    if (connection_ != nullptr && process_ == getpid() && libpq().status(connection_) == CONNECTION_OK) return;
    disconnect();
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
    connection_ = libpq().connect(names, values, 1);
    if (libpq().status(connection_) != CONNECTION_OK) throw unavailable();
    libpq().on_notice(connection_, [](void*, const char*) {}, nullptr);
    // What we acknowledge must be on disk, whatever the server's own habit is. A stricter habit stays.
    send(
        "SELECT set_config('lock_timeout', $1, false), set_config('default_transaction_read_only', $2, false), "
        "set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)",
        {Value::string(fmt::format("{}s", kStoreWaitSeconds)),
         Value::string(access_ == StoreAccess::Read ? "on" : "off")});
  }

  void disconnect() {
    if (connection_ == nullptr) return;
    if (process_ != getpid()) {
      // A child's farewell would end its parent's session.
      const Descriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
      dup2(nowhere.get(), libpq().socket(connection_));
    }
    libpq().finish(std::exchange(connection_, nullptr));
  }

  PostgresqlResult send(std::string_view sql, const Array& parameters = {}) {
    std::vector<Oid> types;
    std::vector<std::string> texts;
    std::vector<const char*> values;
    texts.reserve(parameters.size());
    for (const Value& parameter : parameters) {
      types.push_back(postgresql_type(parameter));
      texts.push_back(parameter.is_string() ? storable_text(parameter.as_string()) : ruby_to_s(parameter));
      values.push_back(parameter.is_undef() ? nullptr : texts.back().c_str());
    }
    PostgresqlResult result(libpq().execute(connection_, std::string(sql).c_str(), static_cast<int>(values.size()),
                                            types.data(), values.data(), nullptr, nullptr, 0));
    const ExecStatusType status = libpq().result_status(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) throw failure(result.get());
    return result;
  }

  Error unavailable() const {
    const std::string_view message = libpq().error_message(connection_);
    return {"store-unavailable", "cannot reach the store {}: {}", name_, message.substr(0, message.find('\n'))};
  }

  Error failure(const PGresult* result) {
    const char* code = libpq().error_field(result, PG_DIAG_SQLSTATE);
    const std::string_view state = code != nullptr ? code : "";
    // Classes 08 and 57P are broken connections and shutdowns; 40 has deadlocks; 53 has full disks.
    if (state.empty() || state.starts_with("08") || state.starts_with("57P") ||
        libpq().status(connection_) != CONNECTION_OK) {
      worth_retrying_ = true;
      Error error = unavailable();
      disconnect();
      return error;
    }
    worth_retrying_ = state.starts_with("40");
    const bool busy = worth_retrying_ || state == "55P03";
    return {busy                      ? "store-busy"
            : state.starts_with("53") ? "store-unavailable"
                                      : "store-failed",
            "cannot use the store {}: {}", name_, libpq().error_field(result, PG_DIAG_MESSAGE_PRIMARY)};
  }

  std::string url_;
  std::string name_;
  StoreAccess access_;
  PGconn* connection_ = nullptr;
  pid_t process_ = 0;
  bool in_transaction_ = false;
  bool worth_retrying_ = false;
};

}  // namespace

std::unique_ptr<Database> open_postgresql(const std::string& url, StoreAccess access) {
  return std::make_unique<PostgresqlDatabase>(url, access);
}

}  // namespace bunraku
