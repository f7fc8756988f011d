#include "support/process.h"

#include <unistd.h>

#include <csignal>
#include <ctime>

#include "scratch_directory.h"
#include "support/host_name.h"

namespace bunraku {
namespace {

ProcessResult run_script(const std::string& script, const ProcessOptions& options = {}) {
  return run_process({"sh", "-c", script}, options);
}

}  // namespace

TEST_CASE("a process gets its arguments as they are") {
  CHECK(run_process({"printf", "%s|", "a b", "$HOME", "*", ""}).output == "a b|$HOME|*||");
  CHECK(thrown_name([] { run_process({"true", std::string("a\0b", 3)}); }) == "process-not-started");
}

TEST_CASE("a process's output, errors and status come back") {
  const std::string script = "echo 1; echo 2 >&2; echo 3; exit 7";
  const ProcessResult apart = run_script(script);
  CHECK(apart.output == "1\n3\n");
  CHECK(apart.errors == "2\n");
  CHECK(apart.status == 7);
  CHECK(run_script(script, {.errors = Stream::Combine}).output == "1\n2\n3\n");
  CHECK(run_script(script, {.output = Stream::Discard}).output.empty());
  CHECK(run_script("kill -9 $$").signal == SIGKILL);
}

TEST_CASE("large input and output do not block each other") {
  const std::string input(3'000'000, 'x');
  CHECK(run_process({"cat"}, {.input = input}).output.size() == input.size());
  CHECK(run_script("cat >&2; echo done", {.input = input, .errors = Stream::Capture}).errors.size() == input.size());
  CHECK(run_process({"true"}, {.input = input}).succeeded());
}

TEST_CASE("a process gets its environment, directory and umask") {
  const ProcessOptions options{
      .environment = {{"A", "1"}, {"A", "2"}, {"HOME", std::nullopt}}, .directory = "/usr", .umask = 027};
  CHECK(run_script("echo $A ${HOME-none} $(pwd) $(umask)", options).output == "2 none /usr 0027\n");
}

TEST_CASE("a process run as another user keeps none of root's groups" * doctest::skip(geteuid() != 0)) {
  CHECK(run_script("id -u; id -G", {.user = 4321, .group = 8765}).output == "4321\n8765\n");
  CHECK(run_script("id -G", {.user = 4321, .group = 8765, .groups = std::vector<gid_t>{11}}).output == "8765 11\n");
}

TEST_CASE("a program that cannot start is an error") {
  const ScratchDirectory directory;
  CHECK(thrown_name([] { run_process({"no-such-program"}); }) == "process-not-started");
  CHECK(thrown_name([&] { run_process({directory.put("plain")}); }) == "process-not-started");
  CHECK(thrown_name([&] { run_process({"true"}, {.directory = directory.path("absent")}); }) == "process-not-started");
  CHECK(run_process({directory.put("script", "echo $1", 0755), "no first line"}).output == "no first line\n");
  CHECK(which("script", "/absent:" + directory.path()) == directory.path("script"));
  CHECK(!which("plain", directory.path()));
}

TEST_CASE("a daemon that keeps the output open does not hold us") {
  const time_t start = time(nullptr);
  const ProcessResult result = run_script("sleep 60 & echo $!");
  CHECK(time(nullptr) - start < 30);
  CHECK(kill(std::stoi(result.output), SIGKILL) == 0);
}

TEST_CASE("the time limit kills the whole group, even if it ignores SIGTERM") {
  const ProcessResult result = run_script("trap '' TERM; sleep 60 & echo $!; wait", {.time_limit = 1});
  CHECK(result.timed_out);
  CHECK(result.signal == SIGKILL);
  const std::string gone =
      "while grep -qs '^State:.[RS]' /proc/" + std::to_string(std::stoi(result.output)) + "/status; do :; done";
  CHECK(!run_script(gone, {.time_limit = 20}).timed_out);
}

TEST_CASE("the domain comes from the first source that has one") {
  const auto fqdn = [](const char* kernel, const std::string& canonical, const std::string& resolver) {
    return derive_host_name(kernel, [&](const std::string&) { return canonical; }, [&] { return resolver; }).fqdn();
  };
  CHECK(fqdn("web.a.example", "web.b.example", "domain c.example") == "web.a.example");
  CHECK(fqdn("web", "web.b.example", "domain c.example") == "web.b.example");
  CHECK(fqdn("web", "localhost.localdomain", "search d.example e.example\ndomain c.example\n") == "web.c.example");
  CHECK(fqdn("web", "", "# domain c.example\nsearch\td.example e.example\r\n") == "web.d.example");
  CHECK(fqdn("web", "web", "search .\n") == "web");
}

}  // namespace bunraku
