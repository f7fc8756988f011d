#include "support/frame_channel.h"

#include <unistd.h>

#include <cerrno>

namespace bunraku {
namespace {

constexpr size_t kFrameHeaderSize = sizeof(Frame::Kind) + sizeof(uint32_t);

void check_frame_size(size_t size, size_t largest) {
  if (size <= largest) return;
  throw Error("message-too-large", "a message between two processes has {} bytes, and the limit is {}", size, largest);
}

}  // namespace

std::string Frame::header(Kind kind, size_t size) {
  check_frame_size(size, kLargest);
  return packed(kind, static_cast<uint32_t>(size));
}

std::optional<Frame> FrameParser::take() {
  Unpacker in(std::string_view(buffer_).substr(taken_));
  if (in.rest().size() < kFrameHeaderSize) return std::nullopt;
  const auto kind = in.get<Frame::Kind>();
  const size_t size = in.number();
  if (kind > Frame::Kind::Error) throw Error("message-malformed", "a message from another process has an unknown kind");
  check_frame_size(size, largest_);
  if (in.rest().size() < size) return std::nullopt;
  taken_ += kFrameHeaderSize + size;
  if (taken_ < buffer_.size()) return Frame{kind, std::string(in.rest().substr(0, size))};
  // The last frame takes the buffer over, so that a large one is not held twice and leaves no large buffer behind.
  Frame frame{kind, std::exchange(buffer_, {})};
  frame.bytes.erase(0, std::exchange(taken_, 0) - size);
  return frame;
}

bool FrameChannel::send(std::string_view bytes, Frame::Kind kind) const {
  const std::string header = Frame::header(kind, bytes.size());
  // In one call, so that the reader wakes once.
  for (std::string_view first = header; !first.empty() || !bytes.empty();) {
    // NOLINTNEXTLINE(*-const-cast): sendmsg does not write to them.
    iovec parts[] = {{const_cast<char*>(first.data()), first.size()}, {const_cast<char*>(bytes.data()), bytes.size()}};
    msghdr message{};
    message.msg_iov = parts;
    message.msg_iovlen = std::size(parts);
    const ssize_t count = TEMP_FAILURE_RETRY(sendmsg(socket(), &message, MSG_NOSIGNAL));
    if (count < 0) return false;
    const size_t of_header = std::min<size_t>(count, first.size());
    first.remove_prefix(of_header);
    bytes.remove_prefix(count - of_header);
  }
  return true;
}

bool FrameChannel::send_result(FunctionRef<std::string()> work) const {
  try {
    return send(work());
  } catch (const Error& error) {
    return send(packed(error), Frame::Kind::Error);
  } catch (const std::exception& error) {
    return send(packed(Error("internal-error", "internal error: {}", error.what())), Frame::Kind::Error);
  }
}

std::optional<std::string> FrameChannel::receive() {
  do {
    while (std::optional<Frame> frame = take()) {
      if (frame->kind == Frame::Kind::Value) return std::move(frame->bytes);
      if (frame->kind == Frame::Kind::Error) throw Unpacker(frame->bytes).error();
    }
  } while (fill());
  return std::nullopt;
}

bool FrameChannel::fill() {
  char piece[size_t{64} << 10];
  const ssize_t count = TEMP_FAILURE_RETRY(read(socket(), piece, sizeof piece));
  if (count > 0) parser_.append({piece, static_cast<size_t>(count)});
  return count > 0 || (count < 0 && errno == EAGAIN);
}

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  int ends[2];
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) != 0) throw system_failure("create", "a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace bunraku
