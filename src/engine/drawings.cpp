#include "engine/drawings.h"

#include "support/files.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// As for the state file, which has the same titles. An exec's title is often a command with a password.
constexpr mode_t kDrawingMode = 0640;

/// A graph in Graphviz's language.
class Drawing {
 public:
  void node(std::string_view name) {
    body_ += fmt::format("    {0} [\n        fontsize = 8,\n        label = {0}\n    ]\n\n", quoted(name));
  }
  void arrow(std::string_view from, std::string_view to) {
    body_ += fmt::format("    {} -> {} [\n        fontsize = 8\n    ]\n\n", quoted(from), quoted(to));
  }
  void write(const std::string& directory, std::string_view name) const {
    write_file_atomically(join_path(directory, fmt::format("{}.dot", name)),
                          fmt::format("digraph {0} {{\n    label = \"{0}\"\n{1}}}\n", capitalize_segments(name), body_),
                          kDrawingMode);
  }

 private:
  static std::string quoted(std::string_view name) {
    return fmt::format("\"{}\"", replace_all(replace_all(name, "\\", "\\\\"), "\"", "\\\""));
  }

  std::string body_;
};

/// The two ends of a container have the names that Puppet gives them.
std::string drawn_name(const Graph& graph, VertexId id) {
  std::string label = graph.label(id);
  if (graph[id].role == Graph::Role::Resource) return label;
  return fmt::format("Whit[{}_{}]", graph[id].role == Graph::Role::Start ? "Admissible" : "Completed",
                     ascii_lower(label.substr(0, 1)) + label.substr(1));
}

}  // namespace

void write_drawings(const std::string& directory, const Run& run, const ExpandedCatalog& catalog, const Graph& graph,
                    const std::vector<Graph::Cycle>& cycles) {
  make_directories(directory);
  Drawing containment;
  for (const Resource* resource : catalog.resources) containment.node(resource->reference());
  Drawing relationships = containment;
  for (const Relationship& edge : catalog.relationships.all()) {
    Drawing& drawing = edge.kind == Relationship::Kind::Contains ? containment : relationships;
    drawing.arrow(run[edge.source].reference(), run[edge.target].reference());
  }
  containment.write(directory, "resources");
  relationships.write(directory, "relationships");

  Drawing expanded;
  for (VertexId id = 0; id < graph.size(); ++id) expanded.node(drawn_name(graph, id));
  for (const Graph::Edge& edge : graph.edges()) {
    expanded.arrow(drawn_name(graph, edge.source), drawn_name(graph, edge.target));
  }
  expanded.write(directory, "expanded_relationships");

  Drawing drawn_cycles;
  for (const Graph::Cycle& cycle : cycles) {
    for (const Graph::Edge& edge : cycle.edges) drawn_cycles.arrow(graph.label(edge.source), graph.label(edge.target));
  }
  if (!cycles.empty()) drawn_cycles.write(directory, "cycles");
}

}  // namespace bunraku::engine
