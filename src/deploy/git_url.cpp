#include "deploy/git_url.h"

#include <algorithm>

#include "support/text.h"

namespace bunraku {
namespace {

/// The secret "user:password@" of the URL whose "://" is at `separator`. Only over HTTP is a user alone a secret.
std::string_view url_credentials(std::string_view text, size_t separator) {
  if (separator == std::string_view::npos) return "";
  std::string_view authority = text.substr(separator + 3);
  authority = authority.substr(0, authority.find_first_of("/'\" \n"));
  const std::string_view credentials = authority.substr(0, authority.rfind('@') + 1);
  const std::string_view scheme = text.substr(0, separator);
  return scheme.ends_with("http") || scheme.ends_with("https") || contains(credentials, ":") ? credentials : "";
}

}  // namespace

bool is_git_word(std::string_view text) {
  return !text.empty() && text[0] != '-' && std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

bool holds_url_password(std::string_view text) {
  for (size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
    if (!url_credentials(text, at).empty()) return true;
  }
  return false;
}

std::string public_git_url(std::string_view url) {
  const size_t separator = url.find("://");
  const std::string_view credentials = url_credentials(url, separator);
  std::string shown(url);
  return credentials.empty() ? shown : shown.erase(separator + 3, credentials.size());
}

std::string without_password_of(std::string_view url, std::string_view text) {
  const std::string_view secret = url_credentials(url, url.find("://"));
  return secret.empty() ? std::string(text) : replace_all(text, secret, "");
}

}  // namespace bunraku
