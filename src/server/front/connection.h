#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>

#include "server/access/access_rules.h"
#include "server/front/body_meter.h"
#include "server/front/watch.h"
#include "server/message.h"
#include "support/files.h"

struct bufferevent;
struct evhttp_request;
struct ssl_st;

namespace bunraku::server {

class HttpServer;

/// One client's connection, which carries one request at a time. A request keeps this object after the client has gone.
///
/// Unless it is waiting for us, it is cut off when a whole `server_request_timeout` passes with next to no traffic.
/// That covers a stalled handshake, a trickled request, a reply that is not read, and idleness.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(HttpServer& server, ssl_st* session, bufferevent* stream, size_t largest_body);

  /// Of the request that is under way.
  const std::string& address() const { return address_; }
  const std::string& user_agent() const { return user_agent_; }
  const Client& client() const { return client_; }
  /// Fills in who is asking. Throws an `http_error` if the certificate is no longer good, and then ends after the
  /// reply.
  void identify(Request& request);
  bool client_has_gone() const;

  /// Exactly once for each request. `file` is open if the reply names one.
  void answer(const Reply& reply, Descriptor file = Descriptor());

  // For the HttpServer.
  HttpServer& server() const { return server_; }
  void on_handshake_done();
  /// The request has come whole. Its path is as yet undecoded.
  Request begin(evhttp_request* incoming);
  /// Closes the connection now if it is between requests, and otherwise after the next reply.
  void drain();
  void closed();

 private:
  enum class Stage : uint8_t { Receiving, Waiting, Sending, Closed };

  uint64_t traffic() const;
  void enter(Stage stage);
  void check_progress();
  void send_close_notify();
  void cut();
  void abort_with(const char* reason);
  void send_next_piece();
  void finished();

  HttpServer& server_;
  ssl_st* session_;
  bufferevent* stream_;
  Watch timer_;
  BodyMeter meter_;
  Stage stage_ = Stage::Receiving;
  uint64_t traffic_mark_ = 0;
  uint64_t idle_mark_ = 0;  ///< The traffic when the last reply had gone; 0 before the first.
  bool last_request_ = false;
  bool waited_ = false;  ///< Whether the meter had paused it when its progress was last checked.
  bool aborted_ = false;

  std::string address_;
  std::string user_agent_;
  Client client_;
  std::string certificate_;
  time_t certificate_expiry_ = 0;
  uint64_t verified_generation_ = 0;

  evhttp_request* request_ = nullptr;
  Descriptor file_;
  int64_t file_remaining_ = 0;
};

}  // namespace bunraku::server
