#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/release.h"
#include "deploy/sources.h"
#include "http/http_client.h"
#include "support/error.h"

namespace bunraku {

/// The Forge's v3 API, through the cache. An instance must not be used on both sides of a fork. Titles are
/// "author-name".
class Forge {
 public:
  /// `sources` must outlive it.
  explicit Forge(const Sources& sources);

  /// For messages.
  std::string address() const;
  /// Every release of a module, best first: stable ones from the newest, then the others. None if it has no such
  /// module.
  std::vector<Release> releases(const std::string& title);
  /// One release, which is asked for only once. Throws Error if there is none.
  Release release(const std::string& title, const std::string& version);
  /// Unpacks a release as `directory`, and returns its archive's SHA-256. That must be `sha256`, unless that is empty.
  std::string unpack(const std::string& title, const std::string& version, const std::string& sha256,
                     const std::string& directory);

 private:
  HttpRequest request_for(const std::string& address) const;
  /// Tries again after 429 and 5xx.
  HttpReply send(const HttpRequest& request);
  Error reply_error(const HttpReply& reply, const std::string& path) const;
  std::optional<Value> get(const std::string& path);
  Value ask_for_releases(const std::string& title);
  Value release_list(const std::string& title);
  Value release_data(const std::string& title, const std::string& version, bool afresh);
  void download(const Value& data, const std::string& path);

  const Sources& sources_;
  std::string base_;
  std::string directory_;
  std::optional<HttpClient> client_;
};

}  // namespace bunraku
