#pragma once

#include <optional>
#include <string>

#include "client/server_link.h"
#include "engine/file_server.h"
#include "engine/file_source.h"
#include "value/value.h"

namespace bunraku::remote {

/// `puppet:` sources and filebuckets on the site's servers.
class ServerFiles final : public engine::FileSource, public engine::FileServer, private NonCopyable {
 public:
  /// `link` must outlive it. By a run's `transaction` uuid, our server keeps that run on one version of the code.
  ServerFiles(ServerLink& link, std::string environment, std::string transaction = "")
      : link_(link), environment_(std::move(environment)), transaction_(std::move(transaction)) {}

  /// From now on, what a static catalog says of a file's source is used in place of asking. `catalog` is as it came.
  void use_catalog(const Value& catalog);
  /// The `compat` of the environment's environment.conf, once our server has been asked for metadata; else empty.
  const std::string& compat() const { return compat_; }

  std::optional<std::string> locate(std::string_view /*server*/, std::string_view /*path*/) override { return {}; }
  bool is_local() const override { return false; }
  engine::FileServer* server() override { return this; }

  std::optional<engine::SourceFile> find(std::string_view source, const engine::SourceOptions& options) override;
  std::optional<Tree> list(std::string_view source, const engine::SourceOptions& options,
                           const engine::TreeOptions& tree) override;
  void read(const engine::SourceFile& file, engine::ByteSink sink) override;
  std::string store_in_bucket(const BucketAddress& bucket, const engine::PathHandle& file) override;
  void read_from_bucket(const BucketAddress& bucket, std::string_view digest, engine::ByteSink sink) override;

 private:
  ApiCall call_for(std::string_view route, std::string_view source) const;
  ApiCall metadata_call(std::string_view route, std::string_view source, const engine::SourceOptions& options) const;
  ApiCall bucket_call(const BucketAddress& bucket, std::string_view key);
  Value ask_for_metadata(const ApiCall& call, std::string_view source);
  engine::SourceFile described_file(const Value& metadata, std::string source);

  ServerLink& link_;
  std::string environment_;
  std::string transaction_;
  std::string compat_;
  std::string code_id_;
  Value inlined_files_;
  Value inlined_trees_;
};

/// For commands that talk to a server only if asked to, with this machine's certificate and without enrolling it.
struct OwnServerFiles {
  /// Throws Error "not-enrolled". `settings` must outlive it.
  OwnServerFiles(const Settings& settings, std::string environment);

  ServerLink link;
  ServerFiles files;
};

}  // namespace bunraku::remote
