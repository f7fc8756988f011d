// Linked into the program in a sanitizer build only. It copies all that a sanitizer prints to the socket on which
// tests/run listens, since a test may discard a process's standard error or expect it to fail. `log_path` would not do:
// a confined worker may not create a file, a test host inherits no variables, and GCC's UBSan ignores it beside ASan.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming): the sanitizers choose these names.
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// A report is under way, so this avoids instrumented code and the functions that ASan intercepts.
extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_on_print(const char* output) {
  const int saved_errno = errno;
  const char* path = std::getenv("BUNRAKU_SANITIZER_SOCKET");
  if (path == nullptr) path = "/dev/sanitizer";  // Where tests/throwaway puts the socket.
  sockaddr_un address{.sun_family = AF_UNIX};
  for (size_t i = 0; path[i] != '\0' && i + 1 < sizeof address.sun_path; ++i) address.sun_path[i] = path[i];
  size_t size = 0;
  while (output[size] != '\0') ++size;
  const long descriptor = syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  syscall(SYS_sendto, descriptor, output, size, MSG_NOSIGNAL, &address, sizeof address);
  syscall(SYS_close, descriptor);
  errno = saved_errno;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
