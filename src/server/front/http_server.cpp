#include "server/front/http_server.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

constexpr ssize_t kLargestHeaders = 64 << 10;
/// Enough for a certificate request, which is all that a client without a certificate has to send.
constexpr size_t kLargestAnonymousBody = 256 << 10;

/// Any local user can open these, and must not take the descriptors that agents need.
constexpr size_t kShareOfPlainConnections = 8;

size_t largest_anonymous_body(const Configuration& configuration, bool encrypted) {
  constexpr size_t kLargestPlainBody = 1 << 20;
  if (!encrypted) return kLargestPlainBody;
  return configuration.access.admits_anonymous_uploads() ? configuration.request_limit : kLargestAnonymousBody;
}

/// Where OpenSSL keeps a session's Connection. It calls the function here as it frees the session.
int connection_slot() {
  const auto on_free = [](void*, void* data, CRYPTO_EX_DATA*, int, long, void*) {
    if (auto* connection = static_cast<Connection*>(data)) connection->server().forget(*connection);
  };
  static const int slot = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, on_free);
  return slot;
}

Connection& connection_of(const SSL* session) {
  return *static_cast<Connection*>(SSL_get_ex_data(session, connection_slot()));
}

/// Each connection may need a second descriptor for a file, and the workers need theirs.
size_t raise_connection_limit() {
  constexpr rlim_t kMostDescriptors = 1 << 15;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, kMostDescriptors);
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur * 3 / 8;
}

}  // namespace

event_base* event_loop() {
  event_set_log_callback(
      [](int /*severity*/, const char* message) { log::warning(fmt::format("libevent: {}", message)); });
  static event_base* const loop = event_base_new();
  if (loop == nullptr) throw system_failure("create", "an event loop");
  return loop;
}

std::string decoded_path(std::string_view raw) {
  std::string path = percent_decode(raw);
  const bool has_control = std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == 0x7F; });
  if (!path.starts_with('/') || has_control || utf8::find_invalid(path)) {
    throw http_error(400, "a path starts with a slash, and is UTF-8 without control characters");
  }
  if (contains(path + "/", "/../") || contains(path + "/", "/./"))
    throw http_error(400, "a path may not hold '.' or '..'");
  return path;
}

Descriptor listen_at(const std::string& address, int port) {
  const std::string where = fmt::format("{} port {}", address, port);
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure =
      getaddrinfo(address == "*" ? "0.0.0.0" : address.c_str(), std::to_string(port).c_str(), &wanted, &found);
  if (failure != 0) throw Error("bindaddress-unknown", "cannot listen on {}: {}", where, gai_strerror(failure));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  Descriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!listener || evutil_make_listen_socket_reuseable(listener.get()) != 0 ||
      bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
    throw system_failure("listen on", where);
  }
  return listener;
}

