#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/node_store.h"
#include "store/database.h"
#include "support/clock.h"
#include "support/function_ref.h"

namespace bunraku {

class Settings;
class UptimeLog;
struct Extras;
namespace health {
class RunHistory;
}
struct QueryReply;
struct QueryRequest;
namespace pql {
struct Query;
}

/// A query as a user wrote it, or as a tree.
using QuerySource = std::variant<std::string_view, const pql::Query*>;

/// Who gives the store a document. An import is no sign that its node is alive.
enum class Sender : uint8_t { Node, Import };

struct NodeFacts {
  std::string node;
  std::string environment;
  Value facts;  ///< A Hash.
  /// `$trusted`. When storing, undef keeps what is stored, or else stands for that of a node that compiles for itself.
  Value trusted;
  EpochMillis time = epoch_millis();  ///< When they were gathered. A time in the future is stored as the present.
  /// The server that took them, if not this machine. Empty if that is unknown.
  std::optional<std::string> producer;
};

struct CatalogEdge {
  ResourceId source{};
  ResourceId target{};
  uint8_t relationship = 0;  ///< A position in `kRelationships`.

  auto operator<=>(const CatalogEdge&) const = default;
};

/// What is stored with a catalog, and a Catalog does not say.
struct CatalogDetails {
  std::string job_id;
  std::optional<std::string> producer;  ///< As for NodeFacts.
  /// In order, the exports that the node does not itself collect. Their relationships make no edges.
  std::vector<ResourceId> uncollected;
  /// Its edges other than containment, if a sender has worked them out. Otherwise they are read from the parameters.
  std::optional<std::vector<CatalogEdge>> relationships;
};

/// What a compile looked up, as puppetserver tells PuppetDB.
struct CatalogInputs {
  std::string node;
  std::string catalog_uuid;
  Value inputs;  ///< An Array of [type, name].
  EpochMillis time = 0;
};

/// A row of the status page. An empty string or a time of 0 means that there is none.
struct NodeStatus {
  std::string name;
  std::string environment;  ///< Of its last catalog, or else of its report, or else of its facts.
  std::string status;       ///< Of its latest report: "failed", "changed" or "unchanged".
  std::string report_hash;
  /// These four are of its latest report too, as in `health::RunOutcome`.
  bool noop_pending = false;
  bool corrective = false;
  bool fell_back = false;
  bool logged_errors = false;
  EpochMillis facts_time = 0;
  EpochMillis catalog_time = 0;
  EpochMillis report_time = 0;
  EpochMillis last_seen = 0;
  EpochMillis deactivated = 0;
  EpochMillis expired = 0;

  /// One of `health::kNodeStates`. `silent_after` is in seconds.
  std::string_view state(EpochMillis now, int64_t silent_after) const;
  /// One of `health::kRunStates`, however long ago that run was. Empty if there is none.
  std::string_view last_run() const;
  /// With PuppetDB's names for the times, and null for what is absent.
  Hash to_data() const;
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

struct FactSearch {
  std::vector<std::string> found;  ///< In no order.
  Value unsure;                    ///< As `fact_by_node` gives it, for the nodes that the caller has to test.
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
///
/// This class keeps everything in our own tables. The virtual methods are those that a site's PuppetDB takes over.
class Store : public NodeStore {
 public:
  /// `location` is as for `open_database`. `producer` is the name of this machine, which reports record.
  Store(std::string location, StoreAccess access, std::string producer = "");

  /// Opens our own tables now, and not at their first use. Gives their database's name, which has no password.
  std::string open();
  /// Gives up a connection to PostgreSQL, of which there are few, until the next use.
  void disconnect();
  /// See `Database::limit_waits`.
  void limit_waits(double seconds);

  std::vector<ExportedResource> exported(std::string_view type, const ExportFilter& filter,
                                         std::string_view asker) override;
  Value query(std::string_view text) final { return answer(text); }
  /// An Array of Hashes. The name of an Error for anything wrong with the query starts with "query-".
  virtual Value answer(const QuerySource& query);
  /// The same as JSON. From our own tables it is written row by row. If there is a `drain`, that may be given the text
  /// in parts, and only the last part is returned; the answer may then be of any size.
  virtual std::string answer_as_json(const QuerySource& query, const std::function<void(std::string_view)>& drain = {});
  /// For `answer_query_request`. False unless a site's PuppetDB answers in our place.
  virtual bool pass_on(const QueryRequest& /*request*/, QueryReply& /*reply*/) { return false; }
  /// Runs `work` on our own tables, as `Database::within` does.
  void read_tables(double time_limit, FunctionRef<void(Database&)> work);

  /// False if the store has newer facts, and keeps those.
  virtual bool put_facts(const NodeFacts& facts, Sender sender = Sender::Node);
  /// `catalog` comes from `catalog_for_store`. It may have been through `catalog_to_json` and back.
  virtual void put_catalog(const Catalog& catalog, std::string_view transaction_uuid = "",
                           EpochMillis time = epoch_millis(), Sender sender = Sender::Node,
                           const CatalogDetails& details = {});
  /// `report` is in Puppet's format, as an agent sends it; its `host` is the node. Throws Error "report-malformed".
  virtual void put_report(const Value& report, EpochMillis time = epoch_millis(), Sender sender = Sender::Node);
  /// Runs several writes, perhaps twice, and waits for the disk only at the end.
  virtual void batch(FunctionRef<void()> writes);
  /// Takes the node and its exports out of every answer until it next sends something. False if it is unknown.
  virtual bool deactivate(std::string_view node, EpochMillis time = epoch_millis());
  /// Deletes the node, with its facts, classification, catalog and reports. PuppetDB can only be told to deactivate it.
  /// False if it is unknown.
  virtual bool forget(std::string_view node);

