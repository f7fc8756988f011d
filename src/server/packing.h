#pragma once

#include "server/message.h"

// Requests and replies as bytes, for the socket between the front process and a worker.

namespace bunraku::server {

/// On the wire a message follows its size, as a native `uint64_t`. These two give both.
std::string encode(const Request& request);
std::string encode(const Reply& reply);
/// These take the message alone, and throw Error if it is cut short.
Request decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);

/// Waits for the next message. Nothing once the other end has closed the socket.
std::optional<std::string> receive_message(int socket);

}  // namespace bunraku::server
