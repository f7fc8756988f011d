#include "server/message.h"

#include <algorithm>

#include "support/packing.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

struct HttpStatus {
  int status;
  const char* error_name;
  std::string_view heading;
  std::string_view issue_kind;
};

constexpr HttpStatus kHttpStatus[] = {
    {400, "request-malformed", "Bad Request", "RUNTIME_ERROR"},
    {403, "request-forbidden", "Not Authorized", "FAILED_AUTHORIZATION"},
    {404, "request-not-found", "Not Found", "RESOURCE_NOT_FOUND"},
    {405, "request-method", "Method Not Allowed", "UNSUPPORTED_METHOD"},
    {406, "request-unacceptable", "Not Acceptable", "UNSUPPORTED_FORMAT"},
    {415, "request-media-type", "Unsupported Media Type", "UNSUPPORTED_MEDIA_TYPE"},
    {503, "request-postponed", "Service Unavailable", "RUNTIME_ERROR"},
    {500, "request-failed", "Server Error", "RUNTIME_ERROR"},
};

constexpr std::pair<std::string_view, int> kStatusesOfOtherErrors[] = {
    {errors::kCaRequestInvalid, 400}, {errors::kCaDuplicate, 400},     {errors::kCaNotFound, 404},
    {errors::kCaRefused, 409},        {errors::kReportMalformed, 400}, {errors::kStoreBusy, 503},
};

const HttpStatus& http_status(int status) {
  return *std::find_if(std::begin(kHttpStatus), std::end(kHttpStatus) - 1,
                       [&](const HttpStatus& row) { return row.status == status; });
}

std::vector<std::string_view> types_in(std::string_view header) {
  std::vector<std::string_view> types = split(header, ",");
  for (std::string_view& type : types) type = trim(type.substr(0, type.find(';')));
  return types;
}

/// Varies, so that the agents which got a 503 together do not retry together.
int seconds_before_retry() {
  static unsigned turn = 0;
  return static_cast<int>(2 + (turn++ % 14));
}

auto request_members(auto& request) {
  return std::tie(request.method, request.path, request.query, request.accept, request.content_type,
                  request.if_modified_since, request.if_none_match, request.accepts_gzip, request.has_token,
                  request.client, request.certificate, request.administers, request.route, request.key,
                  request.environment, request.forwarded, request.version, request.superseded, request.crowded,
                  request.arrived, request.body);
}

auto reply_members(auto& reply) {
  auto& stamp = reply.file_stamp;
  return std::tie(reply.status, reply.content_type, reply.headers, reply.file, stamp.device, stamp.inode, stamp.size,
                  stamp.changed_seconds, stamp.changed_nanoseconds, reply.kind, reply.route, reply.environment,
                  reply.version, reply.body);
}

}  // namespace

std::string pack_request(const Request& request) { return packed(request_members(request)); }

std::string pack_reply(const Reply& reply) { return packed(reply_members(reply)); }

Request unpack_request(std::string_view bytes) {
  Request request;
  Unpacker(bytes).read(request_members(request));
  return request;
}

Reply unpack_reply(std::string_view bytes) {
  Reply reply;
  Unpacker(bytes).read(reply_members(reply));
  return reply;
}

Fields::Fields(const Request& request) : fields_(decode_fields(request.query)) {
  if (request.method != "POST" || !lists_type(request.content_type, "application/x-www-form-urlencoded")) return;
  for (auto& field : decode_fields(request.body)) fields_.push_back(std::move(field));
}

std::string Fields::get(std::string_view name, std::string_view fallback) const {
  const auto found = std::ranges::find(fields_, name, &QueryFields::value_type::first);
  return found == fields_.end() || found->second.empty() ? std::string(fallback) : found->second;
}

std::vector<std::string> Fields::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [field, value] : fields_) {
    if (field == name) values.push_back(value);
  }
  return values;
}

Reply text_reply(int status, std::string text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

Reply json_reply(std::string json) { return {.content_type = std::string(kJsonType), .body = std::move(json)}; }

Reply error_reply(std::string_view path, int status, std::string_view message) {
  Reply reply = text_reply(status, utf8::scrub(message));
  if (path.starts_with("/puppet/")) {
    const HttpStatus& row = http_status(status);
    Hash body{{"message", Value::string(fmt::format("{}: {}", row.heading, reply.body))},
              {"issue_kind", Value::string(row.issue_kind)}};
    reply.content_type = kJsonType;
    reply.body = to_json(Value::hash(std::move(body)));
  }
  if (status == 503) reply.headers.emplace_back("Retry-After", std::to_string(seconds_before_retry()));
  return reply;
}

Error http_error(int status, std::string_view message) { return {http_status(status).error_name, "{}", message}; }

int status_of(const Error& error) {
  for (const HttpStatus& row : kHttpStatus) {
    if (error.name() == row.error_name) return row.status;
  }
  for (const auto& [name, status] : kStatusesOfOtherErrors) {
    if (error.name() == name) return status;
  }
  return 500;
}

std::string_view negotiate(const Request& request, const std::vector<std::string_view>& offered) {
  if (request.accept.empty()) throw http_error(400, "the request has no Accept header");
  for (const std::string_view type : types_in(request.accept)) {
    if (type == "*/*") return offered.front();
    // Puppet's server also takes a format's short name, as in `Accept: json`.
    const auto found = std::ranges::find_if(offered, [&](std::string_view ours) {
      return equals_ignoring_case(ours, type) || ours.substr(ours.find('/') + 1) == type;
    });
    if (found != offered.end()) return *found;
  }
  throw http_error(406, fmt::format("this is available as {}", join({offered.begin(), offered.end()}, ", ")));
}

bool lists_type(std::string_view header, std::string_view type) {
  return std::ranges::any_of(types_in(header), [&](std::string_view one) { return equals_ignoring_case(one, type); });
}

}  // namespace bunraku::server
