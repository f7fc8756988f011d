#include "preview/check/literal_names.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/module_files.h"
#include "compiler/loading/type_loader.h"
#include "pipeline/local_files.h"
#include "preview/check/catalog_errors.h"
#include "preview/check/guards.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/walk.h"

namespace bunraku::preview {
namespace {

/// What modules' Ruby defines in files that are not named for it.
struct RubyAdditions {
  StringSet functions;
  StringSet attributes;
};

RubyAdditions find_ruby_additions(const Environment& environment) {
  RubyAdditions additions;
  const Regex& definition = Regex::get(R"(\bnew(function|metaparam|param|property)[\s(]+:?["']?(\w+))");
  for (const std::string& library : environment.library_directories()) {
    for (const std::string& path : files_ending(library, {".rb"})) {
      const std::string text = utf8::scrub(empty_on_error<std::string>([&] { return read_file(path); }));
      const bool extends_types = contains(text, "Type.type(") || contains(text, "class_eval");
      definition.each_match(text, [&](const Match& match) {
        if (match.group(1) == "function") {
          additions.functions.emplace(*match.group(2));
        } else if (extends_types || match.group(1) == "metaparam") {
          additions.attributes.emplace(*match.group(2));
        }
      });
    }
  }
  return additions;
}

/// Null unless the node is `Class[...]`.
const ast::Access* as_class_reference(const ast::Node& node) {
  const auto* access = node.get_if<ast::Access>();
  const auto* type = access != nullptr ? access->receiver->get_if<ast::TypeReference>() : nullptr;
  return type != nullptr && type->key == "class" ? access : nullptr;
}

/// The strings of a literal, or of an array of them; nothing if any part is computed.
std::optional<Array> literal_strings(const ast::Node& node) {
  const auto* list = node.get_if<ast::ArrayLiteral>();
  const ast::Node* const only = &node;
  Array strings;
  for (const ast::Node* item : list != nullptr ? list->items : ast::Nodes(&only, 1)) {
    const Value* text = ast::literal_string(*item);
    if (text == nullptr) return std::nullopt;
    strings.push_back(*text);
  }
  return strings;
}

class NameChecker {
 public:
  NameChecker(Loader& loader, bool has_all_modules, const Survey& survey, Findings& findings)
      : loader_(loader),
        environment_(loader.environment()),
        has_all_modules_(has_all_modules),
        survey_(survey),
        findings_(findings),
        files_(environment_, "") {}

  void check(const ast::Program& program) {
    guards_.emplace(loader_);
    // Bolt has functions and types of its own, and a module's plans may be all that uses these.
    const std::string_view path = Location{.file = program.file}.path();
    const Module* module = contains(path, "/manifests/") ? nullptr : environment_.module_holding(path);
    is_lenient_ = !has_all_modules_ || (module != nullptr && is_directory(join_path(module->path(), "plans")));
    for (const ast::Parameter& parameter : program.parameters) {
      for (const ast::Node* part : {parameter.type, parameter.default_value}) {
        if (part != nullptr) visit(*part);
      }
    }
    visit(*program.body);
  }

  OpenNames open;

 private:
  enum class Sought : char { Class = 'c', Resource = 'r', Type = 't', Function = 'f', Template = 'e' };

  void visit(const ast::Node& node) {
    check_stack();
    if (guards_->is_guarded(node)) {
      ++open.guarded;
    } else if (const auto* block = node.get_if<ast::Block>()) {
      visit_statements(block->statements);
    } else if (check_node(node)) {
      ast::each_child(node, [&](const ast::Node& child) { visit(child); });
    }
  }

  void visit_statements(ast::Nodes statements) {
    for (const ast::Node* statement : statements) {
      const size_t guarded = open.guarded;
      visit(*statement);
      const bool is_choice = statement->kind == ast::NodeKind::If || statement->kind == ast::NodeKind::Case;
      if (is_choice && open.guarded > guarded && guards_->is_guarded(*statement) && Guards::may_leave(*statement))
        return;
    }
  }

  /// Returns whether the node's children are to be checked.
  bool check_node(const ast::Node& node) {
    using enum ast::NodeKind;
    switch (node.kind) {
      case TypeReference: exists(Sought::Type, node.as<ast::TypeReference>().name, node.location); break;
      case Call: check_call(node.as<ast::Call>()); break;
      case Resource: check_resource(node.as<ast::Resource>()); break;
      case ResourceDefaults:
        check_attributes_for(*node.as<ast::ResourceDefaults>().type, node.as<ast::ResourceDefaults>().attributes);
        break;
      case ResourceOverride:
        check_attributes_for(*node.as<ast::ResourceOverride>().resources->as<ast::Access>().receiver,
                             node.as<ast::ResourceOverride>().attributes);
        break;
      case Collector: return check_collector(node.as<ast::Collector>());
      case Relationship:
        check_class_references(*node.as<ast::Relationship>().left);
        check_class_references(*node.as<ast::Relationship>().right);
        break;
      case ClassDefinition:
        if (const Symbol parent = node.as<ast::ClassDefinition>().parent; !parent.empty())
          exists(Sought::Class, parent, node.location);
        break;
      case Access: {
        // The names within a type set are its own.
        const auto* type = node.as<ast::Access>().receiver->get_if<ast::TypeReference>();
        return type == nullptr || type->key != "typeset";
      }
      case TypeMapping: return false;
      default: break;
    }
    return true;
  }

  void check_call(const ast::Call& call) {
    if (!exists(Sought::Function, call.name, call.location)) return;
    std::vector<const ast::Node*> given(call.arguments.begin(), call.arguments.end());
    if (call.receiver != nullptr) given.insert(given.begin(), call.receiver);
    if (given.empty()) return;
    const std::string name = canonical_name(call.name);
    if (name == "include" || name == "contain" || name == "require") {
      for (const ast::Node* argument : given) check_class_names(*argument, call.location);
    } else if (name == "create_resources") {
      check_created_type(*given.front(), call.location);
    } else if (name == "template") {
      for (const ast::Node* argument : given) {
        if (const auto path = module_file_name(*argument)) exists(Sought::Template, *path, call.location);
      }
    } else if (name == "epp") {
      check_epp(given, call.location);
    } else if (name == "file" || name == "binary_file") {
      check_files(name, given, call.location);
    }
  }

  void check_class_names(const ast::Node& node, Location location) {
    check_stack();
    const auto* list = node.get_if<ast::ArrayLiteral>();
    const ast::Access* reference = as_class_reference(node);
    if (list != nullptr || reference != nullptr) {
      for (const ast::Node* item : list != nullptr ? list->items : reference->keys) check_class_names(*item, location);
    } else if (const Value* name = literal_name(node); name != nullptr && canonical_name(name->as_string()) != "main") {
      exists(Sought::Class, name->as_string(), location);
    }
  }

  /// Elsewhere a reference to a class that does not exist is only a value.
  void check_class_references(const ast::Node& node) {
    check_stack();
    if (as_class_reference(node) != nullptr) check_class_names(node, node.location);
    if (const auto* list = node.get_if<ast::ArrayLiteral>()) {
      for (const ast::Node* item : list->items) check_class_references(*item);
    }
  }

  void check_created_type(const ast::Node& node, Location location) {
    const Value* text = literal_name(node);
    if (text == nullptr) return;
    const std::string_view type = without_prefix(without_prefix(text->as_string(), "@"), "@");
    if (canonical_name(type) != "class") exists(Sought::Resource, type, location);
  }

  void check_epp(const std::vector<const ast::Node*>& given, Location location) {
    const std::optional<std::string> name = module_file_name(*given.front());
    if (!name || !exists(Sought::Template, epp_file_name(*name), location)) return;
    const auto* arguments = given.size() > 1 ? given[1]->get_if<ast::HashLiteral>() : nullptr;
    // A template that does not parse is a finding of its own.
    const auto* program = empty_on_error<const ast::Program*>(
        [&] { return &loader_.code().epp_file(*loader_.code().module_template(epp_file_name(*name))); });
    if (arguments == nullptr || program == nullptr || !program->declares_parameters) return;
    for (const ast::Entry& entry : arguments->entries) {
      const Value* key = ast::literal_string(*entry.key);
      // An argument that turns out to be undef is passed over.
      if (key == nullptr || !is_never_undef(*entry.value)) continue;
      if (find_parameter(program->parameters, Symbol(key->as_string())) != nullptr) continue;
      report_unknown_parameter({*name, std::string(key->as_string()), entry.key->location},
                               strings_of(program->parameters, &ast::Parameter::name), findings_);
    }
  }

  static bool is_never_undef(const ast::Node& node) {
    if (const auto* literal = node.get_if<ast::Literal>()) return !literal->value.is_undef();
    return node.kind == ast::NodeKind::BareWord || node.kind == ast::NodeKind::Interpolation ||
           node.kind == ast::NodeKind::ArrayLiteral || node.kind == ast::NodeKind::HashLiteral;
  }

  void check_files(std::string_view function, const std::vector<const ast::Node*>& given, Location location) {
    std::vector<std::string> names;
    for (const ast::Node* argument : given) {
      std::optional<std::string> name = module_file_name(*argument);
      if (!name || !empty_on_error<bool>([&] { return !environment_.find_file(*name); }) ||
          may_be_elsewhere(*name, true))
        return;
      names.push_back(std::move(*name));
    }
    findings_.add(Severity::Error, file_not_found(function, names).at(location), names.front());
  }

  void check_resource(const ast::Resource& resource) {
    const auto* word = resource.type->get_if<ast::BareWord>();
    const auto* type = resource.type->get_if<ast::TypeReference>();
    if (word == nullptr && type == nullptr) ++open.computed;
    const Symbol name = word != nullptr ? word->name : type != nullptr ? type->key : Symbol();
    const bool is_known =
        word != nullptr && name != "class" ? exists(Sought::Resource, name, resource.location) : !name.empty();
    for (const ast::ResourceBody& body : resource.bodies) {
      if (name == "class") {
        check_class_declaration(body, resource.location);
      } else if (is_known) {
        check_attributes(resource_type(name), body.attributes);
      }
    }
    if (canonical_name(name) == "file") check_sources(resource);
  }

  void check_class_declaration(const ast::ResourceBody& body, Location location) {
    const auto* literal = body.title->get_if<ast::Literal>();
    if (literal != nullptr && literal->value.is_default()) return;
    check_class_names(*body.title, location);
    for (const Value& title : literal_strings(*body.title).value_or(Array())) {
      const auto* definition = empty_on_error<const Definition*>([&] { return loader_.find_class(title.as_string()); });
      if (definition == nullptr) continue;
      const ResourceSpec spec{Symbol(fmt::format("Class[{}]", capitalize_segments(definition->name))), nullptr,
                              definition};
      check_attributes(&spec, body.attributes);
    }
  }

  bool check_collector(const ast::Collector& collector) {
    if (collector.type->key == "class" || !exists(Sought::Resource, collector.type->key, collector.location))
      return false;
    check_attributes_for(*collector.type, collector.attributes);
    return true;
  }

  void check_attributes_for(const ast::Node& node, ast::Attributes attributes) {
    if (const auto* type = node.get_if<ast::TypeReference>()) check_attributes(resource_type(type->key), attributes);
  }

  const ResourceSpec* resource_type(std::string_view name) {
    return empty_on_error<const ResourceSpec*>([&] { return loader_.find_resource_type(name); });
  }

  void check_attributes(const ResourceSpec* spec, ast::Attributes attributes) {
    for (const ast::Attribute& attribute : attributes) {
      if (is_relationship_parameter(attribute.name)) check_class_references(*attribute.value);
      if (attribute.op == ast::AttributeOperator::Splat) ++open.computed;
      if (spec == nullptr || attribute.op == ast::AttributeOperator::Splat ||
          accepts_attribute(*spec, attribute.name, loader_.ruby()))
        continue;
      const AttributeUse use{spec->name.str(), attribute.name.str(), attribute.location};
      if (spec->schema != nullptr && spec->schema->core == nullptr) {
        open.attributes.push_back(use);
      } else if (!ruby_additions().attributes.contains(use.name)) {
        report_unknown_parameter(use, attribute_names_of(*spec), findings_);
      }
    }
  }

  void check_sources(const ast::Resource& resource) {
    const auto removes = [](const ast::Attribute& attribute) {
      const Value* word = ast::literal_string(*attribute.value);
      return attribute.op == ast::AttributeOperator::Splat ||
             (attribute.name == "ensure" && (word == nullptr || *word == "absent"));
    };
    // One body may hold the defaults of the others.
    const auto may_remove = [&](const ast::ResourceBody& body) {
      return std::ranges::any_of(body.attributes, removes);
    };
    if (std::ranges::any_of(resource.bodies, may_remove)) return;
    for (const ast::ResourceBody& body : resource.bodies) {
      const auto* source =
          find_where(body.attributes, [](const auto& attribute) { return attribute.name == "source"; });
      const Array urls = source != nullptr ? literal_strings(*source->value).value_or(Array()) : Array();
      auto error = empty_on_error<std::optional<Error>>([&] { return find_missing_source(urls, files_); });
      const auto is_elsewhere = [&](const Value& url) {
        return may_be_elsewhere(without_prefix(without_prefix(url.as_string(), "puppet:///"), "modules/"), true);
      };
      if (error && std::ranges::none_of(urls, is_elsewhere))
        findings_.add(Severity::Error, error->at(source->location), std::string(urls.front().as_string()));
    }
  }

  /// Null, and counted, unless the node is a string that is written out.
  const Value* literal_name(const ast::Node& node) {
    const Value* text = ast::literal_string(node);
    if (text == nullptr) ++open.computed;
    return text != nullptr && !text->as_string().empty() ? text : nullptr;
  }

  /// An absolute path is one on the server, which this machine need not be.
  std::optional<std::string> module_file_name(const ast::Node& node) {
    const Value* text = literal_name(node);
    if (text == nullptr || text->as_string().starts_with('/')) return std::nullopt;
    return std::string(text->as_string());
  }

  /// Reports the name if it does not.
  bool exists(Sought sought, std::string_view name, Location location) {
    const std::optional<Error>& failure = find_or_make(
        failures_, std::string(1, static_cast<char>(sought)).append(name), [&] { return seek(sought, name); });
    if (!failure) return true;
    if (failure->location().known()) {
      findings_.add(Severity::Error, *failure);
    } else if (sought == Sought::Template) {
      if (!may_be_elsewhere(name, true))
        findings_.add(Severity::Error, Error(*failure).at(location), std::string(name));
    } else if (const std::string key = canonical_name(name);
               !is_defined_by_the_way(sought, key) &&
               !may_be_elsewhere(key, sought == Sought::Class || contains(key, "::"))) {
      findings_.add(Severity::Error, Error(*failure).at(location), key);
    }
    return false;
  }

  std::optional<Error> seek(Sought sought, std::string_view name) {
    try {
      switch (sought) {
        case Sought::Class: loader_.require_class(name); break;
        case Sought::Resource: loader_.require_resource_type(name); break;
        case Sought::Type: loader_.types().require(name); break;
        case Sought::Function: loader_.require_function(name); break;
        case Sought::Template:
          if (loader_.code().module_template(name) == nullptr) return template_not_found(environment_, name);
      }
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  /// Whether a file that is loaded for another name defines this one too.
  bool is_defined_by_the_way(Sought sought, const std::string& name) {
    if (sought == Sought::Function && ruby_additions().functions.contains(name)) return true;
    const auto [first, last] = survey_.definitions.equal_range(name);
    return std::any_of(first, last, [&](const auto& entry) { return is_of_sort(entry.second, sought); });
  }

  static bool is_of_sort(ast::NodeKind kind, Sought sought) {
    if (kind == ast::NodeKind::DefinedType) return sought == Sought::Resource || sought == Sought::Type;
    if (kind == ast::NodeKind::ClassDefinition) return sought == Sought::Class;
    return sought == (kind == ast::NodeKind::TypeAlias ? Sought::Type : Sought::Function);
  }

  /// `names_module` says whether the name starts with that of its module. It is counted if so.
  bool may_be_elsewhere(std::string_view name, bool names_module) {
    if (!is_lenient_) return false;
    const std::string_view module = name.substr(0, name.find_first_of(":/"));
    if (names_module && empty_on_error<const Module*>([&] { return environment_.find_module(module); }) != nullptr)
      return false;
    ++open.elsewhere;
    return true;
  }

  const RubyAdditions& ruby_additions() {
    if (!ruby_additions_) ruby_additions_ = find_ruby_additions(environment_);
    return *ruby_additions_;
  }

  Loader& loader_;
  const Environment& environment_;
  bool has_all_modules_;
  const Survey& survey_;
  Findings& findings_;
  LocalFiles files_;
  StringMap<std::optional<Error>> failures_;  ///< By what is sought and its name.
  std::optional<RubyAdditions> ruby_additions_;
  // For the file in hand.
  std::optional<Guards> guards_;
  bool is_lenient_ = false;
};

}  // namespace

OpenNames check_literal_names(Loader& loader, bool has_all_modules, const Survey& survey, Findings& findings) {
  NameChecker checker(loader, has_all_modules, survey, findings);
  for (const ast::Program* program : survey.programs) findings.attempt([&] { checker.check(*program); });
  return std::move(checker.open);
}

void report_unknown_parameter(const AttributeUse& use, const std::vector<std::string>& known, Findings& findings) {
  findings.add(Severity::Error, unknown_parameter(use.type, use.name, known).at(use.location),
               fmt::format("{} {}", use.type, use.name));
}

}  // namespace bunraku::preview
