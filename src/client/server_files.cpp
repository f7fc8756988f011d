#include "client/server_files.h"

#include <algorithm>

#include "client/certificate_refresh.h"
#include "environment/settings.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

constexpr std::string_view kRawBytes = "application/octet-stream";

std::string_view without_last_slashes(std::string_view source) {
  return source.substr(0, source.find_last_not_of('/') + 1);
}

mode_t format_named(std::string_view type) {
  if (type == "file") return S_IFREG;
  if (type == "directory") return S_IFDIR;
  return type == "link" ? S_IFLNK : S_IFIFO;
}

engine::Checksum stated_checksum(const Value& metadata, std::string_view source) {
  const Value checksum = metadata.get("checksum");
  const std::string stated = checksum.get("value").string_or();
  const size_t close = stated.find('}');
  const bool labelled = stated.starts_with('{') && close != std::string::npos;
  const engine::ChecksumKind* kind = labelled ? engine::ChecksumKind::named(stated.substr(1, close - 1)) : nullptr;
  if (kind == nullptr || kind->name == "none") {
    throw Error("metadata-invalid", "the server gives no usable checksum for {}", source);
  }
  return {kind, stated.substr(close + 1)};
}

/// These names become paths on this machine.
void check_relative_path(const std::string& path, std::string_view source) {
  const std::vector<std::string_view> parts = split(path, "/");
  const auto is_odd = [](std::string_view part) { return part.empty() || part == "." || part == ".."; };
  if (parts.empty() || std::any_of(parts.begin(), parts.end(), is_odd) || path.find('\0') != std::string::npos) {
    throw Error("metadata-invalid", "the server lists '{}' in {}, which is no path below it", path, source);
  }
}

const engine::ChecksumKind& kind_of_digest(std::string_view digest) {
  for (const std::string_view name : {"sha256", "md5", "sha1", "sha224", "sha384", "sha512"}) {
    if (const engine::ChecksumKind* kind = engine::ChecksumKind::named(name); kind->accepts(digest)) return *kind;
  }
  throw Error("digest-invalid", "'{}' is not a checksum", digest);
}

}  // namespace

OwnServerFiles::OwnServerFiles(const Settings& settings, std::string environment)
    : link(settings, current_tls(settings)), files(link, std::move(environment)) {}

void ServerFiles::use_catalog(const Value& catalog) {
  code_id_ = catalog.get("code_id").string_or();
  inlined_files_ = catalog.get("metadata");
  inlined_trees_ = catalog.get("recursive_metadata");
}

ApiCall ServerFiles::call_for(std::string_view route, std::string_view source) const {
  const engine::SourceUrl url = engine::split_source(without_last_slashes(source));
  ApiCall call{.path = fmt::format("/puppet/v3/{}{}", route, url.path),
               .query = {{"environment", environment_}},
               .address = url.server.empty() ? "" : server_address(url.server, link_.settings().integer("serverport"))};
  if (!transaction_.empty() && route != "static_file_content")
    call.query.emplace_back("transaction_uuid", transaction_);
  return call;
}

ApiCall ServerFiles::metadata_call(std::string_view route, std::string_view source,
                                   const engine::SourceOptions& options) const {
  ApiCall call = call_for(route, source);
  call.query.emplace_back("links", options.follow_links ? "follow" : "manage");
  call.query.emplace_back("checksum_type", options.checksum != nullptr ? std::string(options.checksum->name)
                                                                       : link_.settings().string("digest_algorithm"));
  call.query.emplace_back("source_permissions", options.permissions);
  return call;
}

/// Undef if there is no such file.
Value ServerFiles::ask_for_metadata(const ApiCall& call, std::string_view source) {
  try {
    const HttpReply reply = link_.send(call);
    if (call.address.empty()) compat_ = reply.header("x-bunraku-compat");
    if (reply.status == kNotFound) return {};
    if (!reply.successful()) throw server_error(reply);
    return parse_json_or_pson(reply.body, "the server's answer");
  } catch (Error& error) {
    error.prefix(fmt::format("Could not retrieve file metadata for {}", source));
    throw;
  }
}

engine::SourceFile ServerFiles::described_file(const Value& metadata, std::string source) {
  engine::SourceFile file{.location = std::move(source),
                          .link_target = metadata.get("destination").string_or(),
                          .server = this,
                          .content_uri = metadata.get("content_uri").string_or()};
  file.status.st_mode = format_named(metadata.get("type").string_or()) | (metadata.get("mode").integer_or() & ALLPERMS);
  file.status.st_uid = static_cast<uid_t>(metadata.get("owner").integer_or());
  file.status.st_gid = static_cast<gid_t>(metadata.get("group").integer_or());
  if (file.is_file()) file.stated_checksum = stated_checksum(metadata, file.location);
  return file;
}

