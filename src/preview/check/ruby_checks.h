#pragma once

#include <string>
#include <vector>

#include "pipeline/loaded_environment.h"
#include "preview/check/literal_names.h"
#include "support/worker_pool.h"

namespace bunraku::preview {

/// What only Ruby can check. Workers do it, while this process goes on with its own share.
class RubyChecks final : private WorkerPool::Task {
 public:
  /// Starts to parse the ERB templates and Ruby files among `files`, of which nothing is run. The other arguments must
  /// outlive it.
  RubyChecks(const CodeTree& tree, LoadedEnvironment& code, const Options& options,
             const std::vector<std::string>& files);

  /// Loads the types that `uses` name, and asks them about their attributes. Call it at most once.
  void check_attributes(std::vector<AttributeUse> uses);
  /// Waits for the workers.
  void finish(Findings& findings);

 private:
  enum class Job : uint8_t { Syntax, Attributes };
  struct Order {
    Job job;
    std::string name;                ///< Of the type, or of the batch.
    std::vector<std::string> items;  ///< Attributes, or paths.
  };

  void submit(Order order);
  void take_syntax(const Order& order, const WorkerPool::Outcome& outcome, Findings& findings);
  void take_attributes(const Order& order, Unpacker in, Findings& findings) const;

  std::string perform(size_t team, std::string_view job) override;
  std::string parse_files(const Order& order) const;
  std::string ask_type(const Order& order) const;

  const CodeTree& tree_;
  LoadedEnvironment& code_;
  double time_limit_;
  std::vector<Order> orders_;
  std::vector<AttributeUse> uses_;
  bool is_quiet_ = false;
  WorkerPool pool_;
};

}  // namespace bunraku::preview
