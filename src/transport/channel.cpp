#include "transport/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "value/json.h"

namespace bunraku::transport {
namespace {

/// The prelude in connection.cpp writes it too.
constexpr std::string_view kMessageMark = "bunraku-message ";
constexpr size_t kLongestMessage = size_t{256} << 20;
constexpr size_t kLongestRest = size_t{16} << 20;
constexpr size_t kKeptErrors = 2000;
constexpr size_t kPieceSize = size_t{64} << 10;

}  // namespace

// The first newline ends whatever came before: a greeting, or half a message from a process that was killed.
void Channel::send(const Message& message) {
  send_bytes(fmt::format("\n{}{}\n", kMessageMark, to_lossy_json(Value::hash(message.fields()))));
}

void Channel::send_bytes(std::string_view bytes) {
  while (output_ && !bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(output_.get(), bytes.data(), bytes.size()));
    if (count < 0) output_ = Descriptor();
    bytes.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
}

void Channel::send_file(int file, int64_t size, std::string_view name) {
  std::string piece(std::min<size_t>(kPieceSize, size), '\0');
  while (output_ && size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file, piece.data(), std::min<size_t>(piece.size(), size)));
    if (count < 0) throw system_failure("read", name);
    if (count == 0) throw Error("source-changed", "{} shrank while it was being sent", name);
    send_bytes({piece.data(), static_cast<size_t>(count)});
    size -= count;
  }
}

void Channel::await_input() {
  constexpr double kLongestPoll = 60;
  while (deadline_ > 0 || errors_) {
    const double left = deadline_ > 0 ? std::min(deadline_ - monotonic_seconds(), kLongestPoll) : kLongestPoll;
    if (left <= 0) throw Error(errors::kTimedOut, "no answer in time");
    pollfd watched[] = {{input_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}};
    if (poll(watched, std::size(watched), static_cast<int>(left * 1000) + 1) <= 0) continue;
    if (watched[1].revents != 0) read_errors();
    if (watched[0].revents != 0) return;
  }
}

/// One piece is all that a pipe holds.
void Channel::read_errors() {
  char piece[kPieceSize];
  const ssize_t count = TEMP_FAILURE_RETRY(read(errors_.get(), piece, sizeof piece));
  if (count == 0 || (count < 0 && errno != EAGAIN)) errors_ = Descriptor();
  if (count > 0) last_errors_.append(piece, static_cast<size_t>(count));
  if (last_errors_.size() > kKeptErrors) last_errors_.erase(0, last_errors_.size() - kKeptErrors);
}

const std::string& Channel::last_errors() {
  if (errors_) read_errors();
  return last_errors_;
}

bool Channel::fill() {
  await_input();
  buffer_.erase(0, taken_);
  searched_ -= std::min(searched_, taken_);
  taken_ = 0;
  char piece[kPieceSize];
  const ssize_t count = TEMP_FAILURE_RETRY(read(input_.get(), piece, sizeof piece));
  if (count > 0) buffer_.append(piece, static_cast<size_t>(count));
  return count > 0;
}

std::optional<Message> Channel::receive() {
  for (;;) {
    const size_t end = buffer_.find('\n', std::max(taken_, searched_));
    if (end == std::string::npos) {
      searched_ = buffer_.size();
      if (searched_ - taken_ > kLongestMessage) {
        throw Error("message-too-large", "the other side sent a line of more than {} MiB", kLongestMessage >> 20);
      }
      if (!fill()) return std::nullopt;
      continue;
    }
    const std::string_view line(buffer_.data() + taken_, end - taken_);
    taken_ = end + 1;
    if (!line.starts_with(kMessageMark)) continue;
    const Value fields = parse_json(line.substr(kMessageMark.size()), "a message", {.max_nesting = 1000});
    if (fields.is_hash()) return Message(fields.as_hash());
  }
}

void Channel::receive_bytes(int64_t size, FunctionRef<void(std::string_view)> sink) {
  while (size > 0) {
    if (taken_ == buffer_.size() && !fill())
      throw Error("connection-lost", "the connection ended in the middle of a file");
    const std::string_view piece = std::string_view(buffer_).substr(taken_, static_cast<size_t>(size));
    taken_ += piece.size();
    size -= static_cast<int64_t>(piece.size());
    sink(piece);
  }
}

void Channel::receive_file(int64_t size, const std::string& path) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, "make", 0600);
  receive_bytes(size, [&](std::string_view piece) { write_all(file.get(), piece, path); });
}

std::string Channel::receive_rest() {
  do {
    if (buffer_.size() - taken_ > 2 * kLongestRest) taken_ = buffer_.size() - kLongestRest;
  } while (fill());
  return std::exchange(buffer_, {});
}

void LogRelay::write(const log::Entry& entry) {
  channel_.send(Message("log")
                    .set("level", log::level_name(entry.level))
                    .set("source", entry.source)
                    .set("message", entry.message));
}

}  // namespace bunraku::transport
