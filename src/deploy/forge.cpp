#include "deploy/forge.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "deploy/archive.h"
#include "deploy/git_url.h"
#include "environment/lock_file.h"
#include "environment/settings.h"
#include "http/url.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/json.h"
#include "value/semver.h"

namespace bunraku {
namespace {

constexpr size_t kForgeReplyLimit = size_t{512} << 20;
constexpr int kForgePageLimit = 1000;
constexpr std::string_view kForgeExclusions = "exclude_fields=readme,changelog,license,reference";

/// What we keep of the Forge's description of a release.
Value release_summary(const Value& data) {
  Hash summary;
  for (const std::string_view key : {"metadata", "file_uri", "file_sha256", "file_md5"}) {
    summary.set(key, data.get(key));
  }
  summary.set("deprecated", Value::boolean(data.get("module").get("deprecated_at").truthy()));
  return Value::hash(std::move(summary));
}

bool is_better_release(const Release& a, const Release& b) {
  const SemanticVersion left = SemanticVersion::parse(a.version).value_or(SemanticVersion());
  const SemanticVersion right = SemanticVersion::parse(b.version).value_or(SemanticVersion());
  if (left.prerelease.has_value() != right.prerelease.has_value()) return !left.prerelease;
  return left.compare(right) > 0;
}

/// Undef if it is absent or damaged, so that it is fetched again.
Value read_cached_json(const std::string& path) {
  return empty_on_error<Value>([&] { return is_file(path) ? parse_json(read_file(path)) : Value(); });
}

void write_cached(const std::string& path, std::string_view bytes) {
  make_parent_directories(path);
  write_file_atomically(path, bytes);
}

void check_download(const Value& data, std::string_view bytes, std::string_view name) {
  const bool modern = !data.get("file_sha256").string_or().empty();
  const std::string promised = ascii_lower(data.get(modern ? "file_sha256" : "file_md5").string_or());
  if (promised.empty()) throw Error("forge-checksum", "the Forge gives no checksum for {}", name);
  const std::string found = hex_digest(modern ? Digest::Algorithm::Sha256 : Digest::Algorithm::Md5, bytes);
  if (found != promised) {
    throw Error("forge-checksum", "{} has the checksum {}, but the Forge promised {}", name, found, promised);
  }
}

/// An invalid archive is removed from the cache, since its author may correct it.
void unpack_release(const std::string& path, const std::string& title, const std::string& version,
                    const std::string& directory) {
  try {
    unpack_module(path, directory);
    const Release inside = Release::in_directory(directory);
    if (inside.version == version && equals_ignoring_case(inside.title, title)) return;
    throw Error(errors::kArchiveInvalid, "the archive of {} {} holds '{}' '{}'", title, version, inside.title,
                inside.version);
  } catch (const Error& error) {
    if (error.name() == errors::kArchiveInvalid) remove_tree(path);
    throw;
  }
}

}  // namespace

Forge::Forge(const Sources& sources) : sources_(sources), base_(sources.forge) {
  while (base_.ends_with('/')) base_.pop_back();
  if (!contains(base_, "://")) base_.insert(0, "https://");
  directory_ = fmt::format("{}/forge/{:.16}", sources.cache, hex_digest(Digest::Algorithm::Sha256, address()));
}

std::string Forge::address() const { return public_git_url(base_); }

HttpReply Forge::send(const HttpRequest& request) {
  constexpr int kTooManyRequests = 429;
  constexpr int kMostTries = 5;
  constexpr double kLongestWait = 300;
  if (!client_) client_.emplace(sources_.settings);
  double backoff = 0.5;
  for (int tries = 1;; ++tries, backoff *= 2) {
    HttpReply reply = client_->send(request);
    if ((reply.status != kTooManyRequests && reply.status / 100 != 5) || tries == kMostTries) return reply;
    const std::optional<int64_t> asked = reply.retry_after();
    const double seconds = asked ? static_cast<double>(*asked) : backoff;
    if (seconds > kLongestWait) {
      throw Error("forge-refused", "the Forge at {} answered {}, and asks us to come back in {} seconds", address(),
                  reply.status, seconds);
    }
    log::warning(
        fmt::format("the Forge at {} answered {}; trying again in {} seconds", address(), reply.status, seconds));
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
}

/// The API's own links start from the Forge's address, which may have a path. A mirror may give whole URLs.
HttpRequest Forge::request_for(const std::string& address) const {
  HttpRequest request{.url = replace_all(address.starts_with('/') ? base_ + address : address, " ", "%20"),
                      .body_limit = kForgeReplyLimit};
  request.proxy = sources_.forge_proxy;
  // Puppet ignores this variable, but r10k and git go by it.
  if (request.proxy.empty() && request.url.starts_with("https:")) {
    request.proxy = environment_variable("https_proxy").value_or(environment_variable("HTTPS_PROXY").value_or(""));
  }
  if (!sources_.forge_authorization.empty() && request.url.starts_with(base_ + "/")) {
    request.headers.emplace_back("Authorization", sources_.forge_authorization);
  }
  return request;
}

Error Forge::reply_error(const HttpReply& reply, const std::string& path) const {
  const bool unauthorized = reply.status == 401 || reply.status == 403;
  return {"forge-refused",
          "the Forge at {} answered {} for {}{}",
          address(),
          reply.status,
          public_git_url(path.substr(0, path.find('?'))),
          unauthorized ? "; check forge_authorization" : ""};
}

std::optional<Value> Forge::get(const std::string& path) {
  HttpRequest request = request_for(path);
  request.compressed = true;
  const HttpReply reply = send(request);
  if (reply.status == 404 || reply.status == 410) return std::nullopt;
  if (!reply.successful()) throw reply_error(reply, path);
  return parse_json(reply.body, fmt::format("the answer of {}", address()));
}

Value Forge::ask_for_releases(const std::string& title) {
  std::string path = fmt::format("/v3/releases?module={}&sort_by=version&limit=100&{}", title, kForgeExclusions);
  if (const std::string groups = sources_.settings.string("module_groups"); !groups.empty()) {
    path += "&module_groups=" + percent_encode(replace_all(groups, "+", " "));
  }
  Array summaries;
  StringSet seen;
  for (int pages = 0; !path.empty(); ++pages) {
    if (pages == kForgePageLimit || !seen.insert(path).second) {
      throw Error("forge-invalid", "the Forge at {} lists the releases of {} without end", address(), title);
    }
    const std::optional<Value> page = get(path);
    if (!page && pages == 0) break;
    if (!page || !page->get("results").is_array()) {
      throw Error("forge-invalid", "the Forge at {} gave no list of the releases of {}", address(), title);
    }
    for (const Value& data : page->get("results").array_or_empty()) {
      if (!data.get("deleted_at").truthy()) summaries.push_back(release_summary(data));
    }
    path = page->get("pagination").get("next").string_or();
  }
  return Value::array(std::move(summaries));
}

Value Forge::release_list(const std::string& title) {
  const std::string path = fmt::format("{}/{}.json", directory_, title);
  Value cached = read_cached_json(path);
  try {
    Value list = ask_for_releases(title);
    if (!list.as_array().empty()) write_cached(path, to_json(list));
    return list;
  } catch (const Error& error) {
    const bool unreachable = error.name() == errors::kHttpFailed || error.name() == errors::kHttpTimeout;
    if (!unreachable || !cached.is_array() || sources_.freshness == Sources::Freshness::Required) throw;
    log::warning(fmt::format("using the cached releases of {}: {}", title, error.message()));
    return cached;
  }
}

std::vector<Release> Forge::releases(const std::string& title) {
  std::vector<Release> found;
  if (!is_forge_name(title)) return found;
  const Value list = release_list(title);
  for (const Value& summary : list.as_array()) {
    Release release = Release::from_metadata(summary.get("metadata"));
    if (!equals_ignoring_case(release.title, title) || !SemanticVersion::parse(release.version)) continue;
    found.push_back(std::move(release));
  }
  std::ranges::stable_sort(found, is_better_release);
  return found;
}

Value Forge::release_data(const std::string& title, const std::string& version, bool afresh) {
  const std::string path = fmt::format("{}/{}-{}.json", directory_, title, version);
  if (Value cached = afresh ? Value() : read_cached_json(path); cached.is_hash()) return cached;
  const std::optional<Value> data =
      get(fmt::format("/v3/releases/{}-{}?{}", title, percent_encode(version), kForgeExclusions));
  if (!data) throw Error("forge-not-found", "the Forge at {} has no release {} of {}", address(), version, title);
  Value summary = release_summary(*data);
  write_cached(path, to_json(summary));
  return summary;
}

Release Forge::release(const std::string& title, const std::string& version) {
  Release release = Release::from_metadata(release_data(title, version, false).get("metadata"));
  release.title = title;
  release.version = version;
  return release;
}

void Forge::download(const Value& data, const std::string& path) {
  const std::string address = data.get("file_uri").string_or();
  if (address.empty()) throw Error("forge-invalid", "the Forge gives no file for {}", base_name(path));
  const HttpReply reply = send(request_for(address));
  if (!reply.successful()) throw reply_error(reply, address);
  check_download(data, reply.body, base_name(path));
  write_cached(path, reply.body);
}

std::string Forge::unpack(const std::string& title, const std::string& version, const std::string& sha256,
                          const std::string& directory) {
  const std::string path = fmt::format("{}/{}-{}.tar.gz", directory_, title, version);
  const auto checksum = [&] { return is_file(path) ? hex_digest(Digest::Algorithm::Sha256, read_file(path)) : ""; };
  std::string found = checksum();
  const std::string expected =
      sha256.empty() && !found.empty() ? release_data(title, version, false).get("file_sha256").string_or() : sha256;
  if (found.empty() || (!expected.empty() && !equals_ignoring_case(found, expected))) {
    const Value data = release_data(title, version, true);
    if (data.get("deprecated").truthy()) log::warning(fmt::format("{} is deprecated by its author", title));
    download(data, path);
    found = checksum();
  }
  if (!sha256.empty() && found != sha256) {
    throw Error("lock-checksum", "{} {} from the Forge has the checksum {}, but {} has {}", title, version, found,
                kLockFileName, sha256);
  }
  unpack_release(path, title, version, directory);
  return found;
}

}  // namespace bunraku
