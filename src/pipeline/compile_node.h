#pragma once

#include <functional>
#include <variant>

#include "classify/classification.h"
#include "pipeline/loaded_environment.h"
#include "pipeline/role.h"
#include "store/jobs.h"
#include "store/saved_facts.h"

// From a node's facts to its catalog: the only code where the classifier, the compiler and the store meet.
namespace bunraku {

/// What it points to must outlive the Compiler that is made from it.
struct NodeRequest {
  enum class FactsAre : uint8_t {
    Fresh,  ///< The node has just gathered them, so they are to be stored.
    Saved,  ///< From the store, or from a directory with a file for each node.
    Given,  ///< From one file or a caller, or already stored by another worker.
  };

  Role role;
  std::string node;
  /// The environment that the node asks for.
  std::string environment;
  Facts* facts = nullptr;
  FactsAre facts_are = FactsAre::Given;
  /// When fresh facts were gathered, if not just now.
  std::optional<EpochMillis> facts_time;
  /// From a certificate or from saved facts. Undef leaves it to the role.
  Value trusted;
  /// Whether `trusted` is from the node's own certificate, and so is stored with its facts.
  bool certified = false;
  /// Added to the role's `$server_facts`.
  Hash server_facts;

  Classifier* classifier = nullptr;
  /// What the classifier said, if the caller had to ask it before loading an environment.
  std::optional<Classification> classification;
  /// Whether `environment` holds even if the classifier names another.
  bool keeps_environment = false;
  /// Laid over the classification: these, or those that a rollout has filed in the store under `job`.
  Extras extras;
  std::string job;

  /// For collectors and queries; may be null.
  Store* store = nullptr;
  /// If not null, the compile asks this in its place.
  NodeStore* store_for_code = nullptr;
  /// Open for writing. It may be null unless `writes_store`.
  Store* writer = nullptr;
  bool noop = false;
  /// False keeps that out of the store, with all that is made from it, even where the role stores it.
  bool stores_facts = true;
  bool stores_catalog = true;
  std::string transaction_uuid;
  Provenance* provenance = nullptr;

  /// Gets the catalog before it is stored; the result then has none. If it throws, the catalog is not stored.
  std::function<void(Compiler&, Catalog&)> deliver;
};

struct CompiledNode {
  std::unique_ptr<Compiler> compiler;
  Catalog catalog;
};

/// The classifier puts the node in this environment, so nothing was compiled.
struct OtherEnvironment {
  std::string name;
};

/// Stores the node's facts, classifies it, compiles its catalog and stores that, each as its role says. `load` gives
/// the request's environment, and is called only once the node is known to belong there. Throws Error, after which
/// that environment can still compile other nodes. End one Compiler before asking for the next.
std::variant<CompiledNode, OtherEnvironment> compile_node(const Settings& settings, NodeRequest request,
                                                          FunctionRef<LoadedEnvironment&()> load);

/// The Compiler that `compile_node` would use, for a caller that runs it or only needs its scopes. Stores nothing.
std::unique_ptr<Compiler> prepare_node(LoadedEnvironment& code, NodeRequest request);

/// Gives the request's facts the `clientcert` of its role, for a caller that classifies the node itself.
void settle_clientcert(const NodeRequest& request);

/// `$trusted` for a node that is not there to show its certificate: what the store has, or else what the CA has
/// certified, or else its name alone.
Value recorded_trusted_data(const Settings& settings, Store& store, const std::string& node);

/// Whether a run in this role writes anything to the store.
bool writes_store(Role role, const Settings& settings, bool noop);
/// `Store::put_facts`, with a warning if the store has newer facts and keeps those.
void store_facts(Store& store, const NodeFacts& facts);

/// The classifier of the settings, whose queries about other nodes go by the store's facts.
class SiteClassifier {
 public:
  /// Both must outlive it. It touches neither until it is asked.
  SiteClassifier(const Settings& settings, Store& store) : saved_(settings, store), classifier_(settings, &saved_) {}

  /// Up to date with the inventory's files and the store's facts.
  Classifier& current() {
    saved_.forget();
    classifier_.refresh();
    return classifier_;
  }

 private:
  StoredFacts saved_;
  Classifier classifier_;
};

}  // namespace bunraku
