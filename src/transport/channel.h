#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"
#include "support/function_ref.h"
#include "support/log.h"
#include "value/value.h"

namespace bunraku::transport {

/// A Hash with its kind under "is". In one that comes from a node, any field may be absent or of another type.
class Message {
 public:
  explicit Message(std::string_view kind) { set("is", kind); }
  explicit Message(Hash fields) : fields_(std::move(fields)) {}

  Message& set(std::string_view key, std::string_view string) { return set(key, Value::string(string)); }
  Message& set(std::string_view key, int64_t number) { return set(key, Value::integer(number)); }
  Message& set(std::string_view key, Value value) {
    fields_.set(key, std::move(value));
    return *this;
  }

  bool is(std::string_view kind) const { return get("is") == kind; }
  Value get(std::string_view key) const { return fields_.get(key); }
  const Hash& fields() const { return fields_; }

 private:
  Hash fields_;
};

/// One end of a connection to a node: messages, each a marked line of JSON, and runs of bytes after some.
/// Other lines, such as a login script prints, are skipped.
///
/// Sending to an end that has gone does nothing. A run must outlive its controller, and a controller learns more from
/// what the node said last than from a failed write.
class Channel {
 public:
  Channel(Descriptor input, Descriptor output) : input_(std::move(input)), output_(std::move(output)) {}

  void send(const Message& message);
  void send_bytes(std::string_view bytes);
  /// Throws Error if the file does not have `size` more bytes.
  void send_file(int file, int64_t size, std::string_view name);
  void stop_sending() { output_ = Descriptor(); }

  /// From this moment of `monotonic_seconds` on, a wait throws Error "timed-out". 0 is never.
  void set_deadline(double deadline) { deadline_ = deadline; }
  /// Nothing if the other end has gone.
  std::optional<Message> receive();
  /// Throws Error if the other end goes first.
  void receive_bytes(int64_t size, FunctionRef<void(std::string_view)> sink);
  /// The same into a new file, for our user alone. Throws Error if `path` exists.
  void receive_file(int64_t size, const std::string& path);
  /// All until the other end goes. Of a great deal, only the end is kept.
  std::string receive_rest();

  /// `errors` is the other end's standard error, as a pipe that does not block. It is read during each wait for input.
  void watch_errors(Descriptor errors) { errors_ = std::move(errors); }
  /// Only the end of that is kept.
  const std::string& last_errors();

 private:
  /// Reads once, and is false at the end.
  bool fill();
  void await_input();
  void read_errors();

  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string last_errors_;
  std::string buffer_;
  size_t taken_ = 0;
  size_t searched_ = 0;  ///< No line ends between `taken_` and here.
  double deadline_ = 0;
};

/// Sends the log down a channel and not to the console, for the rest of the process.
class LogRelay final : public log::Sink {
 public:
  explicit LogRelay(Channel& channel) : channel_(channel) { log::options().console = false; }
  void write(const log::Entry& entry) override;

 private:
  Channel& channel_;
};

}  // namespace bunraku::transport
