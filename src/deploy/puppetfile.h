#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"

namespace bunraku {

/// One `mod` of a Puppetfile.
struct DeclaredModule {
  enum class Source : uint8_t { Forge, Git, Local };

  Source source = Source::Forge;
  std::string title;  ///< "author-name", or the name alone.
  std::string name;
  /// The directory that holds it: relative to the Puppetfile's, unless it is outside.
  std::string directory;
  bool placed = false;  ///< By `install_path`.
  std::optional<bool> exclude_spec;
  Location location;

  /// A version, a range, "latest", or empty for any.
  std::string version;

  std::string url;
  std::string ref_option;  ///< "tag", "commit", "branch" or "ref"; empty if none was given.
  std::string ref;         ///< Empty for the control branch.
  bool control_branch = false;
  std::string default_branch;

  /// Its own directory, for a Puppetfile in `root`.
  std::string path_from(const std::string& root) const;
};

struct Puppetfile {
  std::string forge;  ///< Empty if it names none.
  std::string moduledir;
  std::vector<DeclaredModule> modules;
};

struct PuppetfileSource {
  std::string path;
  /// The directory that its paths start from.
  std::string root;
  std::string moduledir = "modules";
  /// What errors call the file, if that is not `path`.
  std::string shown_path = {};
};

/// Plain declarations are read natively; a file with anything more is run by the `ruby` program. Mistakes are added to
/// `problems`, and what they spoil is left out.
Puppetfile read_puppetfile(const PuppetfileSource& source, std::vector<Error>& problems);
/// The same, but throws the first mistake.
Puppetfile read_puppetfile(const PuppetfileSource& source);

}  // namespace bunraku
