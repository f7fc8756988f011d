#pragma once

#include <cstddef>
#include <cstdint>

namespace bunraku {

/// On whose behalf the pipeline runs. All that differs from one role to another is in `kRoles`.
enum class Role : uint8_t {
  Apply,
  Compile,  ///< `compile`, which prints what a server would send.
  Lookup,   ///< `lookup` and `epp render`.
  Manage,   ///< The agent, a rollout's node and `resource`, which need a scope for Deferred values at most.
  Server,
  Rollout,  ///< The controller of a masterless run.
  Preview,  ///< `diff`, `check` and `why`, which are about one tree of code.
  Spec,     ///< An example of `rspec`.
};

namespace roles {

/// Whether `node_terminus` is asked, and if so whether it may name another environment than the one that is loaded.
enum Classifying : uint8_t { Unasked, Moves, Stays };

enum Clientcert : uint8_t {
  AsGiven,
  /// Saved facts that lack it get the node's name: an agent adds it to what Facter prints, and hierarchies need it.
  Added,
  /// The same, and in other facts it is undef. Puppet's `lookup` takes the trusted name from it, not from `--node`.
  OrUndef,
  /// Always the node's name. Hierarchies choose a node's secrets by this fact, so the node has no say in it.
  Forced,
};

/// `$trusted`, unless a certificate or saved facts give it: that of a node which compiles for itself, under the name
/// in `clientcert` or its own. `Known` adds the extensions and external data that the CA or the store has.
/// Saved facts get that of the CA's certificate of the node, if there is one: a server's cache of facts lacks it.
enum Trusted : uint8_t { ByFact, ByName, Known };

/// `$server_facts` besides `environment`: nothing, `serverversion`, or also this machine's name and addresses.
enum ServerFacts : uint8_t { Empty, Version, Full };

/// What enforces the limits on time and memory: timers in this process, or the process that started it.
enum Limits : uint8_t { Timers, Parent };

/// What is written to the store. A no-op run never stores facts or a catalog, since any manifest can query them.
enum Stores : uint8_t {
  Nothing,
  IfAsked,   ///< All with `storeconfigs`; only the report if `reports` names `puppetdb`.
  RealRuns,  ///< All, and nothing of a no-op run.
  Always,    ///< All, and of a no-op run the ciphertexts by which its report is censored.
};

/// If the store is locked or down. Failing keeps other nodes from collecting stale exports unawares, but an outage must
/// not stop a server's whole fleet: there only a compile that reads from the store fails.
enum Outage : uint8_t { Fails, Queues };

struct Rules {
  Classifying classifier;
  Clientcert clientcert;
  Trusted trusted;
  ServerFacts server_facts;
  Limits limits;
  Stores stores;
  Outage outage;
};

// clang-format off
inline constexpr Rules kRoles[] = {
    /* Apply   */ {Moves,   AsGiven, ByFact, Empty,   Timers, IfAsked,  Fails},
    /* Compile */ {Moves,   Added,   ByName, Version, Timers, Nothing,  Fails},
    /* Lookup  */ {Moves,   OrUndef, ByFact, Empty,   Timers, Nothing,  Fails},
    /* Manage  */ {Unasked, AsGiven, ByFact, Empty,   Timers, Nothing,  Fails},
    /* Server  */ {Moves,   AsGiven, ByName, Full,    Parent, Always,   Queues},
    /* Rollout */ {Moves,   Forced,  Known,  Version, Timers, RealRuns, Fails},
    /* Preview */ {Stays,   Added,   ByName, Version, Parent, Nothing,  Fails},
    /* Spec    */ {Unasked, AsGiven, ByName, Version, Timers, Nothing,  Fails},
};
// clang-format on

}  // namespace roles

constexpr const roles::Rules& rules_of(Role role) { return roles::kRoles[static_cast<size_t>(role)]; }

}  // namespace bunraku
