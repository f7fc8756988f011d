#include "server/front/connection.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/http_struct.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "environment/settings.h"
#include "pki/oids.h"
#include "server/front/http_server.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

constexpr double kLeastBytesPerSecond = 1024;
/// How long a server that is stopping waits for a request that has not come whole.
constexpr double kDrainingTimeout = 2;

std::string header_of(evhttp_request* request, const char* name) {
  const char* value = evhttp_find_header(evhttp_request_get_input_headers(request), name);
  return value != nullptr ? value : "";
}

std::string method_of(evhttp_request* request) {
  switch (evhttp_request_get_command(request)) {
    case EVHTTP_REQ_GET: return "GET";
    case EVHTTP_REQ_HEAD: return "HEAD";
    case EVHTTP_REQ_POST: return "POST";
    case EVHTTP_REQ_PUT: return "PUT";
    case EVHTTP_REQ_DELETE: return "DELETE";
    default: return "OTHER";
  }
}

void add_header(evhttp_request* request, const char* name, const std::string& value) {
  evhttp_add_header(evhttp_request_get_output_headers(request), name, value.c_str());
}

/// Without chunks, as in HTTP/1.0, the orderly end of the stream would pass for the end of the answer.
void reset_socket(bufferevent* stream) {
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  std::ignore = connect(bufferevent_getfd(stream), &nowhere, sizeof nowhere);
}

}  // namespace

evhttp_connection* http_connection_of(bufferevent* stream) {
  static_assert(LIBEVENT_VERSION_NUMBER >> 16 == 0x0201, "only libevent 2.1 is known to pass its connection there");
  void* http = nullptr;
  bufferevent_getcb(stream, nullptr, nullptr, nullptr, &http);
  return static_cast<evhttp_connection*>(http);
}

Connection::Connection(HttpServer& server, SSL* session, bufferevent* stream, size_t largest_body)
    : server_(server),
      session_(session),
      stream_(stream),
      timer_(server.loop(), [this] { check_progress(); }),
      meter_(server.loop(), stream, server.budget(), [this](const char* reason) { abort_with(reason); }) {
  meter_.set_limit(largest_body);
  if (session == nullptr) {
    evbuffer_add_cb(bufferevent_get_input(stream), count_plain_traffic, this);
    evbuffer_add_cb(bufferevent_get_output(stream), count_plain_traffic, this);
  }
  enter(Stage::Receiving);
}

void Connection::count_plain_traffic(evbuffer* buffer, const evbuffer_cb_info* change, void* self) {
  auto& connection = *static_cast<Connection*>(self);
  connection.plain_traffic_ +=
      buffer == bufferevent_get_input(connection.stream_) ? change->n_added : change->n_deleted;
}

uint64_t Connection::traffic() const {
  if (session_ == nullptr) return plain_traffic_;
  BIO* socket = SSL_get_rbio(session_);
  return socket != nullptr ? BIO_number_read(socket) + BIO_number_written(socket) : 0;
}

void Connection::enter(Stage stage) {
  stage_ = stage;
  if (stage == Stage::Waiting || stage == Stage::Closed) {
    timer_.cancel();
    return;
  }
  traffic_mark_ = traffic();
  const double timeout = server_.configuration().request_timeout;
  timer_.after(last_request_ && stage == Stage::Receiving ? std::min(timeout, kDrainingTimeout) : timeout);
}

void Connection::check_progress() {
  const auto moved = static_cast<double>(traffic() - traffic_mark_);
  // A period that began or ended in a wait for memory says nothing of the client.
  const bool waited = std::exchange(waited_, meter_.paused()) || meter_.paused();
  if (waited || moved >= kLeastBytesPerSecond * server_.configuration().request_timeout) {
    enter(stage_);
  } else {
    cut();
  }
}

void Connection::send_close_notify() {
  if (session_ == nullptr) return;
  if (SSL_is_init_finished(session_) != 0) SSL_shutdown(session_);
  ERR_clear_error();
}

/// libevent then meets the end of the stream, and clears up in its usual way.
void Connection::cut() {
  if (status_of_pieces_ != 0) reset_socket(stream_);
  send_close_notify();
  shutdown(bufferevent_getfd(stream_), SHUT_RDWR);
}

