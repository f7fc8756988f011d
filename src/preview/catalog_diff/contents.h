#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "preview/catalog_diff/snapshot.h"
#include "preview/secrecy.h"

namespace bunraku::preview {

/// An attribute's value, with a module's file read in. For a Directory, `text` is its path.
struct Content {
  Snapshot::Form form = Snapshot::Form::Text;
  std::string text;
  std::string hidden;

  bool operator==(const Content&) const = default;
};
/// Nothing for an attribute that is not set.
using MaybeContent = std::optional<Content>;

MaybeContent load_content(const Snapshot& snapshot, const std::optional<Snapshot::Attribute>& attribute);

/// Replaces what differs by chance with a mark, given what an earlier compile of each side made. False if no
/// difference is left. `earlier_before` is null if the old catalog cannot be made again.
bool keep_steady_parts(MaybeContent& before, MaybeContent& after, const MaybeContent* earlier_before,
                       const MaybeContent& earlier_after);

/// One side of a change, with the same attribute in its snapshot's control. `control` is null if there is no such
/// snapshot, and so nothing is derived from eyaml values.
struct ControlledContent {
  MaybeContent& content;
  const MaybeContent* control;
};

/// Redacts each line that is derived from an eyaml value. If such a line is itself what changes, the other side may
/// have an earlier secret in its place, so both contents become Secret.
void conceal_derived_lines(ControlledContent before, ControlledContent after, const Secrecy& secrecy);

/// How two different values are to be shown: one change, or for directories one for each file that differs.
std::vector<AttributeChange> describe_contents(std::string_view name, MaybeContent before, MaybeContent after,
                                               const Secrecy& secrecy, bool of_container);

/// What a `source` would deliver from `path`.
SourceContent examine_source(const std::string& path);
/// The files below a directory, as sorted paths from it.
std::vector<std::string> files_below(const std::string& directory);
/// What a file holds, or for a link where it leads.
std::string read_directory_entry(const std::string& path);

}  // namespace bunraku::preview
