#include "server/front/http_server.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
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

namespace bunraku::server {
namespace {

constexpr ssize_t kLargestHeaders = 64 << 10;
/// Enough for a certificate request, which is all that a client without a certificate has to send.
constexpr size_t kLargestAnonymousBody = 256 << 10;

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

HttpServer::HttpServer(event_base* loop, const Configuration& configuration, const Descriptor& listener,
                       Handler handler)
    : loop_(loop),
      configuration_(configuration),
      handler_(std::move(handler)),
      tls_(configuration),
      budget_{configuration.request_limit},
      largest_anonymous_body_(configuration.access.admits_anonymous_uploads() ? configuration.request_limit
                                                                              : kLargestAnonymousBody),
      most_connections_(raise_connection_limit()),
      http_(evhttp_new(loop)),
      end_of_lingering_(loop, [this] { lingering_.clear(); }) {
  evhttp_set_max_body_size(http_, static_cast<ssize_t>(largest_anonymous_body_));
  evhttp_set_max_headers_size(http_, kLargestHeaders);
  evhttp_set_default_content_type(http_, nullptr);
  evhttp_set_bevcb(http_, [](event_base*, void* self) { return static_cast<HttpServer*>(self)->admit(); }, this);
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
  for (const auto& [connection, owner] : connections_) connection->drain();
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

bufferevent* HttpServer::admit() {
  SSL* session = tls_.new_session();
  if (session == nullptr) return nullptr;
  bufferevent* stream =
      bufferevent_openssl_socket_new(loop_, -1, session, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE);
  if (stream == nullptr) return nullptr;
  const auto connection = std::make_shared<Connection>(*this, session, stream, largest_anonymous_body_);
  connections_.emplace(connection.get(), connection);
  SSL_set_ex_data(session, connection_slot(), connection.get());
  SSL_set_info_callback(session, [](const SSL* own, int event, int alert) {
    if (event == SSL_CB_HANDSHAKE_DONE) connection_of(own).on_handshake_done();
    if (event == SSL_CB_WRITE_ALERT && alert >> 8 == SSL3_AL_FATAL) connection_of(own).server().linger(own);
  });
  update_accepting();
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
  const SSL* session =
      bufferevent_openssl_get_ssl(evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
  // When `admit` fails, libevent goes on without TLS.
  if (session == nullptr) {
    evhttp_send_error(request, HTTP_SERVUNAVAIL, nullptr);
    return;
  }
  without_exceptions([&] {
    const std::shared_ptr<Connection> connection = connection_of(session).shared_from_this();
    handler_(connection, connection->begin(request));
  });
}

void HttpServer::forget(Connection& connection) {
  connection.closed();
  connections_.erase(&connection);
  update_accepting();
}

}  // namespace bunraku::server