std::optional<engine::SourceFile> ServerFiles::find(std::string_view source, const engine::SourceOptions& options) {
  if (const Value inlined = inlined_files_.get(options.title); inlined.is_hash()) {
    const std::string chosen = inlined.get("source").string_or();
    return described_file(inlined, chosen.empty() ? std::string(source) : chosen);
  }
  const Value metadata = ask_for_metadata(metadata_call("file_metadata", source, options), source);
  return metadata.is_undef() ? std::nullopt : std::optional(described_file(metadata, std::string(source)));
}

std::optional<engine::FileServer::Tree> ServerFiles::list(std::string_view source, const engine::SourceOptions& options,
                                                          const engine::TreeOptions& tree) {
  const std::string root(without_last_slashes(source));
  Value listing;
  if (const Value inlined = inlined_trees_.get(options.title); inlined.is_hash()) {
    listing = inlined.as_hash().contains(root) ? inlined.get(root) : inlined.get(source);
  } else {
    ApiCall call = metadata_call("file_metadatas", source, options);
    call.query.emplace_back("recurse", "true");
    call.query.emplace_back("max_files", std::to_string(tree.most_files));
    if (tree.depth) call.query.emplace_back("recurselimit", std::to_string(*tree.depth));
    for (const std::string& pattern : tree.ignore) call.query.emplace_back("ignore", pattern);
    listing = ask_for_metadata(call, source);
  }
  if (listing.is_undef() || (listing.is_array() && listing.as_array().empty())) return std::nullopt;
  Tree found;
  for (const Value& metadata : flatten(listing)) {
    std::string path = metadata.get("relative_path").string_or();
    if (path == ".") {
      found.root = described_file(metadata, root);
      continue;
    }
    check_relative_path(path, source);
    engine::SourceFile file = described_file(metadata, fmt::format("{}/{}", root, path));
    found.entries.push_back({std::move(path), std::move(file)});
  }
  if (found.root.server == nullptr) throw Error("metadata-invalid", "the server's listing of {} lacks its top", source);
  return found;
}

void ServerFiles::read(const engine::SourceFile& file, engine::ByteSink sink) {
  const bool pinned = !file.content_uri.empty();
  ApiCall call = pinned ? call_for("static_file_content", file.content_uri) : call_for("file_content", file.location);
  call.accept = kRawBytes;
  if (pinned) call.query.emplace_back("code_id", code_id_);
  link_.download(call, sink);
}

ApiCall ServerFiles::bucket_call(const BucketAddress& bucket, std::string_view key) {
  std::string address = bucket.host.empty() ? link_.address(Service::Catalogs)
                                            : server_address(bucket.host, link_.settings().integer("serverport"));
  if (!bucket.port.empty()) address = server_address(address.substr(0, address.rfind(':') + 1) + bucket.port, 0);
  return {.path = fmt::format("/puppet/v3/file_bucket_file/{}", key),
          .query = {{"environment", environment_}},
          .accept = kRawBytes,
          .address = std::move(address)};
}

std::string ServerFiles::store_in_bucket(const BucketAddress& bucket, const engine::PathHandle& file) {
  constexpr off_t kLargestBackup = off_t{1} << 30;
  if (file.status().value_or(engine::FileStatus()).st_size > kLargestBackup) {
    throw Error("backup-too-large", "Could not back up {}: a server's filebucket takes 1 GiB at most", file.path());
  }
  const std::string bytes = read_all(file.open_file().get(), file.path());
  const std::string algorithm = link_.settings().string("digest_algorithm");
  std::string digest = hex_digest(Digest::named(algorithm).value_or(Digest::Algorithm::Sha256), bytes);
  try {
    ApiCall call = bucket_call(bucket, fmt::format("{}/{}/{}", algorithm, digest, file.path()));
    call.method = "HEAD";
    if (link_.send(call).successful()) return digest;
    call.method = "PUT";
    call.content_type = kRawBytes;
    call.body = bytes;
    link_.fetch(call);
  } catch (Error& error) {
    error.prefix("Could not back up " + file.path());
    throw;
  }
  return digest;
}

void ServerFiles::read_from_bucket(const BucketAddress& bucket, std::string_view digest, engine::ByteSink sink) {
  const engine::ChecksumKind& kind = kind_of_digest(digest);
  engine::Checksummer sum(kind);
  link_.download(bucket_call(bucket, fmt::format("{}/{}", kind.name, digest)), [&](std::string_view piece) {
    sum.update(piece);
    sink(piece);
  });
  if (sum.finish().value != ascii_lower(digest)) {
    throw Error("checksum-mismatch", "what the server's filebucket holds under {} has another checksum", digest);
  }
}

}  // namespace bunraku::remote
