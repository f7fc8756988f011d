#include "deploy/display.h"

#include <algorithm>

#include "deploy/control_files.h"
#include "deploy/environment_deploy.h"
#include "deploy/git_choice.h"
#include "deploy/git_mirror.h"
#include "deploy/git_url.h"
#include "deploy/r10k_summary.h"
#include "deploy/release.h"
#include "support/text.h"
#include "value/nested.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

Value display_symbol(std::string_view name) { return Value::make<YamlSymbol>(name); }

Value display_hash(const std::vector<std::pair<std::string_view, Value>>& fields) {
  Hash hash;
  for (const auto& [key, value] : fields) hash.set(display_symbol(key), value);
  return Value::hash(std::move(hash));
}

std::string_view environment_status(const BranchEnvironment& environment) {
  const std::string root = environment.path();
  const std::string head = checked_out_commit(root);
  if (head.empty()) return path_exists(root) ? "mismatched" : "absent";
  const std::optional<Record> record = read_record(join_path(deploy_state_directory(root), kControlRecordName));
  if (record && record->pin.commit == head &&
      std::ranges::any_of(record->files, [&](const auto& file) { return !is_as_listed(root, file); })) {
    return "dirty";
  }
  return head == environment.commit ? "insync" : "outdated";
}

Value module_properties(const DeclaredModule& module, const BranchEnvironment& environment, const Sources& sources) {
  const std::string directory = module.path_from(environment.path());
  const bool git = module.source == DeclaredModule::Source::Git;
  std::string expected(kR10kLocalVersion);
  std::string actual = expected;
  if (git) {
    expected = GitChoice(sources, module, environment.branch, "")
                   .cached_ref(GitMirror(sources, module.url, environment.path()));
    actual = checked_out_commit(directory).empty() ? "(unresolvable)" : checked_out_commit(directory);
  } else if (module.source == DeclaredModule::Source::Forge) {
    actual = Release::in_directory(directory).version;
    expected = module.version.empty() || module.version == "latest" ? actual : module.version;
  }
  return display_hash({{"expected", Value::string_or_undef(expected)},
                       {"actual", Value::string_or_undef(actual)},
                       {"type", display_symbol(git ? "git" : "forge")}});
}

Value describe_environment(const BranchEnvironment& environment, const Sources& sources,
                           const DisplayOptions& options) {
  if (!options.modules && !options.detail) return Value::string(environment.directory);
  std::vector<std::pair<std::string_view, Value>> fields{
      {"name", Value::string(environment.name)},
      {"signature", Value::string_or_undef(checked_out_commit(environment.path()))},
      {"status", display_symbol(environment_status(environment))}};
  if (!options.modules) return display_hash(fields);
  const auto describe = [&](const DeclaredModule& module) {
    const Value title = Value::string(module.title);
    if (!options.detail) return Value(title);
    return display_hash({{"name", title}, {"properties", module_properties(module, environment, sources)}});
  };
  fields.emplace_back("modules", array_from(environment_puppetfile(environment, environment.path()).modules, describe));
  return display_hash(fields);
}

}  // namespace

Value describe_deployment(const Sources& sources, const R10kConfig& config, const DisplayOptions& options) {
  const std::vector<BranchEnvironment> environments = list_environments(sources, config, options.fetch);
  Array described;
  for (const ControlRepository& repository : config.repositories) {
    Array own;
    for (const BranchEnvironment& environment : environments) {
      const auto& names = options.environments;
      const bool wanted = names.empty() || contains(names, environment.directory) || contains(names, environment.name);
      if (wanted && environment.repository == &repository)
        own.push_back(describe_environment(environment, sources, options));
    }
    std::vector<std::pair<std::string_view, Value>> fields{{"name", display_symbol(repository.name)},
                                                           {"basedir", Value::string(repository.basedir)}};
    if (repository.prefix.truthy()) fields.emplace_back("prefix", repository.prefix);
    fields.emplace_back("remote", Value::string(public_git_url(repository.remote)));
    fields.emplace_back("environments", Value::array(std::move(own)));
    described.push_back(display_hash(fields));
  }
  return display_hash({{"sources", Value::array(std::move(described))}});
}

}  // namespace bunraku
