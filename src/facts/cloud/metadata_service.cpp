#include "facts/cloud/metadata_service.h"

#include <algorithm>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "facts/query.h"
#include "http/http_client.h"
#include "http/proxy.h"
#include "http/url.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::facts {
namespace {

constexpr double kMetadataSeconds = 10;
/// A service is on the host itself. This is also what a virtual machine outside any cloud waits.
constexpr double kFirstReplySeconds = 1;
constexpr size_t kMetadataBytes = size_t{4} << 20;
constexpr size_t kMetadataRequests = 5000;
constexpr size_t kMetadataDepth = 16;
constexpr const char* kEc2Root = "/latest/meta-data/";

/// The requests for one fact, which share their bounds.
class MetadataSession {
 public:
  explicit MetadataSession(const Settings& settings)
      : address_(without_suffix(settings.string("cloud_metadata_url"), "/")), client_(plain_settings_) {}

  void add_header(std::string name, std::string value) { headers_.emplace_back(std::move(name), std::move(value)); }
  void clear_headers() { headers_.clear(); }

  HttpReply send(std::string method, std::string_view path, double seconds = kMetadataSeconds) {
    if (++requests_ > kMetadataRequests) throw Error("metadata-too-large", "it has over {} entries", kMetadataRequests);
    const double left = deadline_ - monotonic_seconds();
    if (left <= 0) throw Error("metadata-too-slow", "it has taken over {} seconds", kMetadataSeconds);
    HttpRequest request{.method = std::move(method),
                        .url = address_ + std::string(path),
                        .headers = headers_,
                        .proxy = std::string(kNoProxy),
                        .follow_redirects = false,
                        .time_limit = std::min(left, seconds),
                        .body_limit = kMetadataBytes - bytes_};
    if (request.method == "PUT") request.body = "";
    HttpReply reply = client_.send(request);
    bytes_ += reply.body.size();
    if (bytes_ >= kMetadataBytes) throw Error("metadata-too-large", "it has over {} MiB", kMetadataBytes >> 20);
    return reply;
  }

  /// Empty for 404.
  std::string get(std::string_view path, double seconds = kMetadataSeconds) {
    HttpReply reply = send("GET", path, seconds);
    if (reply.status == 404) return "";
    if (reply.status != 200) throw Error("metadata-refused", "it answers {} for {}", reply.status, path);
    return std::move(reply.body);
  }

  Value get_json(std::string_view path) {
    const std::string body = get(path, kMetadataSeconds / 2);
    Value document = body.empty() ? Value() : parse_json(utf8::scrub(body));
    if (!document.is_hash() || document.as_hash().empty()) throw Error("metadata-empty", "it gives no metadata");
    return document;
  }

