#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "store/jobs.h"
#include "store/selection.h"
#include "support/source.h"
#include "transport/connection.h"

namespace bunraku::rollout {

using transport::check_host_name;
using transport::ConnectionOptions;
using transport::Transport;

enum class Mode : uint8_t { Masterless, Agent };

/// How nodes are reached and run. Times are in seconds.
struct RunOptions {
  Mode mode = Mode::Masterless;
  ConnectionOptions connection;
  bool ignore_disabled = false;
  std::string program;
  /// For the run on the node.
  std::map<std::string, std::string> settings;
  size_t concurrency = 32;
  double timeout = 1800;

  bool is_noop() const;
  /// Empty if the node is to find one.
  std::string program_on_node() const;
  /// `settings` as flags that Puppet takes too.
  std::vector<std::string> setting_flags() const;
};

/// A number of nodes, or a percentage of a stage's.
struct CountOrPercent {
  size_t amount = 0;
  bool percent = false;

  size_t rounded_up(size_t total) const { return percent ? ((total * amount) + 99) / 100 : amount; }
  size_t rounded_down(size_t total) const { return percent ? total * amount / 100 : amount; }
};

/// Stands for the node's name in a check.
inline constexpr std::string_view kNodeMark = "%{node}";

struct Check {
  enum class Sort : uint8_t { Command, Http, Tcp };

  Sort sort = Sort::Command;
  /// A command is one of these: shell code, or a program and its arguments.
  std::string script;
  std::vector<std::string> arguments;
  /// "node", "controller" or a node's name.
  std::string from = "node";
  std::string url;
  int status = 0;  ///< 0 for any success.
  std::string host;
  std::string port;
  std::string send;
  std::string expect;
  bool once = false;
  double timeout = 60;
  double interval = 1;

  /// On one line, with no password. An empty `node` leaves the mark in place.
  std::string describe(std::string_view node = "") const;
};

struct Stage {
  std::string name;
  /// If it says nothing, only `added` run.
  NodeSelection selection;
  std::vector<std::string> added;
  Location nodes_location;
  Extras extras;
  /// One for each of the extra classes.
  std::vector<Location> class_locations;
  Location extras_location;
  CountOrPercent batch{100, true};
  CountOrPercent canary;
  CountOrPercent tolerate;
  std::vector<Check> checks;
  RunOptions options;

  bool has_checks(bool once) const;
};

struct RolloutPlan {
  std::vector<Stage> stages;
  /// Of what the plan says, so comments and layout do not count.
  std::string digest;
};

/// `flags` has the command line's values under the plan's keys. Throws Error, with its location, for any mistake.
RolloutPlan read_plan(const std::string& path, const Hash& flags);
/// What `run` does: one stage, one batch, and no failure that stops the others.
RolloutPlan plan_for_run(NodeSelection selection, std::vector<std::string> added, const Hash& flags);

/// Gives the nodes those of our own settings that are about their runs, such as `noop` and `tags`.
void pass_on_settings(const Settings& settings, RolloutPlan& plan);

}  // namespace bunraku::rollout
