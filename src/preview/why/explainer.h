#pragma once

#include <string>
#include <vector>

#include "preview/code_tree.h"
#include "preview/why/answer.h"
#include "preview/why/recorder.h"
#include "preview/why/shown_values.h"

namespace bunraku::preview {

/// Turns the record of a compile that has ended into the parts of an Answer. All that it is given must outlive it.
class Explainer {
 public:
  Explainer(Compiler& compiler, Recorder& recorder, const CodeTree& tree)
      : compiler_(compiler),
        recorder_(recorder),
        tree_(tree),
        shown_(compiler.resources(), recorder.opened_secrets()) {}

  /// As the compile saw it. A key that no code asked for is looked up now, in the node's scope. Nothing if no level has
  /// it.
  std::optional<Answer::Setting> key(const std::string& name);
  Answer::Setting attribute(const Declaration& resource, Symbol name);
  std::vector<Answer::Step> chain(const Declaration& resource);
  /// What else includes the class or realizes the resource.
  std::vector<Answer::Step> others(const Declaration& resource);

  Answer::Place place(Location location) const;
  std::string reference(const Declaration& resource) const { return shown_.of(std::string_view(resource.reference())); }

 private:
  const Recorder::Lookup* look_up(const std::string& key, Scope& scope);
  void add_data_sources(Answer::Setting& setting, const Recorder::Lookup& lookup, bool counts) const;
  void add_what_a_parameter_passed_over(Answer::Setting& setting, const Declaration& resource, Symbol name,
                                        bool has_data);
  Answer::Setting concealed(Answer::Setting setting) const;
  std::vector<Answer::Step> classifier_steps(const Declaration& resource) const;
  const Declaration* heir_of(const Declaration& resource) const;

  Compiler& compiler_;
  Recorder& recorder_;
  const CodeTree& tree_;
  ShownValues shown_;
};

}  // namespace bunraku::preview
