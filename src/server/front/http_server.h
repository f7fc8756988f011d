#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/configuration.h"
#include "server/front/connection.h"
#include "server/front/tls.h"

struct evhttp;
struct evhttp_bound_socket;

namespace bunraku::server {

/// A socket that listens; with port 0, on any free one. Throws Error if it cannot.
Descriptor listen_at(const std::string& address, int port);
/// "127.0.0.1:8140".
std::string address_of_socket(const Descriptor& socket);

/// The process's one event loop, which is never freed.
event_base* event_loop();
/// As `Request::path` promises it. Throws an `http_error`.
std::string decoded_path(std::string_view raw);

/// HTTP on libevent, for one listening socket. It lasts as long as the process, and accepts nothing before `start`.
class HttpServer {
 public:
  /// Must make sure that the connection is answered, and must not throw.
  using Handler = std::function<void(const std::shared_ptr<Connection>&, Request)>;

  /// Without `tls` it speaks plain HTTP, and takes only small bodies.
  HttpServer(event_base* loop, const Configuration& configuration, const Descriptor& listener, Tls* tls,
             Handler handler);

  void start();
  /// Accepts no more connections, and lets each of the others end with its present request.
  void drain();
  size_t connection_count() const { return connections_.size(); }

  event_base* loop() const { return loop_; }
  const Configuration& configuration() const { return configuration_; }
  Tls& tls() { return *tls_; }
  BodyBudget& budget() { return budget_; }
  /// Drops a connection whose stream is being freed.
  void forget(Connection& connection);

 private:
  bufferevent* admit_encrypted();
  bufferevent* admit_plain();
  Connection& add_connection(ssl_st* session, bufferevent* stream);
  void receive(evhttp_request* request);
  void linger(const ssl_st* refused);
  void update_accepting();

  event_base* loop_;
  const Configuration& configuration_;
  Handler handler_;
  Tls* tls_;
  BodyBudget budget_;
  size_t largest_anonymous_body_;
  size_t most_connections_;
  evhttp* http_;
  evhttp_bound_socket* socket_ = nullptr;
  bool accepting_ = false;
  std::unordered_map<bufferevent*, std::shared_ptr<Connection>> connections_;
  std::vector<Descriptor> lingering_;
  Watch end_of_lingering_;
};

}  // namespace bunraku::server
