#pragma once

#include <map>
#include <string>
#include <vector>

#include "classify/inventory.h"
#include "preview/check/findings.h"
#include "preview/check/site.h"
#include "preview/check/usage.h"
#include "syntax/parser.h"

namespace bunraku::preview {

/// What the site's files define and mention, as far as reading them tells.
struct Survey {
  struct Name {
    std::string name;
    Location location;
    bool is_module_default = false;  ///< For a key: it is in a module's data, which is there to be overridden.
  };

  /// A `%{...}` in a hiera.yaml of the site's own.
  struct HierarchyVariable {
    std::string expression;
    std::string level;
    Location location;
    bool matters = false;  ///< False if no file could have the path that it is in.
  };

  bool has_main = false;  ///< The main manifest loads. Without it no name can be resolved.
  /// The manifests and EPP templates that the site wrote. The Loader owns them.
  std::vector<const ast::Program*> programs;
  /// The names of all classes, defined types, functions and aliases in the repository, in lower case.
  std::multimap<std::string, ast::NodeKind> definitions;
  std::vector<Name> classes;
  std::vector<std::string> parameters;                     ///< Of those classes, as keys.
  std::vector<std::vector<std::string>> node_definitions;  ///< The hosts of each but `default`.
  StringSet main_variables;                                ///< Those that the main manifest sets.

  std::vector<Name> keys;
  std::vector<HierarchyVariable> hierarchy_variables;
  std::vector<std::string> unlisted_files;  ///< In a data directory, but of no level.
  size_t backend_file_count = 0;            ///< Data files that only a backend of the site's own can read.

  /// The keys that a `lookup` or `%{alias()}` spells out.
  StringSet named_keys;
  /// Globs for those that a `lookup` puts together, in lower case.
  StringSet key_globs;
  /// Every word and string in code, and in data's values, that might name a class, a key or a file.
  StringSet mentions;
  /// The same for names that are put together, as globs.
  StringSet mention_globs;
  /// The words that the main manifest gives to functions, which may be the ends of classes' names: `role(web)`.
  StringSet main_arguments;

  void mention(std::string_view text);
  bool is_mentioned(std::string_view name) const;
  void name_key(std::string_view key);
  /// A string of code or data, which may be a name, or hold `%{lookup()}` and the like.
  void skim_string(std::string_view text);
  /// For a file whose syntax we do not read: its `%{lookup()}` and the like, and each word or quoted word.
  void skim(std::string_view text, bool only_quoted);
};

/// The repository's manifests, templates, Ruby files and metadata.
std::vector<std::string> code_files(const Environment& environment, const Site& site);
bool is_ruby_source(std::string_view path);

/// Parses the manifests, EPP templates and metadata among `files`.
void survey_code(Loader& loader, const std::vector<std::string>& files, const Site& site, Survey& survey,
                 Findings& findings);
/// Adds the keys that modules from outside the repository look up.
void survey_installed_modules(Loader& loader, const Site& site, Survey& survey);
/// Parses each hiera.yaml, the data files and the inventory, and warns of scalars that do not mean what they say.
void survey_data(const Environment& environment, const Site& site, Inventory* inventory, Survey& survey,
                 Findings& findings);

// Where the compiles do not show the whole fleet's use, these spare whatever the code may yet turn out to use.
void report_unread_keys(Loader& loader, const Survey& survey, const Usage& usage, Findings& findings);
void report_unread_files(const CodeTree& tree, const Survey& survey, const Usage& usage, Findings& findings);
void report_unused_classes(const Survey& survey, const Usage& usage, Findings& findings);
void report_unset_variables(const Settings& settings, const Survey& survey, const Usage& usage, Findings& findings);

}  // namespace bunraku::preview
