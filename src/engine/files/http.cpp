#include "engine/files/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "environment/settings.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

struct Curl {
  SharedLibrary library = open();
  decltype(curl_easy_init)* init = library.function<decltype(curl_easy_init)>("curl_easy_init");
  decltype(curl_easy_cleanup)* cleanup = library.function<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(curl_easy_setopt)* set = library.function<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(curl_easy_perform)* perform = library.function<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(curl_easy_getinfo)* info = library.function<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(curl_easy_strerror)* describe = library.function<decltype(curl_easy_strerror)>("curl_easy_strerror");

  static SharedLibrary open() {
    for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
      if (const SharedLibrary found(name); found) return found;
    }
    throw Error("curl-missing", "http and https sources need libcurl (libcurl.so.4), which is not installed");
  }
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

class HttpRequest {
 public:
  HttpRequest(const Settings& settings, const std::string& url) : url_(url), handle_(curl().init(), curl().cleanup) {
    if (!handle_) throw Error("http-failed", "libcurl could not start");
    set(CURLOPT_URL, replace_all(url, " ", "%20").c_str());
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, settings.string("http_user_agent").c_str());
    set(CURLOPT_CONNECTTIMEOUT, seconds(settings, "http_connect_timeout"));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, seconds(settings, "http_read_timeout"));
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    if (const std::string store = settings.string("ssl_trust_store"); !store.empty())
      set(CURLOPT_CAINFO, store.c_str());
    use_proxy(settings);
  }

  template <class T>
  void set(CURLoption option, T value) {
    curl().set(handle_.get(), option, value);
  }

  /// The status. The body of a successful response goes to `sink`; without one, it is not waited for.
  long perform(const ByteSink* sink) {
    sink_ = sink;
    const CURLcode result = curl().perform(handle_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (result != CURLE_OK && !body_declined_) {
      throw Error("http-failed", "cannot fetch {}: {}", url_for_display(url_), curl().describe(result));
    }
    return status();
  }

  static bool successful(long status) { return status / 100 == 2; }

  StringMap<std::string> headers;

 private:
  static long seconds(const Settings& settings, std::string_view name) {
    constexpr int64_t kDay = 86400;
    return std::min(settings.integer(name), kDay);
  }

  /// Without the setting, libcurl goes by the environment, as Puppet does.
  void use_proxy(const Settings& settings) {
    const std::string host = settings.string("http_proxy_host");
    if (host.empty() || host == "none") return;
    set(CURLOPT_PROXY, fmt::format("{}:{}", host, settings.string("http_proxy_port")).c_str());
    set(CURLOPT_NOPROXY, replace_all(settings.string("no_proxy"), "*.", ".").c_str());
    if (const std::string user = settings.string("http_proxy_user"); user != "none" && !user.empty()) {
      set(CURLOPT_PROXYUSERNAME, user.c_str());
      set(CURLOPT_PROXYPASSWORD, settings.string("http_proxy_password").c_str());
    }
  }

  long status() const {
    long code = 0;
    curl().info(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  static size_t on_header(char* data, size_t /*one*/, size_t size, void* self) {
    StringMap<std::string>& headers = static_cast<HttpRequest*>(self)->headers;
    const std::string_view line(data, size);
    if (line.starts_with("HTTP/")) headers.clear();
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      headers[ascii_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return size;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, void* self) {
    auto& request = *static_cast<HttpRequest*>(self);
    request.body_declined_ = request.sink_ == nullptr || !successful(request.status());
    if (request.body_declined_) return 0;
    try {
      (*request.sink_)({data, size});
      return size;
    } catch (...) {
      // An exception must not pass through libcurl's frames.
      request.failure_ = std::current_exception();
      return 0;
    }
  }

  const std::string& url_;
  std::unique_ptr<CURL, decltype(curl_easy_cleanup)*> handle_;
  const ByteSink* sink_ = nullptr;
  bool body_declined_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url) {
  constexpr long kForbidden = 403;
  constexpr long kMethodNotAllowed = 405;
  HttpRequest request(settings, url);
  request.set(CURLOPT_NOBODY, 1L);
  long status = request.perform(nullptr);
  if (status == kForbidden || status == kMethodNotAllowed) {
    // A signed link may be good only for GET.
    request.set(CURLOPT_HTTPGET, 1L);
    request.set(CURLOPT_RANGE, "0-0");
    status = request.perform(nullptr);
  }
  return HttpRequest::successful(status) ? std::optional(std::move(request.headers)) : std::nullopt;
}

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink) {
  const long status = HttpRequest(settings, url).perform(&sink);
  if (!HttpRequest::successful(status)) {
    throw Error("http-failed", "cannot fetch {}: the server answered {}", url_for_display(url), status);
  }
}

std::string url_for_display(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::string(url);
  const size_t start = scheme_end + 3;
  const size_t at = url.substr(0, url.find('/', start)).rfind('@');
  if (at == std::string_view::npos) return std::string(url);
  return fmt::format("{}[redacted]{}", url.substr(0, start), url.substr(at));
}

}  // namespace bunraku::engine
