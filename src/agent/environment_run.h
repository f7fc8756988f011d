#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "client/server_files.h"
#include "client/server_link.h"
#include "pipeline/apply.h"

namespace bunraku::remote {

/// What all the attempts of one run share.
struct RunProgress {
  std::string transaction_uuid;
  std::string job_id;
  timespec start = now();
  /// Empty at first; after that, what the server or the cached catalog asked for.
  std::string environment;
  /// Of the earlier attempts, for the report.
  std::vector<engine::Report::LogLine> logs;
};

/// An agent's run in one environment: plugins, facts, catalog, changes and report. It loads that environment's Ruby,
/// so it needs a process of its own.
class EnvironmentRun {
 public:
  /// `progress` must outlive it. The machine must be enrolled.
  EnvironmentRun(Settings settings, RunProgress& progress);

  /// The status for `--detailed-exitcodes`, or 1 if no catalog was applied in full. Nothing if the catalog is another
  /// environment's: no resource has been touched and no report sent, and `progress` says where to try next.
  std::optional<int> run();
  /// Only sends the report of a run that ended badly.
  void report_failure(const std::string& reason);

 private:
  struct FetchedCatalog {
    /// `origin` names the document in an error.
    FetchedCatalog(std::string document, std::string_view origin);

    std::string json;
    Value data;
    std::string environment;
  };

  std::string first_environment();
  std::string ask_for_environment();
  NodeContext& node();
  std::string node_name();
  std::string configured_environment() const;
  void follow_profile(const std::string& compat);
  void fetch_plugins();
  FetchedCatalog request_catalog();
  std::optional<FetchedCatalog> from_server();
  std::optional<FetchedCatalog> from_cache();
  std::optional<FetchedCatalog> fall_back_on_cache();
  std::optional<FetchedCatalog> obtain_catalog();
  bool accepts_environment(const FetchedCatalog& catalog);
  void apply(const FetchedCatalog& catalog);
  void resubmit_facts();
  void publish();

  Settings settings_;
  RunProgress& progress_;
  ServerLink link_;
  engine::Report report_;
  std::optional<ServerFiles> files_;
  std::optional<NodeContext> node_;
  std::optional<LocalRun> local_;
  bool switching_ = false;
};

}  // namespace bunraku::remote
