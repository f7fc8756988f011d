#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "scratch_directory.h"
#include "support/directories.h"
#include "support/text.h"
#include "transport/files.h"

namespace bunraku::transport {
namespace {

constexpr std::string_view kAwkward = "-a b'\"$(exit 1)`x`\\n*\xFF\n";

ConnectionOptions this_machine() {
  (void)std::signal(SIGPIPE, SIG_IGN);
  return {.transport = Transport::Local};
}

TEST_CASE("a command gets its arguments and variables as they are") {
  const std::string awkward(kAwkward);
  const CommandResult result = run_command(
      this_machine(), "node",
      {.arguments = {"sh", "-c", R"(printf '%s|%s|%s' "$1" "$2" "$output"; echo error >&2; exit 3)", "sh", awkward, ""},
       .environment = {"output=" + awkward}});
  CHECK(result.status == 3);
  CHECK(result.output == awkward + "||" + awkward + "error\n");
  CHECK(run_command(this_machine(), "node", {.arguments = {"no=such-program"}}).status == 127);
}

TEST_CASE("a command that hangs is stopped on the node") {
  Connection connection(this_machine(), "node", "run_limited 0.05 sleep 60", {});
  CHECK(connection.await_command().timed_out());
}

TEST_CASE("a directory goes up and comes down whole, without its links") {
  const ScratchDirectory scratch;
  const std::string top = scratch.path() + "/";
  const std::string deep = fmt::format("/{}/.{}", std::string(120, 'd'), kAwkward);
  const std::string bytes = std::string(200'000, '\0') + "\nbunraku-message {\"is\":\"done\"}\n";
  make_directories(std::string(parent_path(top + "source" + deep)));
  make_directories(top + "source/empty");
  write_file_atomically(top + "source" + deep, bytes, 0750);
  REQUIRE(symlink("/", (top + "source/link").c_str()) == 0);
  const std::string remote = top + std::string(kAwkward);

  upload(this_machine(), "node", top + "source", remote);
  struct stat status{};
  REQUIRE(stat((remote + deep).c_str(), &status) == 0);
  CHECK((status.st_mode & ALLPERMS) == 0750);
  CHECK(!entry_exists(remote + "/link"));
  REQUIRE(symlink("/", (remote + "/link").c_str()) == 0);
  download(this_machine(), "node", remote, top + "back");
  CHECK(read_file(top + "back" + deep) == bytes);
  CHECK(list_directory(top + "back") == std::vector<std::string>{std::string(120, 'd'), "empty"});
  CHECK(list_directory(top).size() == 3);
}

TEST_CASE("a file replaces a file, and a transfer that fails changes nothing") {
  const ScratchDirectory scratch;
  const std::string top = scratch.path() + "/";
  write_file_atomically(top + "new", "new");
  write_file_atomically(top + "file", "old");
  upload(this_machine(), "node", top + "new", top + "file");
  download(this_machine(), "node", top + "file", top + "copy");
  CHECK(read_file(top + "copy") == "new");

  CHECK(thrown_name([&] { upload(this_machine(), "node", top + "new", top + "absent/file"); }) == "node-failed");
  CHECK(thrown_name([&] { upload(this_machine(), "node", top, top + "file"); }) == "node-failed");
  CHECK(thrown_name([&] { download(this_machine(), "node", top + "absent", top + "other"); }) == "node-failed");
  CHECK(thrown_name([&] { download(this_machine(), "node", top + "new", top + "file"); }) == "destination-exists");
  CHECK(read_file(top + "file") == "new");
  CHECK(list_directory(top) == std::vector<std::string>{"copy", "file", "new"});
}

// scripts/transport/hosts runs this over ssh. It takes nothing for granted about where the node's files are.
TEST_CASE("round trip: what is uploaded can be run, and what that writes downloaded") {
  const std::string ssh_config = environment_variable("TRANSPORT_SSH_CONFIG").value_or("");
  ConnectionOptions options = this_machine();
  if (!ssh_config.empty()) options = {.ssh_config = ssh_config};
  const std::string node = "b.example.com";
  const ScratchDirectory scratch;
  const std::string remote = ssh_config.empty() ? scratch.path("remote") : "/srv/round trip";
  const std::string bytes = std::string(300'000, '\0') + std::string(kAwkward);
  scratch.put("task/input", bytes);
  scratch.put("task/run", R"(cd "${0%/*}" && { cat input; printf %s "$1"; } >output; echo "$WORD"; exit 2)", 0755);

  upload(options, node, scratch.path("task"), remote);
  const CommandResult result =
      run_command(options, node, {.arguments = {remote + "/run", std::string(kAwkward)}, .environment = {"WORD=a b"}});
  CHECK(result.status == 2);
  CHECK(result.output == "a b\n");
  download(options, node, remote, scratch.path("back"));
  CHECK(read_file(scratch.path("back/output")) == bytes + std::string(kAwkward));
  CHECK(thrown_name([&] { download(options, node, remote + "/absent", scratch.path("none")); }) == "node-failed");
}

TEST_CASE("an archive that is cut short is not taken for whole") {
  const ScratchDirectory scratch;
  Connection connection(this_machine(), "node", R"(unpack "$1" 2>/dev/null || fail short)", {scratch.path()});
  connection.channel().send_bytes("2048\n" + std::string(1024, '\0'));
  connection.channel().stop_sending();
  CHECK(thrown_name([&] { connection.receive(); }) == "node-failed");
}

TEST_CASE("ssh gets the node after its options, and the same command for every node") {
  const ConnectionOptions options{.user = "deploy", .sudo = true};
  const std::vector<std::string> command = transport_command(options, "web1");
  CHECK(contains(join(command, " "), "-l deploy -- web1 sudo -n -- sh -c '"));
  CHECK(command.back() == transport_command(options, "db2").back());
  CHECK(thrown_name([&] { transport_command(options, "-oPort=1"); }) == "node-name-invalid");
}

}  // namespace
}  // namespace bunraku::transport
