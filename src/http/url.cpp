#include "http/url.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace bunraku {

std::string percent_encode(std::string_view text, std::string_view kept) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  std::string encoded;
  encoded.reserve(text.size());
  for (const char c : text) {
    if (is_word(c) || c == '-' || c == '.' || c == '~' || kept.find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded.append({'%', kHexDigits[byte / 16], kHexDigits[byte % 16]});
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && consists_of(text.substr(at + 1, 2), is_hex_digit)) {
      decoded += static_cast<char>((digit_value(text[at + 1]) * 16) + digit_value(text[at + 2]));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

std::string encode_fields(const QueryFields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) {
    text.append(text.empty() ? "" : "&").append(percent_encode(name)).append("=").append(percent_encode(value));
  }
  return text;
}

QueryFields decode_fields(std::string_view text) {
  const auto decode = [](std::string_view part) { return percent_decode(replace_all(part, "+", " ")); };
  QueryFields fields;
  for (const std::string_view field : split(text, "&")) {
    if (field.empty()) continue;
    const size_t equals = std::min(field.find('='), field.size());
    fields.emplace_back(decode(field.substr(0, equals)), decode(without_prefix(field.substr(equals), "=")));
  }
  return fields;
}

UrlOrigin UrlOrigin::of(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return {};
  UrlOrigin origin{.scheme = ascii_lower(url.substr(0, scheme_end))};
  std::string_view server = url.substr(0, url.find_first_of("/?#", scheme_end + 3)).substr(scheme_end + 3);
  if (const size_t at = server.rfind('@'); at != std::string_view::npos) {
    origin.credentials = server.substr(0, at);
    server.remove_prefix(at + 1);
  }
  const size_t colon = server.ends_with(']') ? std::string_view::npos : server.rfind(':');
  origin.host = ascii_lower(server.substr(0, colon));
  if (colon != std::string_view::npos) origin.port = server.substr(colon + 1);
  if (origin.port.empty() && origin.scheme.starts_with("http")) origin.port = origin.scheme == "https" ? "443" : "80";
  return origin;
}

std::string url_for_display(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::string(url);
  const size_t start = scheme_end + 3;
  const size_t at = url.substr(0, url.find('/', start)).rfind('@');
  if (at == std::string_view::npos) return std::string(url);
  return fmt::format("{}[redacted]{}", url.substr(0, start), url.substr(at));
}

}  // namespace bunraku
