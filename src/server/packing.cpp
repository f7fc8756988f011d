#include "server/packing.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <type_traits>

namespace bunraku::server {
namespace {

// Both ends are the same program, so numbers travel as they lie in memory.
class MessageWriter {
 public:
  template <class T>
  void field(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void field(const std::string& text) {
    field(uint64_t{text.size()});
    bytes_ += text;
  }

  void field(const QueryFields& pairs) { field(encode_fields(pairs)); }

  std::string finish() {
    const uint64_t size = bytes_.size() - sizeof size;
    std::memcpy(bytes_.data(), &size, sizeof size);
    return std::move(bytes_);
  }

 private:
  std::string bytes_ = std::string(sizeof(uint64_t), '\0');
};

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : bytes_(bytes) {}

  template <class T>
  void field(T& value) {
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }

  void field(std::string& text) {
    uint64_t size = 0;
    field(size);
    text = take(size);
  }

  void field(QueryFields& pairs) {
    std::string text;
    field(text);
    pairs = decode_fields(text);
  }

 private:
  std::string_view take(size_t size) {
    if (size > bytes_.size()) throw Error("message-cut-short", "a message between the server's processes is cut short");
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }

  std::string_view bytes_;
};

template <class Coder, class... Members>
void code_members(Coder& coder, Members&... members) {
  (coder.field(members), ...);
}

template <class Coder, class SomeRequest>
void code_request(Coder& coder, SomeRequest& request) {
  code_members(coder, request.method, request.path, request.query, request.accept, request.content_type,
               request.if_modified_since, request.accepts_gzip, request.client, request.certificate,
               request.administers, request.route, request.key, request.environment, request.forwarded, request.version,
               request.superseded, request.arrived, request.body);
}

template <class Coder, class SomeReply>
void code_reply(Coder& coder, SomeReply& reply) {
  code_members(coder, reply.status, reply.content_type, reply.headers, reply.file, reply.file_stamp, reply.kind,
               reply.route, reply.environment, reply.version, reply.body);
}

bool receive_fully(int socket, void* buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(buffer) + done, size - done, MSG_WAITALL));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

std::string encode(const Request& request) {
  MessageWriter writer;
  code_request(writer, request);
  return writer.finish();
}

std::string encode(const Reply& reply) {
  MessageWriter writer;
  code_reply(writer, reply);
  return writer.finish();
}

Request decode_request(std::string_view bytes) {
  MessageReader reader(bytes);
  Request request;
  code_request(reader, request);
  return request;
}

Reply decode_reply(std::string_view bytes) {
  MessageReader reader(bytes);
  Reply reply;
  code_reply(reader, reply);
  return reply;
}

std::optional<std::string> receive_message(int socket) {
  uint64_t size = 0;
  if (!receive_fully(socket, &size, sizeof size)) return std::nullopt;
  std::string bytes(size, '\0');
  return receive_fully(socket, bytes.data(), size) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace bunraku::server