 private:
  /// The site's `sourceaddress` and timeouts are meant for its servers.
  Settings plain_settings_;
  std::string address_;
  HttpClient client_;
  std::vector<std::pair<std::string, std::string>> headers_;
  double deadline_ = monotonic_seconds() + kMetadataSeconds;
  size_t requests_ = 0;
  size_t bytes_ = 0;
};

/// IMDSv2. A service that gives no token may still answer without one.
void add_ec2_token(MetadataSession& session) {
  session.add_header("X-aws-ec2-metadata-token-ttl-seconds", "60");
  const auto reply =
      empty_on_error<HttpReply>([&] { return session.send("PUT", "/latest/api/token", kFirstReplySeconds); });
  session.clear_headers();
  const std::string token(trim(reply.body));
  if (reply.status == 200 && !token.empty() && consists_of(token, [](char c) { return c > ' ' && c < '\x7f'; }))
    session.add_header("X-aws-ec2-metadata-token", token);
}

/// `listing` has a line for each entry of `directory`: "name", "name/" for a directory, or "0=label" for a numbered
/// one.
Value read_ec2_directory(MetadataGetter get, const std::string& directory, std::string_view listing, size_t depth) {
  if (depth > kMetadataDepth) throw Error("metadata-too-large", "it is over {} levels deep", kMetadataDepth);
  Hash entries;
  for (const std::string_view line : split(listing, "\n")) {
    const std::string number = captured(line, R"(\A(\d+)=)");
    const std::string name = number.empty() ? std::string(without_suffix(trim(line), "/")) : number;
    // A name with a slash could lead to credentials by another way.
    if (name.empty() || name == "." || name == ".." || name == "security-credentials" || contains(name, "/")) continue;
    const std::string path = directory + percent_encode(name, ":@=+,");
    if (number.empty() && !trim(line).ends_with('/')) {
      entries.set(name, Value::string(utf8::scrub(trim(get(path)))));
    } else {
      entries.set(name, read_ec2_directory(get, path + "/", utf8::scrub(get(path + "/")), depth + 1));
    }
  }
  return Value::hash(std::move(entries));
}

Value without_parts(Value value, std::string_view paths) {
  for (const std::string_view path : words(paths)) value = without_part(value, path, PathSteps::Patterns);
  return value;
}

Value last_path_part(const Value& path) {
  return path.is_string() ? Value::string(path.as_string().substr(path.as_string().rfind('/') + 1)) : path;
}

Value lines_in(const Value& text) {
  return text.is_string() ? Value::strings(vector_of<std::string>(split(trim(text.as_string()), "\n"),
                                                                  [](auto line) { return std::string(line); }))
                          : text;
}

}  // namespace

Value ec2_metadata_from(MetadataGetter get) {
  Value metadata = read_ec2_directory(get, kEc2Root, utf8::scrub(get(kEc2Root)), 0);
  if (metadata.as_hash().empty()) throw Error("metadata-empty", "it gives no metadata");
  return metadata;
}

Value read_ec2_metadata(const Settings& settings) {
  MetadataSession session(settings);
  add_ec2_token(session);
  return ec2_metadata_from([&](const std::string& path) {
    return session.get(path, path == kEc2Root ? 2 * kFirstReplySeconds : kMetadataSeconds);
  });
}

Value read_ec2_user_data(const Settings& settings) {
  MetadataSession session(settings);
  add_ec2_token(session);
  const std::string data(trim(session.get("/latest/user-data/")));
  if (utf8::scrub(data) != data)
    throw Error("metadata-not-text", "its user data is compressed or otherwise not UTF-8, and a fact holds only text");
  return Value::string_or_undef(data);
}

Value read_gce_metadata(const Settings& settings) {
  MetadataSession session(settings);
  session.add_header("Metadata-Flavor", "Google");
  session.add_header("Accept", "application/json");
  return gce_metadata_from(session.get_json("/computeMetadata/v1/?recursive=true&alt=json"),
                           {settings.boolean("cloud_user_data"), Machine("", &settings).has_facter("4.4.1")});
}

Value gce_metadata_from(const Value& document, GceForm form) {
  Value metadata = without_parts(document,
                                 "instance.serviceAccounts.*.token instance.serviceAccounts.*.identity "
                                 "*.attributes.kube-env *.attributes.kubeconfig");
  if (!form.user_data) {
    metadata = without_parts(metadata,
                             "*.attributes.user-data* *.attributes.startup-script *.attributes.shutdown-script "
                             "*.attributes.windows-* *.attributes.sysprep-*");
  }
  for (const std::string_view path :
       words("instance.image instance.machineType instance.zone instance.networkInterfaces.0.network"))
    metadata = changed_at(metadata, path, last_path_part);
  if (!form.splits_keys) return metadata;
  return changed_at(changed_at(metadata, "*.attributes.sshKeys", lines_in), "*.attributes.ssh-keys", lines_in);
}

Value read_azure_metadata(const Settings& settings) {
  MetadataSession session(settings);
  session.add_header("Metadata", "true");
  return azure_metadata_from(session.get_json("/metadata/instance?api-version=2020-09-01"),
                             settings.boolean("cloud_user_data"));
}

Value azure_metadata_from(const Value& document, bool user_data) {
  return user_data ? document : without_parts(document, "compute.customData compute.userData");
}

}  // namespace bunraku::facts
