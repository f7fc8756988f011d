#include "preview/catalog_diff/comparer.h"

#include <algorithm>
#include <set>

#include "preview/catalog_diff/containment.h"
#include "preview/catalog_diff/contents.h"
#include "preview/catalog_diff/ordering.h"
#include "preview/catalog_diff/restarts.h"

namespace bunraku::preview {
namespace {

using MaybeAttribute = std::optional<Snapshot::Attribute>;

/// One thing in each of the four catalogs. Without an earlier compile, the last two repeat the first.
template <class T>
struct Versions {
  T before;
  T after;
  T earlier_before;
  T earlier_after;
};

bool is_served(const MaybeAttribute& attribute) {
  return !attribute || attribute->form == Snapshot::Form::File || attribute->form == Snapshot::Form::Directory;
}

/// Text and binary are the same to a file.
bool have_same_bytes(const MaybeContent& a, const MaybeContent& b) {
  const auto is_plain = [](const MaybeContent& content) {
    return content && (content->form == Snapshot::Form::Text || content->form == Snapshot::Form::Bytes);
  };
  return is_plain(a) && is_plain(b) && a->text == b->text;
}

size_t hash_of(const MaybeAttribute& attribute) {
  return attribute ? std::hash<std::string_view>()(attribute->hidden) + std::hash<std::string_view>()(attribute->text)
                   : 0;
}

MaybeContent control_content(const Snapshot& snapshot, std::string_view reference, std::string_view name) {
  const Snapshot* control = snapshot.control();
  const Snapshot::Resource* resource = control != nullptr ? control->find(reference, 0) : nullptr;
  return resource != nullptr ? load_content(*control, resource->find(name)) : std::nullopt;
}

}  // namespace

class Comparer::NodeComparison {
 public:
  NodeComparison(Comparer& comparer, const SnapshotPair& latest, const SnapshotPair& earlier)
      : comparer_(comparer), rules_(comparer.rules_), latest_(latest), earlier_(earlier) {
    for (const Snapshot* snapshot : {&latest.before, &latest.after, &earlier.before, &earlier.after}) {
      for (const std::string_view secret : snapshot->secrets()) secrecy_.add(secret);
      if (snapshot->control() != nullptr) add_derived_titles(*snapshot);
    }
  }

  std::vector<Change> compare() {
    for (const Snapshot::Resource& resource : latest_.after.resources())
      compare_resource(resource, latest_.after.position_of(resource));
    for (const Snapshot::Resource& resource : latest_.before.resources()) {
      const uint32_t position = latest_.before.position_of(resource);
      if (latest_.after.find(resource.reference, position) == nullptr) compare_resource(resource, position);
    }
    add_ordering();
    for (Change& restart : find_restarts(latest_, causes_)) {
      if (!rules_.ignores(restart.resource)) changes_.push_back(std::move(restart));
    }
    add_containing_classes(latest_, changes_);
    for (Change& change : changes_) {
      for (std::string* text : {&change.resource, &change.detail, &change.other})
        *text = secrecy_.conceal(std::string_view(*text));
      for (std::string& name : change.classes) name = secrecy_.conceal(std::string_view(name));
    }
    return std::move(changes_);
  }

 private:
  using Resources = Versions<const Snapshot::Resource*>;

  void add_derived_titles(const Snapshot& snapshot) {
    for (const Snapshot::Resource& resource : snapshot.resources()) {
      const bool in_control = snapshot.control()->find(resource.reference, snapshot.position_of(resource)) != nullptr;
      if (!in_control && resource.type() != "Class") secrecy_.add(resource.title());
    }
  }

  void compare_resource(const Snapshot::Resource& resource, uint32_t position) {
    const auto in = [&](const Snapshot& snapshot) { return snapshot.find(resource.reference, position); };
    const Resources versions{in(latest_.before), in(latest_.after), in(earlier_.before), in(earlier_.after)};
    const auto are_equal = [](const Snapshot::Resource* a, const Snapshot::Resource* b) {
      return a != nullptr && b != nullptr && a->packed == b->packed;
    };
    if (are_equal(versions.before, versions.after) && are_equal(versions.earlier_before, versions.earlier_after))
      return;
    if (rules_.ignores(resource.reference)) return;
    if ((versions.before == nullptr) != (versions.earlier_before == nullptr) ||
        (versions.after == nullptr) != (versions.earlier_after == nullptr)) {
      changes_.push_back(resource.change(Change::Kind::Unstable));
    } else if (versions.after == nullptr) {
      changes_.push_back(resource.change(Change::Kind::Removed));
      causes_.push_back(resource.reference);
    } else if (versions.before == nullptr) {
      add_new_resource(versions);
    } else {
      add_changed_attributes(versions);
    }
  }

  void add_new_resource(const Resources& versions) {
    Change added = versions.after->change(Change::Kind::Added);
    for (const Snapshot::Attribute& attribute : versions.after->attributes()) {
      if (rules_.ignores(added.resource, attribute.name)) continue;
      std::vector<AttributeChange> shown = compare_attribute(versions, attribute.name, added.concealed);
      if (shown.empty())
        shown.push_back({std::string(attribute.name), AttributeChange::Style::Summary, {}, "(unstable)"});
      added.attributes.push_back(std::move(shown.front()));
    }
    changes_.push_back(std::move(added));
    causes_.push_back(versions.after->reference);
  }

