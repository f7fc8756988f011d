#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {

using QueryFields = std::vector<std::pair<std::string, std::string>>;

/// Escapes every byte but letters, digits, `-._~` and those in `kept`.
std::string percent_encode(std::string_view text, std::string_view kept = "");
/// The reverse. A `+` stays, and so does a `%` that two hex digits do not follow.
std::string percent_decode(std::string_view text);

/// `a=1&b=2`, for a query or a form.
std::string encode_fields(const QueryFields& fields);
/// The reverse, in order; here a `+` is a space.
QueryFields decode_fields(std::string_view text);

/// Where a URL leads. All is empty for a string that does not start with a scheme and `//`.
struct UrlOrigin {
  std::string scheme;       ///< In lower case, as is the host.
  std::string credentials;  ///< Still escaped.
  std::string host;         ///< An IPv6 address keeps its brackets.
  std::string port;         ///< That of http or https, if the URL has none.

  static UrlOrigin of(std::string_view url);
  bool is_same_server(const UrlOrigin& other) const {
    return scheme == other.scheme && host == other.host && port == other.port;
  }
};

/// `url` without its user and password, for messages.
std::string url_for_display(std::string_view url);

}  // namespace bunraku
