#include "engine/files/bucket.h"

#include <fcntl.h>

#include "engine/files/diff.h"
#include "server/work/file_server.h"
#include "server/work/worker.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

/// `TYPE/DIGEST`, perhaps with a slash and the path that held the contents.
struct BucketKey {
  std::string algorithm;
  std::string digest;
  std::string path;
};

std::string checked_digest(std::string_view algorithm, std::string_view digest) {
  const auto parsed = engine::parse_digest(fmt::format("{{{}}}{}", algorithm, digest));
  if (!parsed) throw http_error(400, fmt::format("'{}' is not a digest of the kind '{}'", digest, algorithm));
  return ascii_lower(parsed->value);
}

BucketKey parse_bucket_key(std::string_view key) {
  const std::vector<std::string_view> parts = split(key, "/");
  if (parts.size() < 2) throw http_error(400, "a file in the bucket is named TYPE/DIGEST/PATH");
  const size_t path_start = std::min(key.size(), parts[0].size() + parts[1].size() + 2);
  return {std::string(parts[0]), checked_digest(parts[0], parts[1]), std::string(key.substr(path_start))};
}

/// A digest is no secret: reports and logs show it. So only a node that has sent the contents may have them back, or
/// learn that they are here. An administrator may read any.
std::string readable_contents(const engine::Bucket& bucket, const Request& request, const std::string& digest) {
  try {
    if (request.administers || bucket.list_has(digest, "nodes", request.client)) return bucket.contents_path(digest);
  } catch (const Error& error) {
    if (error.name() != errors::kBucketLacksFile) throw;
  }
  throw http_error(404, fmt::format("Could not find file_bucket_file {}", digest));
}

Reply keep_in_bucket(const engine::Bucket& bucket, const Request& request, const BucketKey& key) {
  const Digest::Algorithm algorithm = Digest::named(key.algorithm).value_or(Digest::Algorithm::Sha256);
  if (hex_digest(algorithm, request.body) != key.digest) {
    throw http_error(400, fmt::format("the contents do not have the {} digest {}", key.algorithm, key.digest));
  }
  bucket.store_contents(request.body);
  bucket.add_to_list(key.digest, "nodes", request.client);
  if (!key.path.empty()) bucket.add_to_list(key.digest, "paths", key.path);
  return {.content_type = std::string(kBytesType)};
}

Reply serve_bucket(Worker& worker, const Request& request) {
  const Fields fields(request);
  if (fields.get("list_all", "false") != "false") throw http_error(403, "the bucket can be listed only on the server");
  const BucketKey key = parse_bucket_key(request.key);
  const engine::Bucket bucket(worker.settings().string("bucketdir"), key.algorithm);
  if (request.method == "PUT") return keep_in_bucket(bucket, request, key);

  const std::string path = readable_contents(bucket, request, key.digest);
  if (!key.path.empty() && !bucket.list_has(key.digest, "paths", key.path)) {
    throw http_error(404, fmt::format("Could not find file_bucket_file {}", request.key));
  }
  if (request.method == "HEAD") return {};
  if (const std::string other = fields.get("diff_with"); !other.empty()) {
    const std::string other_path = readable_contents(bucket, request, checked_digest(key.algorithm, other));
    return {.content_type = std::string(kBytesType), .body = engine::diff_files(worker.settings(), path, other_path)};
  }
  const Descriptor file = open_file(path, O_RDONLY, "read");
  return file_reply(file);
}

// clang-format off
constexpr Route kBucketRows[] = {
    {"file_bucket_file", "GET HEAD POST PUT", "/puppet/v3/file_bucket_file/",
     Lane::Files, serve_bucket, {Audience::Certified}},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kBucketRoutes = kBucketRows;

}  // namespace bunraku::server