  void add_changed_attributes(const Resources& versions) {
    const Snapshot::Resource& resource = *versions.after;
    std::set<std::string_view> names;
    for (const Snapshot::Resource* version : {versions.before, versions.after}) {
      for (const Snapshot::Attribute& attribute : version->attributes()) names.insert(attribute.name);
    }
    bool acts = false;
    for (const std::string_view name : names) {
      if (is_relationship_parameter(name) || rules_.ignores(resource.reference, name)) continue;
      size_t concealed = 0;
      for (AttributeChange& attribute : compare_attribute(versions, name, concealed)) {
        Change& change = changes_.emplace_back(resource.change(Change::Kind::Changed));
        change.attributes.push_back(std::move(attribute));
        change.concealed = concealed;
        acts = acts || changes_the_node(resource.type(), name);
      }
    }
    if (acts) causes_.push_back(resource.reference);
  }

  std::vector<AttributeChange> compare_attribute(const Resources& resources, std::string_view name, size_t& concealed) {
    const auto of = [&](const Snapshot::Resource* resource) {
      return resource != nullptr ? resource->find(name) : std::nullopt;
    };
    const Versions<MaybeAttribute> versions{of(resources.before), of(resources.after), of(resources.earlier_before),
                                            of(resources.earlier_after)};
    if (versions.before == versions.after && versions.earlier_before == versions.earlier_after) return {};
    const bool steady = versions.before == versions.earlier_before && versions.after == versions.earlier_after;
    if (!steady) changes_.emplace_back(resources.after->change(Change::Kind::Unstable)).detail = name;
    std::vector<AttributeChange> changes = steady && is_served(versions.before) && is_served(versions.after)
                                               ? describe_sources(name, versions)
                                               : describe(name, versions, steady, resources.after);
    if (std::ranges::count(changes, AttributeChange::Style::Summary, &AttributeChange::style) > 0)
      concealed = (concealed * 31) + (hash_of(versions.before) * 17) + hash_of(versions.after);
    return changes;
  }

  std::vector<AttributeChange> describe_sources(std::string_view name, const Versions<MaybeAttribute>& versions) {
    const std::string key = fmt::format("{} {} {}", name, versions.before ? versions.before->text : "",
                                        versions.after ? versions.after->text : "");
    return find_or_make(comparer_.source_changes_, key, [&] { return describe(name, versions, true, nullptr); });
  }

  /// `resource` is null for modules' files, which no compile makes.
  std::vector<AttributeChange> describe(std::string_view name, const Versions<MaybeAttribute>& versions, bool steady,
                                        const Snapshot::Resource* resource) const {
    if (versions.before == versions.after || versions.earlier_before == versions.earlier_after) return {};
    MaybeContent before = load_content(latest_.before, versions.before);
    MaybeContent after = load_content(latest_.after, versions.after);
    if (have_same_bytes(before, after)) return {};
    if (!steady) {
      const MaybeContent earlier_before = load_content(earlier_.before, versions.earlier_before);
      if (!keep_steady_parts(before, after, comparer_.before_is_fixed_ ? nullptr : &earlier_before,
                             load_content(earlier_.after, versions.earlier_after))) {
        return {};
      }
    }
    if (resource != nullptr) {
      const MaybeContent old_control = control_content(latest_.before, resource->reference, name);
      const MaybeContent new_control = control_content(latest_.after, resource->reference, name);
      conceal_derived_lines({before, latest_.before.control() != nullptr ? &old_control : nullptr},
                            {after, latest_.after.control() != nullptr ? &new_control : nullptr}, secrecy_);
    }
    return describe_contents(name, std::move(before), std::move(after), secrecy_,
                             resource != nullptr && resource->is_container);
  }

  void add_ordering() {
    std::vector<Change> changes = compare_ordering(latest_, rules_);
    if (changes.empty()) return;
    const auto identity = [](const Change& change) { return change.resource + change.detail + change.other; };
    StringSet seen_before;
    for (const Change& change : &earlier_ == &latest_ ? changes : compare_ordering(earlier_, rules_))
      seen_before.insert(identity(change));
    for (Change& change : changes) {
      if (seen_before.contains(identity(change))) {
        changes_.push_back(std::move(change));
      } else if (change.kind != Change::Kind::Cycle) {
        changes_.push_back({.kind = Change::Kind::Unstable,
                            .resource = change.resource,
                            .detail = std::string(IgnoreRules::kOrdering)});
      }
    }
  }

  Comparer& comparer_;
  const IgnoreRules& rules_;
  const SnapshotPair& latest_;
  const SnapshotPair& earlier_;
  Secrecy secrecy_;
  std::vector<Change> changes_;
  std::vector<std::string_view> causes_;  ///< The resources that would send events.
};

std::vector<Change> Comparer::compare(const SnapshotPair& latest, const SnapshotPair& earlier) {
  return NodeComparison(*this, latest, earlier).compare();
}

}  // namespace bunraku::preview
