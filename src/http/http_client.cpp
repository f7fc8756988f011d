#include "http/http_client.h"

#include <curl/curl.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <exception>

#include "environment/own_runtime.h"
#include "environment/settings.h"
#include "http/proxy.h"
#include "http/system_trust.h"
#include "http/url.h"
#include "pki/pki_files.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/non_copyable.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace bunraku {
namespace {

SharedLibrary load_libcurl() {
  for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
    if (const SharedLibrary found(name); found) return found;
  }
  throw Error("curl-missing", "http and https need libcurl (libcurl.so.4), which is not installed");
}

const SharedLibrary& libcurl() {
  static const SharedLibrary library = load_libcurl();
  return library;
}

#define BUNRAKU_CURL(name) BUNRAKU_LIBRARY_FUNCTION(libcurl, name)

using HeaderList = std::unique_ptr<curl_slist, decltype(curl_slist_free_all)*>;

HeaderList header_list(const HttpRequest& request) {
  // Turns off Expect: 100-continue.
  HeaderList list(BUNRAKU_CURL(curl_slist_append)(nullptr, "Expect:"), BUNRAKU_CURL(curl_slist_free_all));
  for (const auto& [name, value] : request.headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw Error("http-header", "the HTTP header '{}' cannot hold a line break", name);
    }
    BUNRAKU_CURL(curl_slist_append)(list.get(), line.c_str());
  }
  return list;
}

bool is_followed(const HttpRequest& request, const HttpReply& reply) {
  return request.follow_redirects && reply.status / 100 == 3 && !reply.header("location").empty();
}

void redirect(HttpRequest& request, int status, std::string target) {
  constexpr int kSeeOther = 303;
  if (status == kSeeOther && request.method != "HEAD") {
    request.method = "GET";
    request.body.reset();
  }
  if (!UrlOrigin::of(target).is_same_server(UrlOrigin::of(request.url))) {
    std::erase_if(request.headers, [](const auto& header) {
      return equals_ignoring_case(header.first, "Authorization") || equals_ignoring_case(header.first, "Cookie");
    });
  }
  request.url = std::move(target);
}

Error transfer_error(CURLcode code, std::string_view detail, const HttpRequest& request) {
  const std::string url = url_for_display(request.url.substr(0, request.url.find('?')));
  if (code == CURLE_OPERATION_TIMEDOUT)
    return Error(errors::kHttpTimeout, "no answer in time from {}: {}", url, detail);
  // Under TLS 1.3 a refused client certificate shows only when the reply is read.
  if (code == CURLE_PEER_FAILED_VERIFICATION || contains(detail, " alert ")) {
    return Error(errors::kHttpTls, "no secure connection to {}: {}", url, detail);
  }
  return Error(errors::kHttpFailed, "cannot reach {}: {}", url, detail);
}

}  // namespace

class HttpClient::Connection {
 public:
  /// Takes a piece of the body, and says whether to go on.
  using Receiver = FunctionRef<bool(HttpReply&, std::string_view)>;

  Connection(const Settings& settings, TlsFiles tls) : settings_(settings), tls_(std::move(tls)) {}

