#include "support/files.h"
#include "support/text.h"
#include "syntax/validation.h"

namespace bunraku::ast {
namespace {

/// The path below the module path's directory, in lower case. Nothing for a file that is free of the rules.
std::optional<std::string> path_in_module_path(std::string_view given, const ParseOptions& options) {
  if (options.module_path.empty() || !given.ends_with(".pp")) return std::nullopt;
  const std::string path = absolute_path(given);
  if (!options.main_manifest.empty() && path.starts_with(options.main_manifest)) return std::nullopt;
  for (const std::string& directory : options.module_path) {
    const std::string prefix = absolute_path(directory) + "/";
    if (path.starts_with(prefix)) return ascii_lower(without_prefix(path, prefix));
  }
  return std::nullopt;
}

/// `a::b::c` for a/manifests/b/c.pp. Nothing for a file outside the directories that hold definitions.
std::optional<std::string> name_for_path(std::string_view path) {
  const auto parts = split(without_suffix(path, ".pp"), "/");
  if (parts.size() < 3) return std::nullopt;
  if (parts[1] != "manifests" && parts[1] != "functions" && parts[1] != "types" && parts[1] != "plans") {
    return std::nullopt;
  }
  std::string name(parts[0]);
  if (parts.size() == 3 && parts[2] == "init") return name;
  for (size_t at = 2; at < parts.size(); ++at) name += fmt::format("::{}", parts[at]);
  return name;
}

}  // namespace

void check_module_file(const Program& program, const ParseOptions& options, std::vector<Error>& errors) {
  const auto path = path_in_module_path(Location{program.file}.path(), options);
  if (!path) return;
  for (const Node* statement : program.body->as<Block>().statements) {
    if (statement->is_definition() && statement->kind != NodeKind::NodeDefinition) continue;
    errors.push_back(Error("module-top-level-code",
                           "a module's manifest may hold only classes, defined types, "
                           "functions and type aliases at its top level")
                         .at(statement->location));
  }
  const auto expected = name_for_path(*path);
  for (const Node* node : program.definitions) {
    const auto* definition = node->get_if<NamedDefinition>();
    if (definition == nullptr || (expected && ascii_lower(definition->name).starts_with(*expected))) continue;
    errors.push_back(Error("definition-in-wrong-file", "'{}' cannot be defined in this file", definition->name.view())
                         .at(definition->location)
                         .note(expected ? fmt::format("the file's path says that its names start with '{}'", *expected)
                                        : "a module's definitions belong in manifests/, functions/ or types/"));
  }
}

}  // namespace bunraku::ast
