#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/core_types.h"
#include "catalog/relationships.h"
#include "engine/late_parameters.h"
#include "engine/property.h"
#include "engine/provider.h"
#include "support/log.h"

namespace bunraku::engine {

class Resource;
class Run;

/// A resource type for the length of one run.
class ResourceType : NonCopyable {
 public:
  ResourceType(Run& run, const TypeSchema& schema) : run_(run), schema_(schema) {}
  virtual ~ResourceType() = default;

  Run& run() const { return run_; }
  const TypeSchema& schema() const { return schema_; }

  /// Only constructs; `Run::create` goes on to call `Resource::configure`.
  virtual std::unique_ptr<Resource> make(CatalogResource declaration) = 0;
  /// All that exist on the machine, for purging and listing, made through the run but not added to its catalog.
  virtual std::vector<Resource*> instances() { return {}; }
  /// Whether its resources are only for a remote device. They are skipped.
  virtual bool is_for_devices() { return false; }
  /// False for a module's type, whose code may read any attribute, and generate any resource.
  bool is_native() const { return schema_.core != nullptr; }
  /// Whether its resources only hold others: classes, defined resources and stages.
  bool is_container() const { return is_native() && schema_.core->container; }

 private:
  Run& run_;
  const TypeSchema& schema_;
};

/// The state of a resource on the machine at one moment.
struct CurrentState {
  /// False if the thing does not exist. Then nothing but `ensure` is synced.
  bool present = true;
  /// In the order in which to sync them; the engine takes `ensure` first, and if that changes, nothing else.
  std::vector<std::unique_ptr<Property>> properties;
};

/// A resource being applied. The run owns it, so pointers to it last until the run ends.
///
/// The base class keeps the declaration and handles the metaparameters; a type overrides the rest. The order of calls
/// is: configure; once the catalog is whole, finish, generate, pre_run_check, automatic_relationships; and at the
/// resource's turn suitable, eval_generate, read, the properties' own members, flush and refresh.
class Resource : NonCopyable {
 public:
  /// In the declaration, references become text, Binary becomes String, and a Sensitive parameter is unwrapped and
  /// remembered as such. A Sensitive value deeper inside a parameter stays wrapped.
  Resource(ResourceType& type, CatalogResource declaration);
  virtual ~Resource() = default;

  /// Its number among the resources that the run owns.
  ResourceId id() const { return id_; }
  Run& run() const { return type_.run(); }
  ResourceType& type() const { return type_; }
  const CatalogResource& declaration() const { return declaration_; }
  const std::string& title() const { return declaration_.title; }
  /// "File[/etc/motd]".
  const std::string& reference() const { return reference_; }
  Location location() const { return declaration_.location; }
  /// The class, defined resource or stage that holds it, if any.
  Resource* container() const { return container_; }
  /// {"Stage[main]", "Ntp", "File[/etc/ntp.conf]"}.
  std::vector<std::string> containment_path() const;
  /// "/Stage[main]/Ntp/File[/etc/ntp.conf]".
  virtual std::string path() const;

  /// A parameter as declared or `set`, or undef. `name` stands for the namevar. A late one is resolved first.
  Value declared(std::string_view name) const;
  bool is_sensitive(std::string_view name) const;

  /// Whether any parameter is late: a Deferred that waits for its first reader, or else for the resource's turn.
  /// Checks that span attributes must wait too.
  bool awaits_deferred() const { return late_ && !late_->empty(); }
  /// Null unless it was declared with late parameters.
  LateParameters* late_parameters() const { return late_.get(); }
  /// Gives a late parameter its value, and does nothing for any other. Throws Error if it has no valid value yet.
  virtual void resolve(std::string_view name);
  virtual void resolve_all();
  /// Runs `action` with `declared` passing over late parameters. Only for work that is done again once they are known.
  void without_late_values(FunctionRef<void()> action);
  /// Makes the resource fail at its turn, with nothing changed. The first reason stands.
  void fail_at_turn(const Error& reason);
  /// That reason, or null.
  const Error* failure() const { return failure_.get(); }

  const std::vector<Symbol>& tags() const { return declaration_.tags; }
  void add_tag(std::string_view tag);
  bool noop() const;
  log::Level log_level() const { return log_level_; }
  /// The properties named by `audit`.
  const std::vector<Symbol>& audited() const { return audited_; }
  /// Whether it removes something only because the catalog does not have it.
  bool purging() const { return purging_; }
  virtual void mark_purging() { purging_ = true; }
  /// Takes over those of `other`, except `alias`.
  void copy_metaparameters(Resource& other);

