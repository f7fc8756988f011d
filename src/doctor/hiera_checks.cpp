#include "doctor/checks.h"
#include "hiera/config.h"
#include "pipeline/node_context.h"
#include "preview/check/site.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::doctor {
namespace {

void check_encryption(const hiera::LevelConfig& level, Findings& findings) {
  if (level.function != "eyaml_lookup_key" || !level.options.is_hash()) return;
  for (const auto& [name, value] : level.options.as_hash()) {
    const std::string option = display(name);
    const std::string method =
        option == "encrypt_method" ? ascii_lower(display(value)) : option.substr(0, option.find('_'));
    if (method == "pkcs7" || !contains(option, '_')) continue;
    findings.add(
        {Effect::Fails, "hiera",
         fmt::format("the level '{}' uses eyaml's method {}, and only pkcs7 can be decrypted", level.name, method),
         file_line(level.location), "encrypt those values again with PKCS7"});
  }
}

void check_data_files(const hiera::LevelConfig& level, Findings& findings) {
  const auto check_method = [&](std::string_view method, const preview::FileLine& location) {
    if (equals_ignoring_case(method, "PKCS7")) return;
    findings.add({Effect::Fails, "hiera",
                  fmt::format("this value has eyaml's method {}, and only PKCS7 can be decrypted", method), location,
                  "encrypt it again with PKCS7"});
  };
  findings.attempt("access", level.datadir, "let the workers' account read it", [&] {
    for (const std::string& path :
         preview::files_ending(level.datadir, {".yaml", ".yml", ".eyaml", ".json", ".conf"})) {
      if (check_access(path, {path}, findings) && level.function == "eyaml_lookup_key")
        each_match_in_file(path, R"(^[^#\n]*ENC\[(\w+),)", check_method);
    }
  });
}

void check_level(const hiera::LevelConfig& level, const std::string& path, Loader& loader, StringSet& walked,
                 Findings& findings) {
  findings.attempt("hiera", path, "put the backend's module in the environment",
                   [&] { located_at(level.location, [&] { loader.require_function(level.function); }); });
  check_encryption(level, findings);
  each_leaf(level.options,
            [&](const Value& leaf) { check_access(leaf.string_or(), file_line(level.location), findings); });
  // Levels mostly share a directory, which is walked once for each kind of backend.
  if (check_access(level.datadir, file_line(level.location), findings) &&
      walked.insert(level.function + level.datadir).second)
    check_data_files(level, findings);
}

void check_layer(const std::string& path, Loader& loader, Findings& findings) {
  findings.attempt("hiera", path, "every lookup through this file fails until then", [&] {
    if (!is_file(path)) return;
    const auto config = hiera::parse_config(add_source(path, read_text_file(path), Quoting::Secret));
    StringSet walked;
    for (const hiera::LevelConfig& level : config->hierarchy) check_level(level, path, loader, walked, findings);
    if (!config->default_hierarchy) return;
    for (const hiera::LevelConfig& level : *config->default_hierarchy)
      check_level(level, path, loader, walked, findings);
  });
}

}  // namespace

void check_hiera(NodeContext& node, Findings& findings) {
  const Environment& environment = node.environment();
  check_layer(environment.settings().string("hiera_config"), node.loader(), findings);
  if (!environment.directory().empty())
    check_layer(join_path(environment.directory(), "hiera.yaml"), node.loader(), findings);
  for (const Module* module : environment.modules())
    check_layer(join_path(module->path(), "hiera.yaml"), node.loader(), findings);
}

}  // namespace bunraku::doctor
