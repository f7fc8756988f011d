#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <string>

#include "server/access/access_rules.h"
#include "server/front/body_meter.h"
#include "server/front/watch.h"
#include "server/message.h"
#include "support/files.h"

struct bufferevent;
struct evbuffer;
struct evbuffer_cb_info;
struct evhttp_connection;
struct evhttp_request;
struct ssl_st;

namespace bunraku::server {

class HttpServer;

/// libevent's connection, which before a request is to be had only as the argument of the stream's callbacks. Null if
/// it has none yet, or no longer.
evhttp_connection* http_connection_of(bufferevent* stream);

/// The headers by which a request for the console or the plain listener is judged. They stay in the front process.
struct WebHeaders {
  std::string host;
  std::string origin;
  std::string fetch_site;  ///< `Sec-Fetch-Site`.
  std::string authorization;
};

/// One client's connection, which carries one request at a time. A request keeps this object after the client has gone.
///
/// Unless it is waiting for us, it is cut off when a whole `server_request_timeout` passes with next to no traffic.
/// That covers a stalled handshake, a trickled request, a reply that is not read, and idleness.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// `session` is null for plain HTTP.
  Connection(HttpServer& server, ssl_st* session, bufferevent* stream, size_t largest_body);

  /// Of the request that is under way.
  const std::string& address() const { return address_; }
  const std::string& user_agent() const { return user_agent_; }
  const Client& client() const { return client_; }
  WebHeaders web_headers() const;
  bool is_encrypted() const { return session_ != nullptr; }
  /// How much of the present answer has gone in pieces.
  uint64_t bytes_in_pieces() const { return bytes_in_pieces_; }
  /// Fills in who is asking. Throws an `http_error` if the certificate is no longer good, and then ends after the
  /// reply.
  void identify(Request& request);
  bool client_has_gone() const;

  /// Exactly once for each request. `file` is open if the reply names one.
  void answer(const Reply& reply, Descriptor file = Descriptor());
  /// Any number of times before `answer`. It calls `on_sent` later, when the client can take more.
  void send_piece(const Reply& piece, std::function<void()> on_sent);

  // For the HttpServer.
  HttpServer& server() const { return server_; }
  bufferevent* stream() const { return stream_; }
  void on_handshake_done();
  /// Once libevent has taken the stream over: has it tell us when it closes the connection.
  void follow(evhttp_connection* http);
  /// The request has come whole. Its path is as yet undecoded.
  Request begin(evhttp_request* incoming);
  /// Closes the connection now if it is between requests, and otherwise after the next reply.
  void drain();
  void closed();

 private:
  enum class Stage : uint8_t { Receiving, Waiting, Sending, Closed };

  static void count_plain_traffic(evbuffer* buffer, const evbuffer_cb_info* change, void* self);
  uint64_t traffic() const;
  void enter(Stage stage);
  void check_progress();
  void send_close_notify();
  void cut();
  void abort_with(const char* reason);
  void add_headers(const Reply& reply);
  void send_chunk(std::string_view bytes, void (*on_sent)(evhttp_connection*, void*));
  void end_pieces(const Reply& rest);
  void send_more_of_file();
  void finished();

  HttpServer& server_;
  ssl_st* session_;
  bufferevent* stream_;
  Watch timer_;
  BodyMeter meter_;
  Stage stage_ = Stage::Receiving;
  uint64_t plain_traffic_ = 0;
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
  int status_of_pieces_ = 0;  ///< 0 unless the present answer has begun in pieces.
  uint64_t bytes_in_pieces_ = 0;
  std::function<void()> on_piece_sent_;
};

}  // namespace bunraku::server
