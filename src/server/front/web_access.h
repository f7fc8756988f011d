#pragma once

#include <optional>
#include <string_view>

#include "http/loopback.h"
#include "server/front/connection.h"
#include "support/function_ref.h"

// Who may ask what a browser can reach without a certificate: the console, and the plain listener.
namespace bunraku::server {

using TextTest = FunctionRef<bool(std::string_view)>;

/// Throws an `http_error` unless `Host` has one of our names, and any `Origin` is that same site. The port is not
/// checked, since a tunnel may change it.
void require_own_site(const Connection& connection, TextTest is_own_name);

bool is_console_path(std::string_view path);
/// The reply, or nothing once `request` is ready for a worker. Throws an `http_error`.
std::optional<Reply> admit_console_request(const Connection& connection, Request& request, TextTest is_own_name,
                                           TextTest is_valid_token);

}  // namespace bunraku::server
