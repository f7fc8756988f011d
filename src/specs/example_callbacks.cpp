#include "catalog/wire.h"
#include "compiler/puppet_wording.h"
#include "ruby/callbacks.h"
#include "ruby/functions.h"
#include "ruby/vm.h"
#include "specs/callbacks.h"
#include "specs/example_compiler.h"
#include "support/log.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::specs {
namespace {

using ruby::CallbackArguments;

ExampleCompiler* example_compiler = nullptr;

ExampleCompile& current() { return example_compiler->current(); }
Value number_of(ResourceId id) { return Value::integer(static_cast<int64_t>(id)); }

/// Undef, or the Error of `work` as Bunraku::Specs::Failure takes it. The values are plain, since a location in an
/// example's own code does not outlast that code.
Value failure_of(FunctionRef<void()> work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    const auto* from_ruby = dynamic_cast<const ruby::Exception*>(&error);
    return Value::array({Value::string(puppet_class(error)), Value::string(puppet_message(error)),
                         Value::string(without_exception(error).render()),
                         from_ruby != nullptr ? from_ruby->object() : Value()});
  }
}

/// The environment's name, the module path, the settings and the modules' Hiera configurations.
Value configure_examples(CallbackArguments given) {
  Setup setup{std::string(given.string(0)), std::string(given.string(1)), given.hash(2), {}};
  for (const auto& [module, path] : given.hash(3)) setup.hiera_configs[module.string_or()] = path.string_or();
  return Value::boolean(example_compiler->configure(setup));
}

/// The code, the node's name, its parameters and `$trusted`.
Value compile_example(CallbackArguments given) {
  const ExampleNode node{std::string(given.string(1)), given.hash(2), given[3]};
  Value failure = failure_of([&] { example_compiler->compile(std::string(given.string(0)), node); });
  if (!failure.is_undef()) example_compiler->rest();
  return failure;
}

// Each question about a catalog starts with whether it is that of the exported resources.
const Catalog& catalog_in(CallbackArguments given) { return current().catalog(given[0].truthy()); }

Value find_resource(CallbackArguments given) {
  const std::optional<ResourceId> id = current().find(given.string(1), given.string(2), given[0].truthy());
  return id ? number_of(*id) : Value();
}

Value describe_resource(CallbackArguments given) {
  const CatalogResource& resource = catalog_in(given).resources.at(static_cast<size_t>(given.integer(1)));
  Hash parameters;
  for (const auto& [name, value] : resource.parameters) parameters.set(name.view(), value.fresh_copy());
  return Value::array({Value::string(resource.type), Value::string(resource.title), Value::hash(std::move(parameters)),
                       ruby::file_and_line(resource.location), Value::boolean(resource.exported),
                       Value::boolean(resource.kind == ResourceKind::CompilableType)});
}

Value list_references(CallbackArguments given) {
  return Value::strings(strings_of(catalog_in(given).resources, &CatalogResource::reference));
}

Value list_containers(CallbackArguments given) {
  Array containers;
  for (const ContainmentEdge& edge : catalog_in(given).edges) {
    if (edge.member == static_cast<ResourceId>(given.integer(1))) containers.push_back(number_of(edge.container));
  }
  return Value::array(std::move(containers));
}

/// Also takes a module's name, or undef for all resources, and the directories whose manifests count as the module's.
Value list_coverable(CallbackArguments given) {
  const auto is_own = [&](const CatalogResource& resource) {
    if (resource.type == "Class" && ascii_lower(resource.title.substr(0, resource.title.find("::"))) != given.string(1))
      return false;
    const std::string_view file = resource.location.path();
    return !resource.location.known() ||
           std::ranges::any_of(given.array(2), [&](const Value& path) { return file.starts_with(path.as_string()); });
  };
  Array references;
  for (const CatalogResource& resource : catalog_in(given).resources) {
    if (given[1].is_undef() || is_own(resource)) references.push_back(Value::string(resource.reference()));
  }
  return Value::array(std::move(references));
}

/// Whether the node has Windows. Gives the failure, and the cycles.
Value validate_catalog(CallbackArguments given) {
  std::vector<std::string> cycles;
  Value failure = failure_of([&] { cycles = current().validation(given[0].truthy()).cycles(); });
  return Value::array({std::move(failure), Value::strings(cycles)});
}

/// The same, and a resource. Gives for each relationship the metaparameter that would say it, and the other resource.
Value list_automatic_relationships(CallbackArguments given) {
  const auto id = static_cast<ResourceId>(given.integer(1));
  return array_from(current().validation(given[0].truthy()).automatic_relationships(id), [&](const Relationship& each) {
    const bool notifies = each.kind == Relationship::Kind::Notifies;
    if (each.source == id) return Value::array({Value::string(notifies ? "notify" : "before"), number_of(each.target)});
    return Value::array({Value::string(notifies ? "subscribe" : "require"), number_of(each.source)});
  });
}

Value find_function_instance(CallbackArguments given) {
  const Function* function = current().compiler().loader().find_function(given.string(0));
  return function != nullptr ? ruby::instance_of(*function) : Value();
}

Value find_nearest_name(CallbackArguments given) {
  return Value::string_or_undef(
      nearest_name(given.string(0), strings_of(given.array(1), &Value::as_string)).value_or(""));
}

/// Keeps the log's entries until Ruby takes them, since code that logs does not expect Ruby to run.
class KeptLog final : log::Sink {
 public:
  /// The level, the source and the message of each.
  Value take() {
    return array_from(std::exchange(entries_, {}), [](const log::Entry& entry) {
      return Value::array(
          {Value::string(log::level_name(entry.level)), Value::string(entry.source), Value::string(entry.message)});
    });
  }

 private:
  void write(const log::Entry& entry) override { entries_.push_back(entry); }

  std::vector<log::Entry> entries_;
};

/// What has been logged since the last call.
Value take_log(CallbackArguments /*given*/) {
  static auto* const kept = new KeptLog();
  return kept->take();
}

constexpr ruby::NamedCallback kExampleCallbacks[] = {
    {"spec_configure", configure_examples},
    {"spec_facts", [](CallbackArguments given) { example_compiler->set_facts(given.hash(0)); }},
    {"spec_compile", compile_example},
    {"spec_rest", [](CallbackArguments) { example_compiler->rest(); }},
    {"spec_refresh", [](CallbackArguments) { current().refresh(); }},
    {"spec_find", find_resource},
    {"spec_resource", describe_resource},
    {"spec_tags",
     [](CallbackArguments given) {
       return symbol_names(catalog_in(given).resources.at(static_cast<size_t>(given.integer(1))).tags);
     }},
    {"spec_references", list_references},
    {"spec_containers", list_containers},
    {"spec_coverable", list_coverable},
    {"spec_validate", validate_catalog},
    {"spec_automatic_relationships", list_automatic_relationships},
    {"spec_function", find_function_instance},
    {"spec_nearest_name", find_nearest_name},
    {"spec_take_log", take_log},
    {"spec_log_to_console", [](CallbackArguments given) { log::options().console = given[0].truthy(); }},
};

}  // namespace

void define_example_callbacks(ExampleCompiler& compiler) {
  example_compiler = &compiler;
  ruby::define_callbacks(kExampleCallbacks);
}

}  // namespace bunraku::specs
