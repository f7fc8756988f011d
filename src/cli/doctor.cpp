#include "doctor/doctor.h"

#include "cli/command.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kDoctorFlags[] = {{"json", "", "Print JSON"}};

int run_doctor(Invocation& invocation) {
  const doctor::Diagnosis diagnosis = doctor::examine_machine(invocation.settings, invocation.words);
  print_line(invocation.has("json") ? to_pretty_json(diagnosis.to_data()) : diagnosis.to_text());
  return diagnosis.findings.empty() ? 0 : 2;
}

}  // namespace

constexpr Command kDoctorCommand{
    .name = "doctor",
    .summary = "List what would differ if this machine switched from Puppet",
    .usage = "doctor [ENVIRONMENT...] [--json]",
    .example = "doctor\ndoctor production --json",
    .flags = kDoctorFlags,
    .run = run_doctor,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
