#pragma once

#include "store/store.h"

namespace bunraku {

/// The store in our own tables.
class SqlStore final : public Store {
 public:
  /// `location` is as for `open_database`. `producer` is the name of this machine, which reports record.
  SqlStore(std::string location, StoreAccess access, std::string producer = "");

  Database& database() override;
  void limit_waits(double seconds) override;

  std::vector<ExportedResource> exported(std::string_view type, const ExportFilter& filter,
                                         std::string_view asker) override;
  Value query(std::string_view text) override;

  bool put_facts(const NodeFacts& facts, Sender sender) override;
  void put_catalog(const Catalog& catalog, std::string_view transaction_uuid, EpochMillis time, Sender sender) override;
  void put_report(const Value& report, EpochMillis time, Sender sender) override;
  void put_classification(std::string_view node, std::string_view inputs, const Value& classification) override;
  void batch(FunctionRef<void()> writes) override;
  bool deactivate(std::string_view node, EpochMillis time) override;
  bool forget(std::string_view node) override;

  std::optional<NodeFacts> find_facts(std::string_view node) override;
  Value find_trusted(std::string_view node) override;
  std::optional<Value> find_classification(std::string_view node, std::string_view inputs) override;
  std::optional<Catalog> find_catalog(std::string_view node) override;
  std::vector<Value> find_reports(std::string_view node, int64_t limit) override;

  std::vector<NodeStatus> nodes(bool with_inactive) override;
  std::vector<std::string> nodes_with_class(std::string_view name) override;
  Value fact_by_node(std::string_view name) override;

  std::optional<std::string> find_shared(std::string_view name) override;
  void update_shared(std::string_view name,
                     FunctionRef<std::string(const std::optional<std::string>&)> change) override;
  SweepCounts sweep(const Retention& retention, EpochMillis now) override;

 private:
  struct NodeRow {
    Value id;
    EpochMillis facts_time = 0;
    EpochMillis catalog_time = 0;
  };

  /// Runs `work`, for a document made at `time`, in a transaction that no other writer of the node overlaps.
  void write_node(std::string_view node, EpochMillis time, Sender sender,
                  FunctionRef<void(Database&, const NodeRow&)> work);

  std::string location_;
  StoreAccess access_;
  std::string producer_;
  std::optional<double> wait_limit_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<Database> stand_in_;
  int version_ = 0;  ///< Of the real tables, when last asked.
};

}  // namespace bunraku
