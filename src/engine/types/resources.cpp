
#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/types/native_types.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

int64_t highest_system_uid() {
  constexpr int64_t kUsualLimit = 499;
  const std::string rules = read_file_if_present("/etc/login.defs").value_or("");
  const std::optional<Match> line = Regex::get(R"(^[ \t]*UID_MIN[ \t]+(\d{1,10})[ \t]*(#.*)?$)").search(rules);
  return line ? std::stoll(std::string(line->group(1).value_or("0"))) - 1 : kUsualLimit;
}

std::optional<int64_t> current_uid(Resource& user) {
  for (const auto& property : user.read().properties) {
    if (property->name() == "uid") return integer_in(property->current());
  }
  return std::nullopt;
}

/// Removes every resource of a type that the catalog does not have.
class Resources final : public Resource {
 public:
  using Resource::Resource;

  void configure() override {
    purged_type_ = run().find_type(name());
    if (purged_type_ == nullptr) reject(*this, "name", fmt::format("Could not find resource type '{}'", name()));
    purge_ = flag(*this, "purge");
    if (purge_ && !purged_type_->schema().is_property(Symbol("ensure"))) {
      reject(*this, "purge", "only types that have 'ensure' can be purged");
    }
    system_limit_ = integer_in(declared("unless_system_user"));
    spares_system_users_ = choice(*this, "unless_system_user") != "false";
    spared_uids_.clear();
    for (const Value& item : items_of(declared("unless_uid"))) {
      const std::optional<int64_t> uid = integer_in(item);
      if (!uid) reject_value(*this, "unless_uid", "one or more numbers");
      spared_uids_.push_back(*uid);
    }
  }

  bool generates_removals() const override { return true; }

  std::vector<Resource*> generate() override {
    std::vector<Resource*> unwanted;
    resolve("purge");
    if (!purge_) return unwanted;
    resolve_all();
    for (Resource* found : purged_type_->instances()) {
      if (run().find(found->reference()) != nullptr || is_spared_user(*found)) continue;
      mark_absent(*found);
      found->copy_metaparameters(*this);
      found->mark_purging();
      unwanted.push_back(found);
    }
    return unwanted;
  }

 private:
  static void mark_absent(Resource& found) {
    if (!succeeds([&] { found.set("ensure", absent()); }))
      throw Error("purge-unsupported", "{} cannot be purged: its 'ensure' does not take 'absent'", found.reference());
  }

  bool is_spared_user(Resource& found) {
    if (purged_type_->schema().name != "user" || (!spares_system_users_ && spared_uids_.empty())) return false;
    // Puppet reads the uid by auditing it, and the audit shows in the log.
    found.set("audit", Value::string("uid"));
    const std::optional<int64_t> uid = current_uid(found);
    if (!uid || contains(spared_uids_, *uid)) return true;
    if (!spares_system_users_) return false;
    if (!system_limit_) system_limit_ = highest_system_uid();
    return *uid <= *system_limit_ || has_word("root nobody bin noaccess daemon sys", found.name());
  }

  ResourceType* purged_type_ = nullptr;
  bool purge_ = false;
  bool spares_system_users_ = true;
  std::optional<int64_t> system_limit_;
  std::vector<int64_t> spared_uids_;
};

}  // namespace

constexpr TypeFactory kResourcesType = make_type<Resources>;

}  // namespace bunraku::engine