std::string address_of_socket(const Descriptor& socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  if (getsockname(socket.get(), address, &size) == 0) {
    getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  }
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

HttpServer::HttpServer(event_base* loop, const Configuration& configuration, const Descriptor& listener, Tls* tls,
                       Handler handler)
    : loop_(loop),
      configuration_(configuration),
      handler_(std::move(handler)),
      tls_(tls),
      budget_{configuration.request_limit},
      largest_anonymous_body_(largest_anonymous_body(configuration, tls != nullptr)),
      most_connections_(raise_connection_limit() / (tls != nullptr ? 1 : kShareOfPlainConnections)),
      http_(evhttp_new(loop)),
      end_of_lingering_(loop, [this] { lingering_.clear(); }) {
  evhttp_set_max_body_size(http_, static_cast<ssize_t>(largest_anonymous_body_));
  evhttp_set_max_headers_size(http_, kLargestHeaders);
  evhttp_set_default_content_type(http_, nullptr);
  const auto admit = [](event_base* /*loop*/, void* self) {
    auto& server = *static_cast<HttpServer*>(self);
    return server.tls_ != nullptr ? server.admit_encrypted() : server.admit_plain();
  };
  evhttp_set_bevcb(http_, admit, this);
  evhttp_set_gencb(
      http_, [](evhttp_request* request, void* self) { static_cast<HttpServer*>(self)->receive(request); }, this);

  // Connections inherit this. Without it a reply's last packet waits for the client to acknowledge its headers.
  const int on = 1;
  setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  evutil_make_socket_nonblocking(listener.get());
  constexpr unsigned kFlags = LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_DISABLED;
  evconnlistener* accepter = evconnlistener_new(loop, nullptr, nullptr, kFlags, 0, listener.get());
  if (accepter != nullptr) socket_ = evhttp_bind_listener(http_, accepter);
  if (socket_ == nullptr) throw system_failure("accept", "connections");
}

void HttpServer::start() {
  accepting_ = true;
  update_accepting();
}

void HttpServer::drain() {
  accepting_ = false;
  update_accepting();
  for (const auto& [stream, connection] : connections_) connection->drain();
}

/// Past the limit, new connections wait in the kernel's queue.
void HttpServer::update_accepting() {
  evconnlistener* accepter = evhttp_bound_socket_get_listener(socket_);
  if (accepting_ && connections_.size() < most_connections_) {
    evconnlistener_enable(accepter);
  } else {
    evconnlistener_disable(accepter);
  }
}

Connection& HttpServer::add_connection(SSL* session, bufferevent* stream) {
  auto& connection = connections_[stream] =
      std::make_shared<Connection>(*this, session, stream, largest_anonymous_body_);
  update_accepting();
  return *connection;
}

bufferevent* HttpServer::admit_plain() {
  constexpr size_t kLargestWrite = 1 << 20;
  bufferevent* stream = bufferevent_socket_new(loop_, -1, 0);
  if (stream == nullptr) return nullptr;
  bufferevent_set_max_single_write(stream, kLargestWrite);
  // libevent makes its connection after this returns. The callback runs before it first looks at the socket.
  const auto follow = [](evutil_socket_t /*socket*/, short /*kind*/, void* data) {
    auto& connection = *static_cast<Connection*>(data);
    bufferevent* own = connection.stream();
    if (evhttp_connection* http = http_connection_of(own)) {
      connection.follow(http);
    } else {
      connection.server().forget(connection);
    }
    bufferevent_decref(own);
  };
  bufferevent_incref(stream);
  event_base_once(loop_, -1, EV_TIMEOUT, follow, &add_connection(nullptr, stream), nullptr);
  return stream;
}

bufferevent* HttpServer::admit_encrypted() {
  SSL* session = tls_->new_session();
  if (session == nullptr) return nullptr;
  bufferevent* stream =
      bufferevent_openssl_socket_new(loop_, -1, session, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE);
  if (stream == nullptr) return nullptr;
  SSL_set_ex_data(session, connection_slot(), &add_connection(session, stream));
  SSL_set_info_callback(session, [](const SSL* own, int event, int alert) {
    if (event == SSL_CB_HANDSHAKE_DONE) connection_of(own).on_handshake_done();
    if (event == SSL_CB_WRITE_ALERT && alert >> 8 == SSL3_AL_FATAL) connection_of(own).server().linger(own);
  });
  return stream;
}

/// Under TLS 1.3 a client sends its request before it hears that its certificate was refused. Closing the socket with
/// that unread would reset the connection, and the client would never see the reason.
void HttpServer::linger(const SSL* refused) {
  constexpr size_t kMostLingering = 64;
  constexpr double kLingeringSeconds = 5;
  if (lingering_.size() >= kMostLingering) lingering_.erase(lingering_.begin());
  lingering_.emplace_back(fcntl(SSL_get_fd(refused), F_DUPFD_CLOEXEC, 0));
  end_of_lingering_.after(kLingeringSeconds);
}

void HttpServer::receive(evhttp_request* request) {
  const auto found = connections_.find(evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
  // When we could not make a stream, libevent goes on with one of its own, without TLS.
  if (found == connections_.end()) {
    evhttp_send_error(request, HTTP_SERVUNAVAIL, nullptr);
    return;
  }
  without_exceptions([&] {
    const std::shared_ptr<Connection> connection = found->second;
    handler_(connection, connection->begin(request));
  });
}

void HttpServer::forget(Connection& connection) {
  connection.closed();
  connections_.erase(connection.stream());
  update_accepting();
}

}  // namespace bunraku::server
