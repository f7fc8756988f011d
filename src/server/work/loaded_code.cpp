#include "server/work/loaded_code.h"

#include "environment/tree_pin.h"
#include "ruby/vm.h"
#include "server/confinement/account.h"
#include "support/clock.h"

namespace bunraku::server {

Reply LoadedCode::use(const Request& request, FunctionRef<Reply(LoadedEnvironment&)> work) {
  const double start = monotonic_seconds();
  if (!code_) trace_ = {};
  const FileTrace::Recording recording(&trace_);
  if (!code_) {
    code_ = std::make_unique<LoadedEnvironment>(
        settings_, request.environment,
        LoadedEnvironment::Options{.version = request.superseded ? request.version : ""});
    trust_repository_of(code_->environment().directory());
    checked_ = start;
  } else if (!code_->environment().pin().hold()) {
    throw Error(errors::kTreeReplaced, "new code was deployed in the environment {}", request.environment);
  }
  const auto finish = [&] {
    code_->environment().pin().release();
    note_ruby_files(start);
  };
  try {
    refuse_if_edited(request);
    Reply reply = work_on_version(request, work);
    finish();
    return reply;
  } catch (const Error&) {
    finish();
    throw;
  }
}

Reply LoadedCode::work_on_version(const Request& request, FunctionRef<Reply(LoadedEnvironment&)> work) {
  const Environment& environment = code_->environment();
  if (!request.superseded && !request.version.empty() && request.version != environment.version()) {
    return {.kind = Reply::Kind::Superseded};
  }
  TreePin& pin = environment.pin();
  const PathRedirect redirect(pin.reads_kept() ? &pin : nullptr);
  Reply reply = work(*code_);
  // Templates often print their own path, and a node must not see a change in that.
  pin.restore_paths(reply.body);
  reply.version = environment.version();
  return reply;
}

void LoadedCode::refuse_if_edited(const Request& request) {
  // A check that began after the request came is as good as a new one, so a busy server makes few.
  const double timeout = code_->environment().setting("environment_timeout").as_number();
  if (request.arrived - checked_ <= timeout) return;
  const double start = monotonic_seconds();
  if (const std::optional<std::string> path = trace_.find_change()) {
    throw Error(errors::kCodeEdited, "reloading the environment {}, because {} has changed", request.environment,
                *path);
  }
  checked_ = start;
}

/// Ruby reads what it requires by itself, but keeps a list.
void LoadedCode::note_ruby_files(double since) {
  if (!ruby::booted()) return;
  const Value shim = ruby::constant("Bunraku::Libraries");
  if (ruby::call(shim, "required_count").as_integer() == ruby_files_noted_) return;
  const Value files = ruby::call(shim, "required_from_modules");
  for (const Value& file : files.as_array()) {
    FileTrace::note_read(std::string(file.as_string()), monotonic_seconds() - since);
  }
  ruby_files_noted_ = ruby::call(shim, "required_count").as_integer();
}

bool means_stale_code(const Error& error) {
  return error.name() == errors::kTreeReplaced || error.name() == errors::kCodeEdited;
}

}  // namespace bunraku::server
