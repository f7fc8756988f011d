#pragma once

#include <string>
#include <vector>

#include "server/confinement/account.h"
#include "server/confinement/protected_paths.h"

// A mount namespace in which the protected paths are covered or read-only. All else is as the machine has it.
namespace bunraku::server {

/// Gives this process mounts of its own, which follow the machine's and never change them. False if the system does
/// not allow it, as for an ordinary user and in most containers.
bool enter_mount_namespace();

/// For a process of root's in its own namespace, which is about to become `account`. Throws Error.
void mount_protections(const ProtectedPaths& paths, const Account& account);

/// Whether a published file has been replaced since. Its mount goes on showing the old one.
bool has_replaced_file(const std::vector<std::string>& published);

}  // namespace bunraku::server
