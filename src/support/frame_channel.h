#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/files.h"
#include "support/function_ref.h"
#include "support/packing.h"

namespace bunraku {

struct Frame {
  enum class Kind : uint8_t {
    Value,     ///< A job, or its answer.
    Progress,  ///< Any number may come before the answer.
    Log,       ///< A packed `log::Entry`.
    Error,     ///< A packed `Error`, in place of the answer.
  };
  static constexpr size_t kLargest = UINT32_MAX;

  Kind kind = Kind::Value;
  std::string bytes;

  /// What precedes `size` bytes on the socket. Throws Error "message-too-large" past `kLargest`.
  static std::string header(Kind kind, size_t size);
};

/// Cuts a stream of bytes into frames. The sender need not be trusted: memory grows only with what has arrived.
class FrameParser {
 public:
  explicit FrameParser(size_t largest = Frame::kLargest) : largest_(largest) {}

  void append(std::string_view bytes) { buffer_.erase(0, std::exchange(taken_, 0)) += bytes; }
  /// The next frame, if all of it has arrived. Throws Error "message-too-large" or "message-malformed" as soon as its
  /// header has.
  std::optional<Frame> take();
  /// The kind of the frame that has begun to arrive, if one has.
  std::optional<Frame::Kind> next_kind() const {
    return buffer_.empty() ? std::nullopt : std::optional(static_cast<Frame::Kind>(buffer_[taken_]));
  }

 private:
  size_t largest_;
  std::string buffer_;
  size_t taken_ = 0;  ///< Less than the size of `buffer_`, unless that is empty.
};

/// One end of a socket between two processes of this program.
class FrameChannel {
 public:
  /// `largest` bounds the frames that it receives.
  explicit FrameChannel(Descriptor socket = Descriptor(), size_t largest = Frame::kLargest)
      : socket_(std::move(socket)), parser_(largest) {}

  /// Blocks until all is sent. False, and no SIGPIPE, if the other end has gone.
  bool send(std::string_view bytes, Frame::Kind kind = Frame::Kind::Value) const;
  /// Sends what `work` returns, or the Error that it throws. Any other exception becomes Error "internal-error".
  bool send_result(FunctionRef<std::string()> work) const;

  /// Blocks for the next value; nothing if the other end has gone. Throws an Error that was sent in its place, and
  /// skips other frames.
  std::optional<std::string> receive();

  /// For a caller that polls `socket`: `fill` reads once and is false at the end, and `take` gives the whole frames.
  int socket() const { return socket_.get(); }
  bool fill();
  std::optional<Frame> take() { return parser_.take(); }
  bool is_receiving_answer() const { return parser_.next_kind() == Frame::Kind::Value; }

 private:
  Descriptor socket_;
  FrameParser parser_;
};

/// Two connected sockets, closed on exec.
std::pair<Descriptor, Descriptor> socket_pair(int type = SOCK_STREAM);

}  // namespace bunraku
