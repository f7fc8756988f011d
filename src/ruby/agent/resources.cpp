#include "ruby/agent/resources.h"

#include <algorithm>

#include "catalog/parameter_values.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "ruby/vm.h"
#include "support/redactor.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/secrets.h"

namespace bunraku::ruby {
namespace {

/// The values stay in Ruby, where the type's own methods compare and word them, and cross only when asked for.
class RubyProperty final : public engine::Property {
 public:
  RubyProperty(engine::Resource& resource, Value adapter, const Value& name)
      : Property(resource, Symbol(name.as_string()), {}), adapter_(std::move(adapter)), name_text_(name) {}

  bool managed() override { return ask("managed").truthy(); }
  Value current() override { return redacted(ask("current")); }
  Value desired() override { return redacted(ask("desired")); }
  bool in_sync() override { return ask("in_sync").truthy(); }
  void sync() override { ask("sync"); }
  std::string current_text() override { return ask_text("current_text"); }
  std::string desired_text() override { return ask_text("desired_text"); }
  std::string change_text() override { return ask_text("change_text"); }
  std::string event_name() override { return std::string(ask("event_name").as_string()); }
  bool invalidates_refreshes() override { return ask("invalidates_refreshes").truthy(); }

 private:
  Value ask(std::string_view request) const {
    return ask_adapter(adapter_, "on_property", {Value::string(request), name_text_});
  }
  std::string ask_text(std::string_view request) const { return std::string(redacted(ask(request)).as_string()); }

  /// A type may put one of its Sensitive parameters, or a Sensitive item of a hash, into any value or message.
  Value redacted(const Value& value) const {
    if (known_secrets().empty()) return value;
    const std::vector<CatalogParameter>& parameters = resource_.declaration().parameters;
    const bool has_secret = std::any_of(parameters.begin(), parameters.end(), [&](const CatalogParameter& parameter) {
      return resource_.is_sensitive(parameter.name) || holds_sensitive(parameter.value);
    });
    return has_secret ? redact_strings(known_secrets(), value) : value;
  }

  Value adapter_;
  Value name_text_;
};

/// Given what a Bunraku::Agent::ResourceAdapter answers to `read`. Tells whether the resource exists.
bool take_properties(engine::Resource& resource, const Value& adapter, const Value& answer,
                     engine::CurrentState& state) {
  const Array& rows = answer.as_array();
  for (size_t row = 1; row < rows.size(); ++row) {
    auto property = std::make_unique<RubyProperty>(resource, adapter, rows[row].as_array()[0]);
    property->set_sensitive(rows[row].as_array()[1].truthy());
    state.properties.push_back(std::move(property));
  }
  return rows.front().truthy();
}

void take_relationships(const engine::Resource& resource, const Value& adapter,
                        std::vector<Relationship>& relationships) {
  const Value kinds = ask_adapter(adapter, "automatic_relations");
  for (size_t kind = 0; kind < std::size(kRelationshipParameters); ++kind) {
    for (const engine::Resource* other : Bridge::current().resources(kinds.as_array()[kind])) {
      relationships.push_back(Relationship::declared(resource.id(), kRelationshipParameters[kind], other->id()));
    }
  }
}

Value additions_adapter(const engine::Resource& resource) {
  return call(constant("Bunraku::Agent::AdditionsAdapter"), "new", {Bridge::current().identify(&resource)});
}

class RubyResource final : public engine::Resource {
 public:
  RubyResource(RubyType& type, CatalogResource declaration, Value adapter)
      : Resource(type, std::move(declaration)), ruby_type_(type), adapter_(std::move(adapter)) {}

  void configure() override;
  Value get(std::string_view name) override { return ask("get", {Value::string(name)}); }
  void set(std::string_view name, Value value) override;
  void resolve(std::string_view name) override;
  void resolve_all() override;
  std::string name() override { return std::string(ask("name").as_string()); }
  Array key() override { return ask("key").as_array(); }
  bool managed() override { return holds("managed?"); }
  bool deleting() override { return holds("deleting?"); }
  void mark_purging() override;

  void finish() override { act("finish"); }
  void pre_run_check() override { act("pre_run_check"); }
  std::vector<Resource*> generate() override { return generated("generate"); }
  bool depth_first() override { return holds("depthfirst?"); }
  std::vector<Resource*> eval_generate() override { return generated("eval_generate"); }
  std::vector<std::string> ancestors() override { return strings_of(ask("ancestors")); }
  std::vector<Relationship> automatic_relationships() override;