void Connection::abort_with(const char* reason) {
  if (std::exchange(aborted_, true)) return;
  X509* peer = session_ != nullptr ? SSL_get0_peer_certificate(session_) : nullptr;
  log::warning(fmt::format("Cutting off {}: {}",
                           peer != nullptr ? pki::Certificate::share(peer).name() : "a client with no certificate",
                           reason));
  // With a reset, or a client that is still sending would wait at a full window. OpenSSL may be in no state to send
  // close_notify.
  const linger reset{.l_onoff = 1, .l_linger = 0};
  setsockopt(bufferevent_getfd(stream_), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  shutdown(bufferevent_getfd(stream_), SHUT_RDWR);
}

void Connection::on_handshake_done() {
  // libevent 2.1 reads a whole body before it calls us, and offers no hook before that.
  evhttp_connection* http = http_connection_of(stream_);
  if (http == nullptr || SSL_get0_peer_certificate(session_) == nullptr) return;
  meter_.set_limit(server_.configuration().request_limit);
  evhttp_connection_set_max_body_size(http, static_cast<ssize_t>(server_.configuration().request_limit));
}

void Connection::follow(evhttp_connection* http) {
  const auto on_close = [](evhttp_connection* /*http*/, void* self) {
    const std::shared_ptr<Connection> connection = static_cast<Connection*>(self)->shared_from_this();
    connection->send_close_notify();
    connection->closed();
    if (!connection->is_encrypted()) connection->server_.forget(*connection);
  };
  evhttp_connection_set_closecb(http, on_close, this);
}

Request Connection::begin(evhttp_request* incoming) {
  request_ = incoming;
  enter(Stage::Waiting);
  meter_.complete();
  bufferevent_disable(stream_, EV_READ);
  evhttp_connection* http = evhttp_request_get_connection(incoming);
  follow(http);
  char* address = nullptr;
  ev_uint16_t port = 0;
  evhttp_connection_get_peer(http, &address, &port);
  address_ = address != nullptr ? address : "-";
  user_agent_ = header_of(incoming, "User-Agent");

  const std::string_view target = evhttp_request_get_uri(incoming);
  const size_t mark = std::min(target.find('?'), target.size());
  evbuffer* body = evhttp_request_get_input_buffer(incoming);
  Request request{.method = method_of(incoming),
                  .path = std::string(target.substr(0, mark)),
                  .query = std::string(without_prefix(target.substr(mark), "?")),
                  .body = std::string(evbuffer_get_length(body), '\0'),
                  .accept = header_of(incoming, "Accept"),
                  .content_type = header_of(incoming, "Content-Type"),
                  .content_encoding = header_of(incoming, "Content-Encoding"),
                  .if_modified_since = header_of(incoming, "If-Modified-Since"),
                  .if_none_match = header_of(incoming, "If-None-Match"),
                  .accepts_gzip = lists_type(header_of(incoming, "Accept-Encoding"), "gzip"),
                  .from_module_code = !header_of(incoming, kModuleHeader).empty(),
                  .arrived = monotonic_seconds()};
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

void Connection::identify(Request& request) {
  X509* peer = session_ != nullptr ? SSL_get0_peer_certificate(session_) : nullptr;
  if (peer == nullptr) return;
  // The handshake may be long past, or have resumed a session from before a revocation.
  const uint64_t generation = server_.tls().generation();
  if (generation != verified_generation_ || std::time(nullptr) > certificate_expiry_) {
    const pki::Certificate certificate = pki::Certificate::share(peer);
    client_ = {certificate.name(), certificate.alt_names(), certificate.puppet_extensions()};
    try {
      server_.tls().verify(certificate);
    } catch (const Error& error) {
      last_request_ = true;
      throw http_error(403, error.message());
    }
    certificate_ = client_.name.empty() ? "" : certificate.pem();
    certificate_expiry_ = certificate.not_after();
    verified_generation_ = generation;
  }
  request.client = client_.name;
  request.certificate = certificate_;
  request.administers = std::ranges::any_of(
      client_.extensions, [](const pki::Extension& one) { return one.oid == pki::kCliAuthOid && one.value == "true"; });
}

bool Connection::client_has_gone() const {
  if (stage_ == Stage::Closed) return true;
  pollfd socket{bufferevent_getfd(stream_), POLLRDHUP, 0};
  return poll(&socket, 1, 0) > 0;
}

WebHeaders Connection::web_headers() const {
  return {header_of(request_, "Host"), header_of(request_, "Origin"), header_of(request_, "Sec-Fetch-Site"),
          header_of(request_, "Authorization")};
}

void Connection::add_headers(const Reply& reply) {
  evhttp_request_set_on_complete_cb(
      request_, [](evhttp_request* /*request*/, void* self) { static_cast<Connection*>(self)->finished(); }, this);
  // Agents infer what they may ask from this, so it is Puppet's version and not ours.
  add_header(request_, "X-Puppet-Version", std::string(server_.configuration().settings.puppet_version()));
  if (!reply.content_type.empty()) add_header(request_, "Content-Type", reply.content_type);
  for (const auto& [name, value] : reply.headers) add_header(request_, name.c_str(), value);
  if (last_request_) add_header(request_, "Connection", "close");
}

void Connection::send_piece(const Reply& piece, std::function<void()> on_sent) {
  if (stage_ == Stage::Closed) return;
  if (std::exchange(status_of_pieces_, piece.status) == 0) {
    // To keep a connection of HTTP/1.0 alive, libevent would announce a body of no bytes.
    if (request_->minor == 0) evhttp_remove_header(evhttp_request_get_input_headers(request_), "Connection");
    add_headers(piece);
    evhttp_send_reply_start(request_, piece.status, nullptr);
  }
  bytes_in_pieces_ += piece.body.size();
  on_piece_sent_ = std::move(on_sent);
  send_chunk(piece.body, [](evhttp_connection* /*http*/, void* self) {
    const std::shared_ptr<Connection> connection = static_cast<Connection*>(self)->shared_from_this();
    if (!connection->on_piece_sent_) return;
    connection->enter(Stage::Waiting);
    without_exceptions(std::exchange(connection->on_piece_sent_, nullptr));
  });
}

void Connection::send_chunk(std::string_view bytes, void (*on_sent)(evhttp_connection*, void*)) {
  enter(Stage::Sending);
  const std::unique_ptr<evbuffer, void (*)(evbuffer*)> chunk(evbuffer_new(), evbuffer_free);
  evbuffer_add(chunk.get(), bytes.data(), bytes.size());
  evhttp_send_reply_chunk_with_cb(request_, chunk.get(), on_sent, this);
}

void Connection::end_pieces(const Reply& rest) {
  on_piece_sent_ = nullptr;
  bytes_in_pieces_ = 0;
  if (std::exchange(status_of_pieces_, 0) == rest.status) {
    send_chunk(rest.body, nullptr);
    evhttp_send_reply_end(std::exchange(request_, nullptr));
    return;
  }
  reset_socket(stream_);
  evhttp_connection_free(evhttp_request_get_connection(std::exchange(request_, nullptr)));
}

void Connection::answer(const Reply& reply, Descriptor file) {
  meter_.reset();
  if (stage_ == Stage::Closed) {
    // This only frees the request.
    evhttp_send_reply_end(std::exchange(request_, nullptr));
    return;
  }
  if (status_of_pieces_ != 0) return end_pieces(reply);
  enter(Stage::Sending);
  add_headers(reply);
  if (file) {
    file_ = std::move(file);
    file_remaining_ = reply.file_stamp.size;
    add_header(request_, "Content-Length", std::to_string(file_remaining_));
    evhttp_send_reply_start(request_, reply.status, nullptr);
    send_more_of_file();
    return;
  }
  if (evhttp_request_get_command(request_) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(request_), reply.body.data(), reply.body.size());
  }
  evhttp_send_reply(std::exchange(request_, nullptr), reply.status, nullptr, nullptr);
}

/// A piece is read only when the last has gone, so a file of any size costs the same memory.
void Connection::send_more_of_file() {
  constexpr int64_t kPieceSize = 128 << 10;
  const std::unique_ptr<evbuffer, void (*)(evbuffer*)> piece(evbuffer_new(), evbuffer_free);
  const int64_t wanted = std::min(kPieceSize, file_remaining_);
  evbuffer_iovec space{};
  ssize_t count = 0;
  if (wanted > 0 && evbuffer_reserve_space(piece.get(), wanted, &space, 1) == 1) {
    count = TEMP_FAILURE_RETRY(read(file_.get(), space.iov_base, wanted));
  }
  if (count > 0) {
    space.iov_len = count;
    evbuffer_commit_space(piece.get(), &space, 1);
    file_remaining_ -= count;
    const auto on_sent = [](evhttp_connection* /*http*/, void* self) {
      static_cast<Connection*>(self)->send_more_of_file();
    };
    evhttp_send_reply_chunk_with_cb(request_, piece.get(), on_sent, this);
    return;
  }
  // If the file has shrunk, closing the connection tells the client that it has less than it was promised.
  if (file_remaining_ > 0) add_header(request_, "Connection", "close");
  file_ = Descriptor();
  evhttp_send_reply_end(std::exchange(request_, nullptr));
}

void Connection::finished() {
  idle_mark_ = traffic();
  enter(Stage::Receiving);
}

void Connection::drain() {
  last_request_ = true;
  if (stage_ != Stage::Receiving) return;
  pollfd socket{bufferevent_getfd(stream_), POLLIN, 0};
  if (idle_mark_ != 0 && traffic() == idle_mark_ && poll(&socket, 1, 0) == 0) {
    cut();
  } else {
    enter(Stage::Receiving);
  }
}

void Connection::closed() {
  if (stage_ == Stage::Closed) return;
  // A request that has come whole keeps its body until it is answered.
  if (stage_ != Stage::Waiting) meter_.reset();
  enter(Stage::Closed);
  if (session_ == nullptr) {
    evbuffer_remove_cb(bufferevent_get_input(stream_), count_plain_traffic, this);
    evbuffer_remove_cb(bufferevent_get_output(stream_), count_plain_traffic, this);
  }
  if (!file_) return;
  file_ = Descriptor();
  evhttp_send_reply_end(std::exchange(request_, nullptr));
}

}  // namespace bunraku::server
