// Linked into the portable build's Augeas, which calls these in place of a fixed directory and of libselinux.

#define _GNU_SOURCE
#include "augeas_support.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

static const char kLabelAttribute[] = "security.selinux";

const char* portable_lens_directory(void) {
  static char directory[PATH_MAX];
  Dl_info library;
  if (directory[0] == '\0' && dladdr(kLabelAttribute, &library) != 0) {
    const int length = (int)(strrchr(library.dli_fname, '/') - library.dli_fname);
    char unresolved[PATH_MAX];
    (void)snprintf(unresolved, sizeof unresolved, "%.*s/../share/augeas/lenses/dist", length, library.dli_fname);
    if (!realpath(unresolved, directory)) return "/usr/share/augeas/lenses/dist";
  }
  return directory;
}

int portable_get_label(int file, char** label) {
  enum { kLongestLabel = 4096 };
  char text[kLongestLabel];
  const ssize_t size = fgetxattr(file, kLabelAttribute, text, sizeof text);
  if (size < 0) return errno == ENODATA ? 0 : -1;
  *label = strndup(text, size);
  return *label ? 0 : -1;
}

int portable_set_label(int file, const char* label) {
  return fsetxattr(file, kLabelAttribute, label, strlen(label) + 1, 0);
}
