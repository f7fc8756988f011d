#pragma once

#include <string>
#include <string_view>

namespace bunraku {

/// Whether git would take this for a URL or a ref, and not for an option.
bool is_git_word(std::string_view text);
/// Whether a string holds a URL such as https://user:password@host or https://token@host.
bool holds_url_password(std::string_view text);
/// The URL without its credentials.
std::string public_git_url(std::string_view url);
/// `text` without the credentials of `url`.
std::string without_password_of(std::string_view url, std::string_view text);

}  // namespace bunraku
