#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/non_copyable.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku::engine {

class Resource;

/// One way to manage a type, such as apt for packages: one object for all the resources that use it in a run.
/// How a type talks to its providers is the type's own affair; this is the part that the engine calls.
class Provider : NonCopyable {
 public:
  explicit Provider(Symbol name) : name_(name) {}
  virtual ~Provider() = default;

  Symbol name() const { return name_; }
  /// Whether it can work on this machine now. Asked again later, since another resource may install its commands.
  virtual bool suitable() { return true; }
  /// What keeps it from being suitable, as a clause: "it needs the command apt-get".
  virtual std::string why_unsuitable() { return ""; }
  /// How well it fits as the default: 0 if it claims no default here, more for each fact that its claim matches.
  virtual int default_rank() { return 0; }
  virtual bool has_feature(std::string_view /*feature*/) { return false; }

  /// Whether `prefetch` does anything.
  virtual bool prefetches() { return false; }
  /// Called once, just before the first of its resources, with all of them. If it throws, they all fail.
  virtual void prefetch(const std::vector<Resource*>& /*resources*/) {}

  /// Whether to call `expect`.
  virtual bool batches() { return false; }
  /// Announces two or more of its resources that come next, with nothing between them, none skipped and none in no-op
  /// mode. Each is still read and synced in its turn, but the first sync may do the work of all.
  virtual void expect(const std::vector<Resource*>& /*neighbours*/) {}

  /// Why each resource's changes are not saved.
  using Failures = std::map<const Resource*, std::string>;
  /// Writes the changes of all its resources that said `holds_write`. Called before anything else can look for them.
  virtual Failures write_held() { return {}; }

  /// Called after the last resource of the run, if the provider was used: Puppet's `post_resource_eval`.
  virtual void finish() {}

 private:
  Symbol name_;
};

/// A module's Ruby provider for a native type. The type calls the methods that Puppet's type of that name would:
/// "exists?", "create", "shell=", "install". Ruby's symbols come back as strings. Failures throw Error.
class ModuleProvider : public Provider {
 public:
  using Provider::Provider;

  virtual bool responds_to(Resource& resource, std::string_view method) = 0;
  /// Calls the provider instance that belongs to `resource`, which is made on first use.
  virtual Value call(Resource& resource, std::string_view method, const Array& arguments) = 0;
};

}  // namespace bunraku::engine