  /// `message` without any of the resource's Sensitive values: for text from a program or module that saw them.
  std::string redact(std::string message) const;
  /// Logs under the resource's path, followed by the attribute's name if one is given.
  void log(log::Level level, std::string message, std::string_view attribute = "") const;

  /// Validates and normalises the declared parameters. Throws Error for a bad one, and then nothing is applied.
  /// It does not see late parameters, and is called again as each is resolved.
  virtual void configure() {}
  /// An attribute after normalisation and defaults. The engine reads the four relationships through this, late, so a
  /// type may change them. By default, what was declared. Call `resolve` first if the attribute may be late.
  virtual Value get(std::string_view name) { return declared(name); }
  /// Changes an attribute or a metaparameter before the resource's turn; undef removes it. By default it calls
  /// `store` and `configure`.
  virtual void set(std::string_view name, Value value);
  /// The namevar's value.
  virtual std::string name();
  /// The values of the key attributes, in the form of `key_of`.
  virtual Array key() { return key_of(declaration_, type_.schema()); }
  /// Whether any property has a desired value.
  virtual bool managed();
  /// Whether `ensure` is absent.
  virtual bool deleting() { return get("ensure") == "absent"; }

  /// For checks that need the whole catalog. Both stop the run before any change if they throw.
  virtual void finish() {}
  virtual void pre_run_check() {}
  /// More resources, made by `Run::create` or `Run::adopt`, before the graph is built. They follow this one, or
  /// precede it if `depth_first`.
  virtual std::vector<Resource*> generate() { return {}; }
  virtual bool depth_first() { return false; }
  /// Whether `generate` makes removals of what the catalog lacks, and so must come after that of other resources.
  virtual bool generates_removals() const { return false; }
  /// The same at this resource's turn. They follow it, and what depends on it waits for them too.
  virtual std::vector<Resource*> eval_generate() { return {}; }
  /// The names of resources that would hold this one, nearest first, to order what one `eval_generate` made.
  virtual std::vector<std::string> ancestors() { return {}; }

  /// What its type implies, whether or not the manifest overrules it. By default, by the rule of its core type.
  virtual std::vector<Relationship> automatic_relationships();

  /// Null for a type without providers, or while none is suitable.
  virtual Provider* provider() { return nullptr; }
  /// Chooses the default provider if there is none yet. An unsuitable resource waits for the others, then fails.
  virtual bool suitable() { return true; }
  /// What its provider lacks, or without one what each of the type's does. It may be empty.
  virtual std::string why_unsuitable() { return provider() != nullptr ? provider()->why_unsuitable() : ""; }

  /// Reads the machine, changing nothing. It includes every managed or audited property.
  virtual CurrentState read() { return {}; }
  /// Called once if any property was synced.
  virtual void flush() {}
  /// Whether `flush` has left its changes for the provider's `write_held`. Never for one that is refreshable.
  virtual bool holds_write() const { return false; }
  virtual bool refreshable() { return type_.schema().refreshable; }
  virtual void refresh() {}
  /// Whether its own changes refresh it.
  virtual bool self_refresh() { return false; }

 protected:
  /// Records a parameter in the declaration, and acts on it if it is a metaparameter.
  void store(std::string_view name, Value value);
  /// Treats an attribute as if its value had been declared Sensitive.
  void mark_sensitive(std::string_view name);
  /// Called with the result of a late parameter's function. By default, `set`.
  virtual void take_late_value(Symbol name, Value value) { set(name, std::move(value)); }
  /// For `configure` alone: the catalog finds a resource by its title.
  void retitle(std::string title);

 private:
  friend class Run;
  friend class LateParameters;

  Symbol attribute_named(std::string_view name) const;
  void apply_metaparameter(Symbol name, const Value& value);
  Value normalize(Symbol name, const Value& value);

  ResourceType& type_;
  CatalogResource declaration_;
  std::string reference_;
  std::vector<Symbol> sensitive_;
  std::vector<Symbol> audited_;
  std::unique_ptr<LateParameters> late_;
  std::unique_ptr<Error> failure_;
  Resource* container_ = nullptr;
  ResourceId id_{};
  std::optional<bool> noop_;
  log::Level log_level_ = log::Level::Notice;
  bool purging_ = false;
  bool hides_late_values_ = false;
};

}  // namespace bunraku::engine
