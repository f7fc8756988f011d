#include "engine/types/file/file.h"

#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/types/file/backup.h"
#include "engine/types/file/managed_file.h"
#include "engine/types/file/recursion.h"
#include "engine/types/native_types.h"
#include "support/text.h"
#include "value/sensitive.h"

namespace bunraku::engine {
namespace {

/// What the members of a recursion do not take over from its directory. They get its relationships through the graph.
constexpr Words kNotInherited =
    "path ensure recurse recurselimit max_files target alias source require subscribe before notify";

class FileType : public TypeWithProviders {
 public:
  using TypeWithProviders::TypeWithProviders;

  OwnerCache& owners() { return owners_; }
  /// Whether the catalog asks for something below a directory.
  bool manages_below(const std::string& directory);

 private:
  OwnerCache owners_{run()};
  StringSet managed_ancestors_;
  size_t indexed_ = 0;
};

class File final : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override {
    ResourceWithProvider::configure();
    if (module_provider() != nullptr) {
      fail_at_turn(Error("unsupported-provider", "a module's provider for files is not supported"));
    }
    if (is_sensitive("source")) mark_sensitive("content");
    FileSpec before = std::exchange(spec_, parse_file_spec(*this));
    spec_.tree.links.sealed_from = before.tree.links.sealed_from;
    spec_.found_source = std::move(before.found_source);
    spec_.still_untidy = std::move(before.still_untidy);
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
    if (name == "ensure") return Value::string_or_undef(spec_.ensure);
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
    std::vector<std::string> directories;
    for (std::string_view path = spec_.path; path != "/";) directories.emplace_back(path = parent_path(path));
    return directories;
  }

  std::vector<Resource*> eval_generate() override {
    // Values are still late only if the file is about to be skipped.
    if (spec_.recursion == FileSpec::Recursion::None || awaits_deferred()) return {};
    RecursionResult result = plan_recursion(*this, spec_);
    if (result.served_root) spec_.found_source = std::move(result.served_root);
    if (result.mirrors_target) spec_.ensure = "directory";
    std::vector<Resource*> files;
    for (auto& [path, member] : result.members) {
      // A forced purge would take the managed files with their directory.
      if (member.ensure == "absent" && spec_.force && file_type().manages_below(path)) continue;
      auto& file = static_cast<File&>(run().create(member_declaration(path, member)));
      if (!spec_.tree.links.follow_last) file.spec_.tree.links.sealed_from = spec_.path.size();
      if (member.ensure == "absent") file.mark_purging();
      file.spec_.found_source = std::move(member.source);
      files.push_back(&file);
    }
    return files;
  }

  CurrentState read() override {
    return read_file_properties(std::make_shared<ManagedFile>(*this, spec_, file_type().owners()));
  }

  FileSpec& spec() { return spec_; }

  /// Whether its recursion copies or links something to `path`.
  bool supplies(const std::string& path) {
    resolve("recurse");
    if (spec_.recursion == FileSpec::Recursion::None) return false;
    if (!supplied_) {
      resolve_all();
      StringSet paths;
      if (!spec_.sources.empty() || !spec_.targets.empty()) {
        const RecursionResult result = plan_recursion(*this, spec_);
        for (const auto& [member_path, member] : result.members) {
          if (member.source || (!member.ensure.empty() && member.ensure != "absent")) paths.insert(member_path);
        }
      }
      supplied_ = std::move(paths);
    }
    return supplied_->contains(path);
  }

 private:
  FileType& file_type() const { return static_cast<FileType&>(type()); }

  CatalogResource member_declaration(const std::string& path, const TreeMember& member) const {
    CatalogResource child{.type = declaration().type, .title = path};
    for (const auto& [name, value] : declaration().parameters) {
      if (has_word(kNotInherited, name)) continue;
      child.set(name, is_sensitive(name) ? Value::make<Sensitive>(value) : value);
    }
    // Marks the contents of the member as secret, without giving it any.
    if (is_sensitive("source")) child.set(Symbol("content"), Value::make<Sensitive>(Value()));
    if (!member.ensure.empty()) child.set(Symbol("ensure"), Value::string(member.ensure));
    if (!member.target.empty()) child.set(Symbol("target"), Value::string(member.target));
    return child;
  }

  FileSpec spec_;
  std::optional<StringSet> supplied_;
};

bool FileType::manages_below(const std::string& directory) {
  for (; indexed_ < run().resources().size(); ++indexed_) {
    Resource& resource = *run().resources()[indexed_];
    if (&resource.type() != this) continue;
    const FileSpec& spec = static_cast<File&>(resource).spec();
    if (spec.ensure == "absent") continue;
    std::string_view path = spec.path;
    while (path != "/" && managed_ancestors_.emplace(path = parent_path(path)).second) {
    }
  }
  return managed_ancestors_.contains(directory);
}

}  // namespace

Resource& make_tidy_removal(Run& run, const std::string& path, size_t root_length,
                            std::function<bool(const FileStatus&)> still_untidy) {
  CatalogResource declaration{.type = Symbol("File"), .title = path};
  declaration.set(Symbol("ensure"), absent());
  auto& file = static_cast<File&>(run.create(std::move(declaration)));
  file.spec().tree.links.sealed_from = root_length;
  file.spec().still_untidy = std::move(still_untidy);
  file.mark_purging();
  return file;
}

bool is_wanted_by_catalog(Run& run, const std::string& path) {
  if (run.find("File", path) != nullptr) return true;
  if (static_cast<FileType*>(run.find_type("file"))->manages_below(path)) return true;
  // A recursion leaves out whatever is below another file resource, so only the nearest counts.
  for (std::string_view above = path; above != "/";) {
    above = parent_path(above);
    if (auto* file = dynamic_cast<File*>(run.find("File", above))) return file->supplies(path);
  }
  return false;
}

constexpr TypeFactory kFileType = make_type<File, FileType>;

}  // namespace bunraku::engine
