#pragma once

#include <sys/stat.h>

#include <map>
#include <string>
#include <vector>

#include "engine/files/tree.h"
#include "transport/channel.h"

namespace bunraku {
class Environment;
struct Catalog;
}  // namespace bunraku

namespace bunraku::rollout {

// The parts of a bundle, as directories on the node. The first two are named as in a module.
inline constexpr std::string_view kBundleLibraries = "lib";
inline constexpr std::string_view kBundleFacts = "facts.d";
inline constexpr std::string_view kBundleFiles = "files";

/// The files that one node is sent, by their paths in its private directory. Of two with one path, the first wins.
class Bundle {
 public:
  /// A file that need only exist goes empty.
  enum class Contents : uint8_t { Sent, Withheld };

  /// Throws Error if the path is wanted both as a link and as what that leads to.
  void add(const std::string& path, const std::string& source, const struct stat& status,
           Contents contents = Contents::Sent);

  /// Sends what has been added since the last time, each as a message "file" and its bytes.
  void send(transport::Channel& channel);

 private:
  struct Entry {
    std::string source;
    struct stat status;
    Contents contents;
    bool sent = false;
  };

  std::map<std::string, Entry> entries_;
};

/// The node's side of `send`: writes one file below `directory`.
void unpack_file(transport::Channel& channel, const transport::Message& file, const std::string& directory);

/// Adds the modules' external facts and Ruby, by the rules of plugin sync.
void add_plugins(Bundle& bundle, const Environment& environment, bool with_custom_facts);
/// Whether a module that is not vendored has custom facts.
bool has_own_custom_facts(const Environment& environment);

/// Adds what the catalog's `puppet:///` sources would read for its node. Returns the paths that were looked for, found
/// or not, as `source_key` gives them.
std::vector<std::string> add_catalog_sources(Bundle& bundle, const Environment& environment, const Catalog& catalog);
/// "modules//ntp/./a/" becomes "/modules/ntp/a".
std::string source_key(std::string_view path);

}  // namespace bunraku::rollout
