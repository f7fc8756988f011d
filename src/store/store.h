#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/node_store.h"
#include "store/database.h"
#include "support/clock.h"
#include "support/function_ref.h"

namespace bunraku {

class Settings;

/// Who gives the store a document. An import is no sign that its node is alive.
enum class Sender : uint8_t { Node, Import };

struct NodeFacts {
  std::string node;
  std::string environment;
  Value facts;  ///< A Hash.
  /// `$trusted`. When storing, undef keeps what is stored, or else stands for that of a node that compiles for itself.
  Value trusted;
  EpochMillis time = epoch_millis();  ///< When they were gathered. A time in the future is stored as the present.
};

/// A row of the status page. An empty text or a time of 0 means that there is none.
struct NodeStatus {
  std::string name;
  std::string environment;  ///< Of its last catalog, or else of its report, or else of its facts.
  std::string status;       ///< Of its latest report: "failed", "changed" or "unchanged".
  bool noop_pending = false;
  EpochMillis facts_time = 0;
  EpochMillis catalog_time = 0;
  EpochMillis report_time = 0;
  EpochMillis last_seen = 0;
  EpochMillis deactivated = 0;
  EpochMillis expired = 0;
};

/// In seconds, each as its setting; 0 keeps for ever.
struct Retention {
  int64_t report_ttl = 0;
  int64_t node_ttl = 0;
  int64_t node_purge_ttl = 0;

  static Retention from(const Settings& settings);
  /// In seconds: an hour, or less where something is kept for only a short time.
  int64_t sweep_interval() const;
};

struct SweepCounts {
  int64_t expired_nodes = 0;
  int64_t purged_nodes = 0;
  int64_t reports = 0;
  int64_t resources = 0;
};

/// What is known about every node. Any number of processes and machines may use one store at once.
///
/// Nothing is opened before the first call, and a connection that breaks is made anew, so an object may live as long
/// as its process and be used on either side of a `fork`. Every call blocks, and throws Error on failure
/// ("store-unavailable" or "store-busy" if a later try may work). A write is on disk when it returns, and is harmless
/// to repeat. Sensitive values are never written. Reads know only active nodes, unless they say otherwise.
///
/// A document's `time` is when it was made, and one that `is_outdated` replaces nothing. What a node sends makes it
/// active again, unless it was deactivated after that time. An import never undoes a deactivation.
class Store : public NodeStore {
 public:
  /// Our own database, with tables of the current version. Ask again for each piece of work: a reader of a missing or
  /// older store gets a stand-in in memory, and so the dialect may change.
  virtual Database& database() = 0;

  /// See `Database::limit_waits`.
  virtual void limit_waits(double seconds) = 0;

  /// False if the store has newer facts, and keeps those.
  virtual bool put_facts(const NodeFacts& facts, Sender sender = Sender::Node) = 0;
  /// `catalog` comes from `catalog_for_store`. It may have been through `catalog_to_json` and back.
  virtual void put_catalog(const Catalog& catalog, std::string_view transaction_uuid = "",
                           EpochMillis time = epoch_millis(), Sender sender = Sender::Node) = 0;
  /// `report` is in Puppet's format, as an agent sends it; its `host` is the node. Throws Error "report-malformed".
  virtual void put_report(const Value& report, EpochMillis time = epoch_millis(), Sender sender = Sender::Node) = 0;
  /// `inputs` is a fingerprint of all that `classification`, which is plain data, was made from: files and facts.
  virtual void put_classification(std::string_view node, std::string_view inputs, const Value& classification) = 0;
  /// Runs several writes, perhaps twice, and waits for the disk only at the end.
  virtual void batch(FunctionRef<void()> writes) { writes(); }
  /// Takes the node and its exports out of every answer until it next sends something. False if it is unknown.
  virtual bool deactivate(std::string_view node, EpochMillis time = epoch_millis()) = 0;
  /// Deletes the node, with its facts, classification, catalog and reports. PuppetDB can only be told to deactivate it.
  /// False if it is unknown.
  virtual bool forget(std::string_view node) = 0;

  virtual std::optional<NodeFacts> find_facts(std::string_view node) = 0;
  /// The `$trusted` that was stored with a node's facts, of an inactive node too. Undef if there is none.
  virtual Value find_trusted(std::string_view node) = 0;
  /// Nothing unless it was stored with the same `inputs`.
  virtual std::optional<Value> find_classification(std::string_view node, std::string_view inputs) = 0;
  /// With parameters as queries show them: rich values as text, and none that was Sensitive.
  virtual std::optional<Catalog> find_catalog(std::string_view node) = 0;
  /// The latest first, of an inactive node too. Each is a Hash with the fields of PuppetDB's `reports`, in which
  /// `metrics`, `logs` and `resource_events` are plain arrays.
  virtual std::vector<Value> find_reports(std::string_view node, int64_t limit) = 0;

  /// These are sorted by name.
  virtual std::vector<NodeStatus> nodes(bool with_inactive = false) = 0;
  /// `name` is in lower case.
  virtual std::vector<std::string> nodes_with_class(std::string_view name) = 0;
  /// One top-level fact, or `trusted`, of every node that has it: a Hash by node.
  virtual Value fact_by_node(std::string_view name) = 0;

  /// A text that all who use the store share, such as the list of revoked certificates.
  virtual std::optional<std::string> find_shared(std::string_view name) = 0;
  /// Replaces it with what `change` makes of it, with no other change in between. `change` may be called again.
  virtual void update_shared(std::string_view name,
                             FunctionRef<std::string(const std::optional<std::string>&)> change) = 0;

  /// Expires silent nodes, and drops what has been kept long enough but each node's latest report. Ages are measured
  /// in uptime (uptime.h). It logs each node that it expires or deletes, and works in short transactions, so others can
  /// write meanwhile.
  virtual SweepCounts sweep(const Retention& retention, EpochMillis now = epoch_millis()) = 0;
};

/// Throws Error "node-name-invalid" unless a store would take the name.
void check_node_name(std::string_view name);

/// Sweeps, unless some user of the store has begun to within the last `sweep_interval`.
std::optional<SweepCounts> sweep_if_due(Store& store, const Retention& retention, EpochMillis now = epoch_millis());

/// The store that the settings name: the site's PuppetDB, or else that of the setting `store`. With Read, nothing is
/// made or altered, and a store that does not exist yet is empty. `settings` must outlive it.
std::unique_ptr<Store> open_store(const Settings& settings, StoreAccess access);
/// False if that would be an SQLite file that has yet to be made.
bool store_exists(const Settings& settings);

}  // namespace bunraku
