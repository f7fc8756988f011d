#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {
class Settings;
class Store;
}  // namespace bunraku

// The console's pages. They only read, and know nothing of sockets or tokens.
namespace bunraku::console {

/// Every path of the console starts with this.
constexpr std::string_view kRoot = "/console/";

/// A GET.
struct Request {
  std::string_view path;    ///< Whole, and decoded.
  std::string_view fields;  ///< What follows the `?`, still encoded.
  /// Whether it came with a valid token. One that did not gets no data.
  bool authorized = false;
};

struct Reply {
  int status = 200;
  std::string content_type;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

/// It blocks for as long as the store takes, so call it in a worker that has a time limit. Every Error becomes a page.
Reply answer(const Settings& settings, Store& store, const Request& request);

}  // namespace bunraku::console