  /// libcurl could follow redirects, but would keep the first URL's proxy for all of them.
  HttpReply exchange(HttpRequest request, Receiver receiver) {
    constexpr int kMostRedirects = 10;
    const double deadline = monotonic_seconds() + request.time_limit;
    for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
      std::string target;
      HttpReply reply = exchange_once(request, receiver, target);
      if (!is_followed(request, reply) || target.empty()) return reply;
      redirect(request, reply.status, std::move(target));
      if (request.time_limit > 0) request.time_limit = std::max(deadline - monotonic_seconds(), 0.001);
    }
    throw transfer_error(CURLE_TOO_MANY_REDIRECTS, fmt::format("more than {} redirects", kMostRedirects), request);
  }

  void begin(const HttpRequest& request) {
    stepped_.reset();
    if (!multi_) multi_ = {BUNRAKU_CURL(curl_multi_init)(), BUNRAKU_CURL(curl_multi_cleanup)};
    if (!multi_) throw Error(errors::kHttpFailed, "libcurl could not start");
    auto stepped = std::make_unique<SteppedTransfer>(*this, request);
    prepare(stepped->request, stepped->transfer);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    BUNRAKU_CURL(curl_multi_add_handle)(multi_.get(), handle_.get());
    stepped_ = std::move(stepped);
  }

  HttpProgress advance() {
    constexpr int kLongestWaitMilliseconds = 10;
    if (!stepped_) throw Error(errors::kHttpFailed, "no HTTP request is under way");
    int count = 0;
    BUNRAKU_CURL(curl_multi_poll)(multi_.get(), nullptr, 0, kLongestWaitMilliseconds, nullptr);
    BUNRAKU_CURL(curl_multi_perform)(multi_.get(), &count);
    const CURLMsg* ending = BUNRAKU_CURL(curl_multi_info_read)(multi_.get(), &count);
    Transfer& transfer = stepped_->transfer;
    long sent_bytes = 0;
    BUNRAKU_CURL(curl_easy_getinfo)(handle_.get(), CURLINFO_REQUEST_SIZE, &sent_bytes);
    HttpProgress progress{
        .body = std::exchange(transfer.reply.body, {}), .done = ending != nullptr, .sent = sent_bytes > 0};
    if (progress.done && ending->data.result != CURLE_OK) {
      const Error error = failure_of(ending->data.result, transfer, stepped_->request);
      progress.error_name = error.name();
      progress.error_message = error.message();
    } else if (progress.done || !progress.body.empty()) {
      progress.head = transfer.head;
    }
    if (progress.done) stepped_.reset();
    return progress;
  }

 private:
  struct Transfer {
    const Connection& connection;
    Receiver receiver;
    HeaderList headers;
    HttpReply reply;
    std::string head;
    std::array<char, CURL_ERROR_SIZE> detail{};
    bool stopped = false;
    std::exception_ptr failure = nullptr;
  };

  /// Owns all that libcurl points to between `begin` and the last `advance`.
  struct SteppedTransfer : NonCopyable {
    static constexpr auto kCollect = [](HttpReply& reply, std::string_view piece) {
      reply.body += piece;
      return true;
    };

    SteppedTransfer(Connection& its_owner, const HttpRequest& given)
        : owner(its_owner),
          body(given.body.value_or("")),
          request(given),
          transfer{.connection = its_owner, .receiver = kCollect, .headers = header_list(given)} {
      if (request.body) request.body = body;
    }
    ~SteppedTransfer() {
      BUNRAKU_CURL(curl_multi_remove_handle)(owner.multi_.get(), owner.handle_.get());
      BUNRAKU_CURL(curl_easy_reset)(owner.handle_.get());
    }

    Connection& owner;
    std::string body;
    HttpRequest request;
    Transfer transfer;
  };

  HttpReply exchange_once(const HttpRequest& request, Receiver receiver, std::string& redirect_target) {
    stepped_.reset();
    const auto receive = [&](HttpReply& reply, std::string_view piece) {
      return is_followed(request, reply) || receiver(reply, piece);
    };
    Transfer transfer{.connection = *this, .receiver = receive, .headers = header_list(request)};
    prepare(request, transfer);
    const CURLcode result = BUNRAKU_CURL(curl_easy_perform)(handle_.get());
    transfer.reply.status = status();
    const char* target = nullptr;
    BUNRAKU_CURL(curl_easy_getinfo)(handle_.get(), CURLINFO_REDIRECT_URL, &target);
    if (target != nullptr) redirect_target = target;
    BUNRAKU_CURL(curl_easy_reset)(handle_.get());  // It has pointers into this frame.
    if (transfer.failure) std::rethrow_exception(transfer.failure);
    if (result != CURLE_OK && !transfer.stopped) throw failure_of(result, transfer, request);
    return std::move(transfer.reply);
  }

  void prepare(const HttpRequest& request, Transfer& transfer) {
    if (!handle_) handle_ = {BUNRAKU_CURL(curl_easy_init)(), BUNRAKU_CURL(curl_easy_cleanup)};
    if (!handle_) throw Error(errors::kHttpFailed, "libcurl could not start");
    BUNRAKU_CURL(curl_easy_reset)(handle_.get());
    describe(request);
    use_limits(request);
    use_tls();
    // An empty value keeps libcurl from reading the environment by its own rules.
    set(CURLOPT_PROXY, choose_proxy(settings_, request.url, request.proxy).c_str());
    set(CURLOPT_NOPROXY, "");
    set(CURLOPT_HTTPHEADER, transfer.headers.get());
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_HEADERDATA, &transfer);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, &transfer);
    set(CURLOPT_ERRORBUFFER, transfer.detail.data());
  }

  static Error failure_of(CURLcode result, const Transfer& transfer, const HttpRequest& request) {
    const bool detailed = transfer.detail[0] != '\0';
    return transfer_error(result, detailed ? transfer.detail.data() : BUNRAKU_CURL(curl_easy_strerror)(result),
                          request);
  }

  template <class T>
  void set(CURLoption option, T value) {
    BUNRAKU_CURL(curl_easy_setopt)(handle_.get(), option, value);
  }

  void set_unless_empty(CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  }

  void allow_only_http() {
    // CURLOPT_PROTOCOLS, whose name newer headers warn of. Its successor needs libcurl 7.85, and RHEL 9 has 7.76.
    constexpr auto kProtocols = static_cast<CURLoption>(CURLOPTTYPE_LONG + 181);
    if (BUNRAKU_CURL(curl_easy_setopt)(handle_.get(), kProtocols, long{CURLPROTO_HTTP | CURLPROTO_HTTPS}) != CURLE_OK)
      throw Error(errors::kHttpFailed, "libcurl cannot be limited to http and https");
  }

  void describe(const HttpRequest& request) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    allow_only_http();
    set(CURLOPT_USERAGENT, settings_.string("http_user_agent").c_str());
    set_unless_empty(CURLOPT_INTERFACE, settings_.string("sourceaddress"));
    if (request.compressed) set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (request.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      set(CURLOPT_POSTFIELDS, request.body->empty() ? "" : request.body->data());
    }
    if (request.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (request.method != (request.body ? "POST" : "GET")) {
      set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    }
  }

  void use_limits(const HttpRequest& request) {
    constexpr int64_t kDay = 86400;
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, std::min(settings_.integer("http_connect_timeout"), kDay));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, std::min(settings_.integer("http_read_timeout"), kDay));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::ceil(request.time_limit * 1000)));
  }

  /// The libcurl that comes with the portable build does not know where this system has them.
  void use_system_authorities() {
    const std::string file = system_authorities_file();
    set(CURLOPT_CAINFO, file.empty() ? nullptr : file.c_str());
    set(CURLOPT_CAPATH, X509_get_default_cert_dir());
  }

  void use_tls() {
    if (has_own_runtime()) use_system_authorities();
    set_unless_empty(CURLOPT_CAINFO, tls_.authorities.empty() ? settings_.string("ssl_trust_store") : tls_.authorities);
    // libcurl also trusts the system's directory of authorities, unless it is told not to.
    if (!tls_.authorities.empty() && !tls_.system_directory) set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set_unless_empty(CURLOPT_CRLFILE, tls_.revocations);
    set_unless_empty(CURLOPT_SSLCERT, tls_.certificate);
    set_unless_empty(CURLOPT_SSLKEY, tls_.key);
    set_unless_empty(CURLOPT_KEYPASSWD, tls_.key_password);
    // A libcurl that is not built on OpenSSL checks the whole chain.
    if (tls_.revocations_for_leaf_only && libcurl().has("SSL_CTX_set_cert_verify_callback"))
      set(CURLOPT_SSL_CTX_FUNCTION, check_leaf_only);
    set(CURLOPT_SSL_VERIFYPEER, tls_.verify ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, tls_.verify ? 2L : 0L);
  }

  /// libcurl has no option for this.
  static CURLcode check_leaf_only(CURL* /*handle*/, void* context, void* /*data*/) {
    const auto verify = [](X509_STORE_CTX* chain, void* /*data*/) {
      X509_VERIFY_PARAM_clear_flags(X509_STORE_CTX_get0_param(chain), X509_V_FLAG_CRL_CHECK_ALL);
      return std::max(X509_verify_cert(chain), 0);
    };
    BUNRAKU_CURL(SSL_CTX_set_cert_verify_callback)(static_cast<SSL_CTX*>(context), verify, nullptr);
    return CURLE_OK;
  }

  int status() const {
    long code = 0;
    BUNRAKU_CURL(curl_easy_getinfo)(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  static size_t on_header(char* data, size_t /*one*/, size_t size, void* context) {
    constexpr size_t kLargestHead = 1 << 20;
    auto& transfer = *static_cast<Transfer*>(context);
    StringMap<std::string>& headers = transfer.reply.headers;
    const std::string_view line(data, size);
    if (line.starts_with("HTTP/")) {
      headers.clear();
      transfer.head.clear();
    }
    if (transfer.head.append(line).size() > kLargestHead) return 0;
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      headers[ascii_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return size;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, void* context) {
    auto& transfer = *static_cast<Transfer*>(context);
    try {
      transfer.reply.status = transfer.connection.status();
      transfer.stopped = !transfer.receiver(transfer.reply, {data, size});
      return transfer.stopped ? 0 : size;
    } catch (...) {
      // An exception must not pass through libcurl's frames.
      transfer.failure = std::current_exception();
      return 0;
    }
  }

  const Settings& settings_;
  TlsFiles tls_;
  std::unique_ptr<CURLM, decltype(curl_multi_cleanup)*> multi_{nullptr, nullptr};
  std::unique_ptr<CURL, decltype(curl_easy_cleanup)*> handle_{nullptr, nullptr};
  std::unique_ptr<SteppedTransfer> stepped_;
};

#undef BUNRAKU_CURL

std::string HttpReply::header(std::string_view lower_case_name) const {
  return value_or_empty(headers, lower_case_name);
}

std::optional<int64_t> HttpReply::retry_after() const {
  const std::string value = header("retry-after");
  const std::optional<time_t> date = parse_http_date(value);
  const std::optional<int64_t> seconds = date ? *date - std::time(nullptr) : ruby_integer(value, 10);
  return seconds ? std::optional(std::max<int64_t>(*seconds, 0)) : std::nullopt;
}

TlsFiles TlsFiles::of_site(const Settings& settings) {
  const pki::Revocation depth = pki::revocation_depth(settings);
  const std::string revocations = settings.string("hostcrl");
  return {.authorities = settings.string("localcacert"),
          .revocations = depth != pki::Revocation::None && is_file(revocations) ? revocations : "",
          .revocations_for_leaf_only = depth == pki::Revocation::Leaf};
}

TlsFiles TlsFiles::with_own_certificate(const Settings& settings) const {
  TlsFiles files = *this;
  files.certificate = settings.string("hostcert");
  files.key = settings.string("hostprivkey");
  files.key_password = pki::key_password(settings);
  return files;
}

HttpClient::HttpClient(const Settings& settings, TlsFiles tls)
    : connection_(std::make_unique<Connection>(settings, std::move(tls))) {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

HttpReply HttpClient::send(const HttpRequest& request) {
  return connection_->exchange(request, [&](HttpReply& reply, std::string_view piece) {
    if (reply.body.size() + piece.size() > request.body_limit) {
      throw Error("http-too-large", "the reply from {} is larger than {} bytes", url_for_display(request.url),
                  request.body_limit);
    }
    reply.body += piece;
    return true;
  });
}

HttpReply HttpClient::download(const HttpRequest& request, FunctionRef<void(std::string_view)> sink) {
  constexpr size_t kEnoughOfAnError = 65536;
  return connection_->exchange(request, [&](HttpReply& reply, std::string_view piece) {
    if (!reply.successful()) return reply.body.append(piece).size() < kEnoughOfAnError;
    sink(piece);
    return true;
  });
}

HttpReply HttpClient::peek(const HttpRequest& request) {
  return connection_->exchange(request, [](HttpReply& /*reply*/, std::string_view /*piece*/) { return false; });
}

void HttpClient::begin(const HttpRequest& request) { connection_->begin(request); }
HttpProgress HttpClient::advance() { return connection_->advance(); }

}  // namespace bunraku