  // For PuppetDB's commands (commands.h), which always go to our own tables.
  /// `fields` are those of `report_document`, with a `hash` and a `receive_time`. False if that hash is stored already.
  bool put_report_document(const Hash& fields, Sender sender);
  void put_catalog_inputs(const CatalogInputs& inputs, Sender sender);
  /// Says whether the node expires when it is silent for `node_ttl`, as nodes do by default.
  void put_expiration(std::string_view node, bool expires, EpochMillis time, Sender sender);
  /// `deactivate`, unless the node has facts, a catalog or a report from after `time`. False if it has, or is unknown.
  bool deactivate_as_of(std::string_view node, EpochMillis time);

  virtual std::optional<NodeFacts> find_facts(std::string_view node);
  /// The `$trusted` that was stored with a node's facts, of an inactive node too. Undef if there is none.
  virtual Value find_trusted(std::string_view node);
  /// With parameters as queries show them: rich values as strings, and none that was Sensitive.
  virtual std::optional<Catalog> find_catalog(std::string_view node);
  /// The latest first, of an inactive node too. Each is a Hash with the fields of PuppetDB's `reports`, in which
  /// `metrics`, `logs` and `resource_events` are plain arrays.
  virtual std::vector<Value> find_reports(std::string_view node, int64_t limit);
  /// Reads the reports of the whole fleet: see health/run_history.h.
  virtual std::unique_ptr<health::RunHistory> history();

  /// These are sorted by name.
  virtual std::vector<NodeStatus> nodes(bool with_inactive = false);
  /// The names of `nodes()`.
  virtual std::vector<std::string> node_names();
  /// `name` is in lower case.
  virtual std::vector<std::string> nodes_with_class(std::string_view name);
  /// One top-level fact, or `trusted`, of every node that has it: a Hash by node, in no order.
  virtual Value fact_by_node(std::string_view name);
  /// The nodes that have, at a `path` of Strings, a value or an item of a list that is displayed as `text`.
  virtual FactSearch search_facts(const Array& path, std::string_view text);

  /// `inputs` is a fingerprint of all that `classification`, which is plain data, was made from: files and facts.
  void put_classification(std::string_view node, std::string_view inputs, const Value& classification);
  /// Nothing unless it was stored with the same `inputs`.
  std::optional<Value> find_classification(std::string_view node, std::string_view inputs);

  /// A string that all who use the store share, such as the list of revoked certificates.
  std::optional<std::string> find_shared(std::string_view name);
  /// Replaces it with what `change` makes of it, with no other change in between. `change` may be called again.
  void update_shared(std::string_view name, FunctionRef<std::string(const std::optional<std::string>&)> change);

  /// Expires silent nodes, and drops what has been kept long enough but each node's latest report. Ages are measured
  /// in uptime (uptime.h). It logs each node that it expires or deletes, and works in short transactions, so others can
  /// write meanwhile.
  SweepCounts sweep(const Retention& retention, EpochMillis now = epoch_millis());
  /// For `Heartbeat`: marks the uptime as at least `least`, and gives what it then is.
  int64_t mark_uptime(const Retention& retention, EpochMillis now, int64_t least);

  // A rollout's jobs, which jobs.h explains.
  /// For a server, when it starts: says that jobs filed in this store will be handed over.
  void note_server(std::string_view certname);
  bool has_server();
  /// Returns the job's id.
  std::string open_job(std::string_view certname, const Extras& extras, EpochMillis expires, bool noop = false);
  /// For a server, at each catalog request. Empty, without a look at the store, for an id that is empty or that another
  /// tool made. Throws Error "job-unknown" for an id of ours that is absent, has expired or is another node's: the
  /// request must then fail, since the catalog would lack something.
  Extras job_extras(std::string_view certname, std::string_view job_id);
  /// Removes the job, and says whether a server asked for it.
  bool close_job(std::string_view job_id);

 private:
  struct NodeRow {
    Value id;
    EpochMillis facts_time = 0;
    EpochMillis catalog_time = 0;
  };

  /// Ask again for each piece of work: a reader of a missing store gets an empty one in memory, so the dialect may
  /// change.
  Database& database();
  /// Runs `work`, for a document made at `time`, in a transaction that no other writer of the node overlaps.
  void write_node(std::string_view node, EpochMillis time, Sender sender,
                  FunctionRef<void(Database&, const NodeRow&)> work);
  UptimeLog update_uptime(FunctionRef<void(UptimeLog&, Database&)> change);
  /// Without a server, it first records the runs since the last sweep, and this sweep.
  UptimeLog uptime_for_sweep(const Retention& retention, EpochMillis now);

  std::string location_;
  StoreAccess access_;
  std::string producer_;
  std::optional<double> wait_limit_;
  std::unique_ptr<Database> database_;
  /// For a reader, while the store is missing or has yet to be upgraded.
  std::unique_ptr<Database> empty_database_;
  std::unique_ptr<Database> upgraded_view_;
  bool up_to_date_ = false;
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
/// For a location where no store has been made.
Error missing_store(std::string_view location);
/// For a name that `store` does not know, with the nearest that it does.
Error unknown_node(Store& store, std::string_view name);

}  // namespace bunraku
