#pragma once

#include <memory>

#include "pipeline/loaded_environment.h"
#include "server/message.h"
#include "support/file_trace.h"
#include "support/function_ref.h"

namespace bunraku::server {

/// The one environment whose code a worker holds. It is never reloaded, since Ruby cannot unload a module's code:
/// when it is out of date, the worker is replaced.
class LoadedCode {
 public:
  explicit LoadedCode(const Settings& settings) : settings_(settings) {}

  /// Runs `work` with the request's environment, which no deploy changes meanwhile. The files that it reads are
  /// watched from then on. Throws an Error that `means_stale_code` after a deploy, or after an edit once
  /// `environment_timeout` has passed. For a request that wants an older version than the worker has, the reply is
  /// `Superseded`.
  Reply use(const Request& request, FunctionRef<Reply(LoadedEnvironment&)> work);

 private:
  Reply work_on_version(const Request& request, FunctionRef<Reply(LoadedEnvironment&)> work);
  void refuse_if_edited(const Request& request);
  void note_ruby_files(double since);

  const Settings& settings_;
  std::unique_ptr<LoadedEnvironment> code_;
  FileTrace trace_;
  double checked_ = 0;  ///< When the code was last known to be as on disk.
  int64_t ruby_files_noted_ = 0;
};

bool means_stale_code(const Error& error);

}  // namespace bunraku::server
