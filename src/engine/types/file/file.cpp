#include "engine/types/file/file.h"

#include "engine/attributes.h"
#include "engine/provider_set.h"
#include "engine/run.h"
#include "engine/types/file/backup.h"
#include "engine/types/file/file_properties.h"
#include "engine/types/file/recursion.h"
#include "engine/types/native_types.h"
#include "support/text.h"
#include "value/sensitive.h"

namespace bunraku::engine {
namespace {

/// What the members of a recursion do not take over from its folder. They get its relationships through the graph.
constexpr std::string_view kNotInherited =
    " path ensure recurse recurselimit max_files target alias source require subscribe before notify ";

class File final : public ResourceWithProvider {
 public:
  File(TypeWithProviders& type, CatalogResource declaration, OwnerCache& owners)
      : ResourceWithProvider(type, std::move(declaration)), owners_(owners) {}

  void configure() override {
    ResourceWithProvider::configure();
    if (module_provider() != nullptr) reject(*this, "provider", "a module's provider for files is not supported");
    if (is_sensitive("source")) mark_sensitive("content");
    FileSpec before = std::exchange(spec_, parse_file_spec(*this));
    spec_.tree.links.sealed_from = before.tree.links.sealed_from;
    spec_.found_source = std::move(before.found_source);
  }

  void resolve(std::string_view name) override {
    Resource::resolve(name);
    // `ensure` can be a link's target, and without it `target` or `content` decides the kind of file.
    if (name == "target") Resource::resolve("ensure");
    if (name != "ensure" || !declared(name).is_undef()) return;
    Resource::resolve("target");
    Resource::resolve("content");
  }

  Value get(std::string_view name) override {
    if (name == "path" || name == "name") return Value::string(spec_.path);
    if (name == "ensure") return spec_.ensure.empty() ? Value() : Value::string(spec_.ensure);
    if (name == "target") return spec_.targets.empty() ? Value() : Value::string(spec_.targets.front());
    if (name == "source") return spec_.sources.empty() ? Value() : Value::strings(spec_.sources);
    if (name == "recurse" && spec_.recursion != FileSpec::Recursion::Remote) {
      return Value::boolean(spec_.recursion == FileSpec::Recursion::Local);
    }
    if (name == "purge") return Value::boolean(spec_.purge);
    if (name == "replace") return Value::boolean(spec_.replace);
    if (name == "force") return Value::boolean(spec_.force);
    return ResourceWithProvider::get(name);
  }

  void finish() override {
    check_backup(*this, spec_);
    if (awaits_deferred()) return;
    if (spec_.tree.depth && spec_.recursion == FileSpec::Recursion::None) {
      log::warning(reference() + " sets recurselimit but not recurse, so nothing below it is managed", location());
    }
    if (spec_.checksum_value && spec_.content.is_undef() && spec_.sources.empty() && !spec_.found_source) {
      log::warning(reference() + " has a checksum_value, which means nothing without content or source", location());
    }
  }

  std::vector<std::string> ancestors() override {
    std::vector<std::string> folders;
    for (std::string_view path = spec_.path; path != "/";) folders.emplace_back(path = parent_path(path));
    return folders;
  }

  std::vector<AutomaticRelation> automatic_relations() override {
    Resource* folder = nullptr;
    for (std::string_view path = spec_.path; path != "/" && folder == nullptr;) {
      folder = run().find("File", path = parent_path(path));
    }
    std::vector<AutomaticRelation> relations{{Relation::Require, folder}};
    if (!spec_.targets.empty()) relations.push_back({Relation::Require, run().find("File", spec_.targets.front())});
    const auto require_account = [&](std::string_view type, const Array& accounts) {
      if (accounts.empty() || !accounts.front().is_string() || integer_in(accounts.front())) return;
      relations.push_back({Relation::Require, run().find(type, accounts.front().as_string())});
    };
    require_account("User", spec_.owners);
    require_account("Group", spec_.groups);
    return relations;
  }

  std::vector<Resource*> eval_generate() override {
    // Values are still late only if the file is about to be skipped.
    if (spec_.recursion == FileSpec::Recursion::None || awaits_deferred()) return {};
    RecursionResult result = plan_recursion(*this, spec_);
    if (result.served_root) spec_.found_source = std::move(result.served_root);
    if (result.mirrors_target) spec_.ensure = "directory";
    std::vector<Resource*> files;
    for (auto& [path, member] : result.members) {
      auto& file = static_cast<File&>(run().create(member_declaration(path, member)));
      if (!spec_.tree.links.follow_last) file.seal_below(spec_.path.size());
      if (member.ensure == "absent") file.mark_purging();
      file.spec_.found_source = std::move(member.source);
      files.push_back(&file);
    }
    return files;
  }

  Reading read() override { return read_file_properties(std::make_shared<ManagedFile>(*this, spec_, owners_)); }

  void seal_below(size_t root_length) { spec_.tree.links.sealed_from = root_length; }

 private:
  CatalogResource member_declaration(const std::string& path, const TreeMember& member) const {
    CatalogResource child{.type = declaration().type, .title = path};
    for (const auto& [name, value] : declaration().parameters) {
      if (contains(kNotInherited, fmt::format(" {} ", name.view()))) continue;
      child.set(name, is_sensitive(name) ? Value::make<Sensitive>(value) : value);
    }
    // Marks the contents of the member as secret, without giving it any.
    if (is_sensitive("source")) child.set(Symbol("content"), Value::make<Sensitive>(Value()));
    if (!member.ensure.empty()) child.set(Symbol("ensure"), Value::string(member.ensure));
    if (!member.target.empty()) child.set(Symbol("target"), Value::string(member.target));
    return child;
  }

  OwnerCache& owners_;
  FileSpec spec_;
};

class FileType final : public TypeWithProviders {
 public:
  FileType(Run& run, const TypeSchema& schema) : TypeWithProviders(run, schema), owners_(run) {
    fix_default_provider(add_provider(std::make_unique<Provider>(Symbol("posix"))));
    add_foreign_providers("windows");
  }

  std::unique_ptr<Resource> make(CatalogResource declaration) override {
    return std::make_unique<File>(*this, std::move(declaration), owners_);
  }

 private:
  OwnerCache owners_;
};

}  // namespace

Resource& make_tree_member(Run& run, CatalogResource declaration, size_t root_length) {
  auto& file = static_cast<File&>(run.create(std::move(declaration)));
  file.seal_below(root_length);
  return file;
}

std::unique_ptr<ResourceType> make_file_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<FileType>(run, schema);
}

}  // namespace bunraku::engine