  engine::Provider* provider() override { return ruby_type_.provider_of(adapter_); }
  bool suitable() override { return holds("suitable?"); }
  std::string why_unsuitable() override { return std::string(ask("why_unsuitable").as_string()); }
  engine::CurrentState read() override;
  void flush() override { holds_write_ = ask("flush").truthy(); }
  bool holds_write() const override { return holds_write_; }
  bool refreshable() override { return ask("responds_to", {Value::string("refresh")}).truthy(); }
  void refresh() override { act("refresh"); }
  bool self_refresh() override { return holds("self_refresh?"); }

 private:
  /// The Ruby instance fetches the value when it is read.
  void take_late_value(Symbol name, Value value) override { store(name, std::move(value)); }

  Value ask(std::string_view request, std::initializer_list<Value> arguments = {}) const {
    return ask_adapter(adapter_, request, arguments);
  }
  bool holds(std::string_view question) const { return ask("ask", {Value::string(question)}).truthy(); }
  void act(std::string_view action) const { ask("act", {Value::string(action)}); }
  std::vector<Resource*> generated(std::string_view hook) const {
    return Bridge::current().resources(ask("generated", {Value::string(hook)}));
  }

  RubyType& ruby_type_;
  Value adapter_;
  bool holds_write_ = false;
};

void RubyResource::configure() {
  Array sensitive;
  for (const CatalogParameter& parameter : declaration().parameters) {
    if (is_sensitive(parameter.name)) sensitive.push_back(Value::string(parameter.name));
  }
  Hash declared{{"title", Value::string(title())},
                {"parameters", parameters_of(*this)},
                {"sensitive", Value::array(std::move(sensitive))},
                {"tags", symbol_names(tags())},
                {"location", file_and_line(location())},
                {"late", symbol_names(awaits_deferred() ? late_parameters()->names() : std::vector<Symbol>())}};
  adapter_ = call(constant("Bunraku::Agent::ResourceAdapter"), "new", {Bridge::current().identify(this)});
  ask("configure", {ruby_type_.ruby_schema().ruby_class(), Value::hash(std::move(declared))});
  // A type may work out its own title, as sshkey does.
  if (ruby_type_.ruby_schema().computes_title()) retitle(std::string(ask("title").as_string()));
}

void RubyResource::resolve(std::string_view name) {
  if (late_parameters() != nullptr) ask("resolve", {Value::string(name)});
}

void RubyResource::resolve_all() {
  if (late_parameters() == nullptr) return;
  Resource::resolve_all();
  ask("resolve_all");
}

void RubyResource::set(std::string_view name, Value value) {
  store(name, std::move(value));
  ask("set", {Value::string(name), declared(name).fresh_copy(), Value::boolean(is_sensitive(name))});
}

void RubyResource::mark_purging() {
  Resource::mark_purging();
  if (!holds("purging?")) act("purging");
}

std::vector<Relationship> RubyResource::automatic_relationships() {
  std::vector<Relationship> relationships;
  take_relationships(*this, adapter_, relationships);
  return relationships;
}

engine::CurrentState RubyResource::read() {
  engine::CurrentState state;
  state.present = take_properties(*this, adapter_, ask("read"), state);
  return state;
}

}  // namespace

void RubyAdditions::check(engine::Resource& resource) { ask_adapter(additions_adapter(resource), "check"); }

void RubyAdditions::add_relationships(engine::Resource& resource, std::vector<Relationship>& relationships) {
  take_relationships(resource, additions_adapter(resource), relationships);
}

void RubyAdditions::add_properties(engine::Resource& resource, engine::CurrentState& state) {
  const Value adapter = additions_adapter(resource);
  take_properties(resource, adapter, ask_adapter(adapter, "read", {Value::boolean(state.present)}), state);
}

std::unique_ptr<engine::Resource> RubyType::wrap(CatalogResource declaration, Value adapter) {
  return std::make_unique<RubyResource>(*this, std::move(declaration), std::move(adapter));
}

std::vector<engine::Resource*> RubyType::instances() {
  const Value ids = call(constant("Bunraku::Agent::ResourceAdapter"), "instances", {ruby_schema_->ruby_class()});
  return Bridge::current().resources(ids);
}

bool RubyType::is_for_devices() {
  if (!for_devices_) for_devices_ = ruby_to_s(call(ruby_schema_->ruby_class(), "apply_to")) == "device";
  return *for_devices_;
}

RubyProvider* RubyType::provider_of(const Value& adapter) {
  const Value name = ask_adapter(adapter, "provider_name", {});
  if (name.is_undef()) return nullptr;
  std::unique_ptr<RubyProvider>& provider = providers_[std::string(name.as_string())];
  if (!provider) {
    Value class_adapter = call(constant("Bunraku::Agent::ProviderAdapter"), "of", {adapter});
    provider = std::make_unique<RubyProvider>(Symbol(name.as_string()), std::move(class_adapter));
  }
  return provider.get();
}

}  // namespace bunraku::ruby
