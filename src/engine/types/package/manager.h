#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/lookahead.h"
#include "engine/types/native_types.h"
#include "engine/types/package/version.h"
#include "support/file_stamp.h"
#include "support/function_ref.h"
#include "support/string_map.h"

namespace bunraku::engine {

/// What a resource asks of a package manager.
struct PackageRequest {
  std::string name;
  std::string version;  ///< A version or a range; empty for any.
  std::optional<std::string> source;
  std::optional<std::string> command;
  std::optional<std::string> response_file;
  std::vector<std::string> install_options;
  std::vector<std::string> uninstall_options;
  bool latest = false;
  bool hold = false;
  bool replace_configuration = false;
  bool allow_cdrom = false;
  bool allow_virtual = false;
  bool install_only = false;
};

/// One version of a package, for one architecture.
struct PackageBuild {
  std::string name;
  std::string version;
  std::string architecture;  ///< Empty if it has none.

  /// NAME-VERSION.ARCHITECTURE
  std::string label() const;
  bool operator==(const PackageBuild&) const = default;
};

/// The values of one field among `builds`, each once.
std::vector<std::string> distinct(const std::vector<PackageBuild>& builds, std::string PackageBuild::* field);

/// What the machine has of one package.
struct PackageState {
  std::string name;  ///< That of the real package, if the resource names a virtual one.
  /// A version, an array of them, "absent", or "purged" where not even its configuration is there.
  Value ensure;
  bool held = false;
  bool is_virtual = false;
  /// For RPM and pip, all that is installed under the name. For a virtual name, that may be of several packages.
  std::vector<PackageBuild> builds;

  bool installed() const { return ensure != "absent" && ensure != "purged"; }
};

/// Tells when what a tool has said of some files is out of date.
class WatchedFiles {
 public:
  /// Whether any may have changed since the last call. They need not all exist. `paths` is called only if the run may
  /// have changed the machine meanwhile.
  bool may_have_changed(const Run& run, FunctionRef<std::vector<std::string>()> paths);

 private:
  std::vector<FileStamp> stamps_;
  bool stamps_are_recent_ = false;
  std::optional<uint64_t> epoch_;
};

/// A native provider of packages. Failures throw Error.
class PackageManager : public NativeProvider {
 public:
  PackageManager(Run& run, const ProviderRow& row, VersionScheme scheme) : NativeProvider(run, row), scheme_(scheme) {}

  bool has_feature(std::string_view feature) override {
    return feature == "upgradeable" || NativeProvider::has_feature(feature);
  }
  virtual bool allows_virtual_by_default() const { return true; }

  /// Everything that the manager knows of. `command` is a resource's own program, for gem and pip.
  virtual std::vector<PackageState> list(const std::optional<std::string>& command) = 0;
  bool prefetches() override { return true; }
  void prefetch(const std::vector<Resource*>& packages) override { packages_ = packages; }
  /// From one listing made when first asked; a package that is not in it is asked about afresh.
  PackageState state_of(const PackageRequest& request);
  /// What has become of a package of that listing, if the database has changed since.
  std::optional<PackageState> later_state_of(const PackageRequest& request);
  /// Makes the next `state_of` ask afresh.
  void forget(const PackageRequest& request);
  /// Whether what is installed is the version or range asked for.
  virtual bool satisfies(const PackageRequest& request, const PackageState& state);
  virtual std::string latest_version(const PackageRequest& request, const PackageState& state) = 0;

  /// Installs, upgrades or downgrades.
  virtual void install(const PackageRequest& request, const PackageState& state) = 0;
  virtual void uninstall(const PackageRequest& request, const PackageState& state) = 0;
  /// These two are called only if it has the feature.
  virtual void purge(const PackageRequest& request, const PackageState& state) { uninstall(request, state); }
  virtual void set_hold(const PackageState& state, bool held);

  bool batches() override;
  void expect(const std::vector<Resource*>& neighbours) override { neighbours_ = neighbours; }
  const std::vector<Resource*>& neighbours() const { return neighbours_; }
  /// Installs any version of each of `names` in one transaction. Only with the feature "batches".
  virtual void install_together(const PackageRequest& first, const std::vector<std::string>& names);

 protected:
  /// Nothing if the manager does not know the package.
  virtual std::optional<PackageState> query(const PackageRequest& request) = 0;
  /// Asks about many names that the listing lacks. An answer is empty where `query` would find no trace.
  virtual Lookahead::Answers find_unlisted(const std::vector<std::string>& /*names*/) { return {}; }
  /// What `query` would make of such an answer.
  virtual std::optional<PackageState> read_answer(const PackageRequest& /*request*/, std::string_view /*answer*/) {
    return std::nullopt;
  }
  /// Whether `find_unlisted` also looks among the names that packages provide.
  virtual bool finds_unlisted_virtual() const { return false; }
  /// Files of which one changes whenever the listing does. They need not all exist.
  virtual std::vector<std::string> database_files() const { return {}; }
  /// Throws Error unless the package is now installed, at any version that was asked for.
  void check_installed_version(const PackageRequest& request);
  VersionRequirement requirement(const PackageRequest& request) const { return {scheme_, request.version}; }
  bool fact_is(std::string_view name, std::string_view value) const;

 private:
  using Listing = StringMap<PackageState>;

  Listing list_by_name(const std::optional<std::string>& command);
  /// Whether the database may have changed since the last call.
  bool restamp_database();
  PackageState missing(const PackageRequest& request);

  VersionScheme scheme_;
  StringMap<Listing> listings_;  ///< By command.
  std::optional<Listing> later_listing_;
  WatchedFiles database_;
  Lookahead unlisted_{run_, [this](const std::vector<std::string>& names) { return find_unlisted(names); }};
  std::vector<Resource*> packages_;
  std::vector<Resource*> neighbours_;
};

/// The newest version of a `package` resource that its provider, a native one, can install.
std::string latest_version_of(Resource& package);

/// Lines such as "json (2.6.3, default: 2.6.1)" or "ffi (1.15.5 x86_64-linux)", the newest version first.
std::vector<PackageState> parse_gem_listing(std::string_view output);

/// Whether a name can only be that of a package, and not a pattern, a path, or one with an architecture after a colon.
bool is_plain_package_name(std::string_view name);

/// `words` followed by `more`.
std::vector<std::string> followed_by(std::vector<std::string> words, const std::vector<std::string>& more);

/// The request's `source`. Throws Error if it has none.
const std::string& required_source(const PackageRequest& request);

}  // namespace bunraku::engine
