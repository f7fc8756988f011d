#include "doctor/checks.h"
#include "environment/installed_puppet.h"
#include "environment/site_ruby.h"
#include "pipeline/node_context.h"
#include "preview/check/site.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::doctor {
namespace {

constexpr std::string_view kLoadAdvice = "if it needs a gem, install that; otherwise update or remove the module";

Value survey(std::string_view request, std::initializer_list<Value> arguments) {
  return ruby::call(ruby::constant("Bunraku::PluginSurvey"), request, arguments);
}

/// Puppet does not use such a file on Linux either.
bool is_for_another_system(const std::string& path) {
  const Regex& confined =
      Regex::get(R"((?i)^\s*confine\b(?!.*(?:!|linux|debian|redhat)).*(?:windows|darwin|solaris|sunos|aix|bsd))");
  return confined.matches(utf8::scrub(read_file(path)));
}

class PluginLoads {
 public:
  PluginLoads(NodeContext& node, Findings& findings) : loader_(node.loader()), findings_(findings) {}

  void load_library(const std::string& library) {
    const std::string puppet = library + "/puppet/";
    each_named(puppet + "functions", [&](const std::string& name) { loader_.find_function(name); });
    each_named(puppet + "parser/functions", [&](const std::string& name) { loader_.find_function(name); });
    each_named(puppet + "datatypes", [&](const std::string& name) { loader_.find_type(name); });
    for (const std::string& directory : {puppet + "feature", puppet + "type", library + "/facter"})
      run_files_in(directory);
    for (const std::string& type : list_directory(puppet + "provider")) run_files_in(puppet + "provider/" + type);
    for (const std::string& name : list_directory(puppet + "application")) {
      findings_.add({Effect::Lacks,
                     "command",
                     fmt::format("there is no command {}", without_suffix(name, ".rb")),
                     {puppet + "application/" + name},
                     "keep Puppet installed if anyone uses it"});
    }
  }

  void add_templates(const Module& module) {
    for (std::string& path : preview::files_ending(module.path() + "/templates", {".erb"}))
      loaded_.push_back(std::move(path));
  }

  /// What only fails once it is called: a library or a class of Puppet's that a method names.
  void search_methods() {
    if (loaded_.empty()) return;
    const SiteRuby beside = find_site_ruby(loader_.environment().settings());
    std::vector<std::string> theirs = strings_of(beside.gems, [](const auto& gem) { return gem.directory + "/lib"; });
    if (const auto& puppet = installed_puppet()) theirs.push_back(puppet->library);
    const Value gaps = survey("gaps", {Value::strings(loaded_), Value::strings(theirs)});
    for (const Value& gap : gaps.as_array()) {
      findings_.add(
          {Effect::Fails,
           "ruby-api",
           gap.get("message").string_or(),
           {gap.get("file").string_or(), static_cast<uint32_t>(gap.get("line").integer_or())},
           "the code fails if it comes to this line: see whether it does, with bunraku check or a no-op run"});
    }
  }

 private:
  void attempt_load(const std::string& path, FunctionRef<void()> load) {
    if (findings_.attempt("ruby-load", path, kLoadAdvice, load)) loaded_.push_back(path);
  }

  /// `load` gets the name that each file's path stands for.
  void each_named(const std::string& directory, FunctionRef<void(const std::string&)> load) {
    for (const std::string& path : preview::files_ending(directory, {".rb"})) {
      const std::string name = replace_all(without_suffix(path.substr(directory.size() + 1), ".rb"), "/", "::");
      attempt_load(path, [&] { load(name); });
    }
  }

  void run_files_in(const std::string& directory) {
    if (!is_directory(directory)) return;
    for (const std::string& name : list_directory(directory)) {
      const std::string path = join_path(directory, name);
      if (!name.ends_with(".rb") || !is_file(path) || is_for_another_system(path)) continue;
      attempt_load(path, [&] { survey("run_file", {Value::string(path)}); });
    }
  }

  Loader& loader_;
  Findings& findings_;
  std::vector<std::string> loaded_;
};

}  // namespace

void check_plugins(NodeContext& node, Findings& findings) {
  PluginLoads loads(node, findings);
  for (const std::string& library : node.environment().library_directories()) {
    if (!is_within(library, library_path(""))) loads.load_library(library);
  }
  for (const Module* module : node.environment().modules()) {
    if (!is_within(module->path(), library_path(""))) loads.add_templates(*module);
  }
  loads.search_methods();
}

void check_report_processors(const Environment& environment, Findings& findings) {
  const Settings& settings = environment.settings();
  for (const std::string& name : settings.list("reports")) {
    if (is_built_in_processor(name)) continue;
    const preview::FileLine location = location_of_setting(settings, "reports");
    findings.attempt("report-processor", location.file, kLoadAdvice, [&] {
      if (ruby::call(ruby::constant("Puppet::Reports"), "report", {Value::string(name)}).truthy()) return;
      findings.add({Effect::Lacks,
                    "report-processor",
                    fmt::format("the report processor {} is not found", name),
                    location,
                    fmt::format("put it in a module, as lib/puppet/reports/{}.rb", name),
                    {environment.name()}});
    });
  }
}

}  // namespace bunraku::doctor
