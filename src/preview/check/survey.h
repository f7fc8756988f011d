#pragma once

#include <string>
#include <vector>

#include "classify/inventory.h"
#include "pipeline/loaded_environment.h"
#include "preview/check/findings.h"
#include "preview/check/site.h"
#include "preview/check/usage.h"

namespace bunraku::preview {

/// What the site's files define and mention, as far as reading them tells.
struct Survey {
  struct Name {
    std::string name;
    Location location;
    bool is_module_default = false;  ///< For a key: it is in a module's data, which is there to be overridden.
  };

  std::vector<Name> classes;
  std::vector<Name> keys;
  std::vector<std::string> parameters;  ///< Of those classes, as keys.
  /// The keys that a `lookup` or `%{alias()}` spells out, and globs for those that are put together.
  StringSet named_keys;
  std::vector<std::string> key_globs;
  /// Every word and string in code and data that might be a class's name.
  StringSet mentions;
  /// ERB templates and Ruby files, which only Ruby can check.
  std::vector<std::string> ruby_files;

  void mention(std::string_view text);
  void name_key(std::string_view key);
};

/// Parses the manifests, EPP templates and metadata.
void survey_code(LoadedEnvironment& code, const Site& site, Survey& survey, Findings& findings);
/// Parses each hiera.yaml, the data files and the inventory, and warns of scalars that do not mean what they say.
void survey_data(const Environment& environment, const Site& site, Inventory* inventory, Survey& survey,
                 Findings& findings);
/// Has Ruby parse the survey's Ruby files, in workers. Nothing of them is run.
void check_ruby_files(const CodeTree& tree, const Options& options, const Survey& survey, Findings& findings);

// Where the compiles do not show the whole fleet's use, these spare whatever the code may yet turn out to use.
void report_unread_keys(Loader& loader, const Survey& survey, const Usage& usage, Findings& findings);
void report_unused_classes(const Survey& survey, const Usage& usage, Findings& findings);

}  // namespace bunraku::preview
