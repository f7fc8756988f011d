#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "engine/expansion.h"
#include "pipeline/local_files.h"

namespace bunraku::specs {

/// A catalog as an agent has it before its first change: each resource checked by its type, and related to the others.
/// It generates no resources, since that would read the machine.
class Validation : NonCopyable {
 public:
  /// `compiler` made `catalog`, and must outlive this. Throws Error for an invalid resource or relationship.
  Validation(Compiler& compiler, Catalog catalog, bool windows);

  /// Each as "(A => B => A)".
  std::vector<std::string> cycles() const;
  /// What the resource's type implies, whether or not the manifest overrules it. The ids are those of the catalog.
  std::vector<Relationship> automatic_relationships(ResourceId id);

 private:
  LocalFiles files_;
  std::unique_ptr<engine::Extensions> extensions_;
  engine::Run run_;
  std::vector<engine::Resource*> declared_;
  engine::ExpandedCatalog related_;
};

}  // namespace bunraku::specs
