#pragma once

#include <sys/types.h>

#include <list>
#include <optional>

#include "rollout/progress.h"

namespace bunraku::rollout {

/// A process for each piece of work, which tells of its progress and its log as it goes. Work that crashes or hangs
/// fails alone. The processes, and their connections, end with the crew or with ours, however that ends.
class Crew {
 public:
  class Listener {
   public:
    /// The last for each `id` is in a state that is not `is_at_work`.
    virtual void on_progress(size_t id, const Outcome& outcome) = 0;
    virtual void on_log(size_t id, const log::Entry& entry) = 0;

   protected:
    ~Listener() = default;
  };

  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// `work` should keep to `seconds` itself, for a better message. Soon after that it is killed, and has TimedOut.
  void start(size_t id, double seconds, FunctionRef<Outcome(Progress&)> work);
  size_t size() const { return workers_.size(); }
  /// Passes on what has happened. It waits for that `seconds` at most, and not past a signal.
  void listen(double seconds, Listener& listener);

 private:
  struct Worker {
    size_t id;
    pid_t process;
    Channel channel;
    double deadline;
    NodeState state = NodeState::Connecting;
  };

  /// How its work ended, if it has.
  static std::optional<Outcome> hear(Worker& worker, Listener& listener);
  static void dismiss(const Worker& worker);

  std::list<Worker> workers_;
};

}  // namespace bunraku::rollout
