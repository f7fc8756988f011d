// Every native provider: its factory, type, name, description, required commands and features. Of those that suit a
// machine equally well, the first is the default. Whoever includes this defines the macro.
BUNRAKU_PROVIDER(kPlainProvider, "exec", "posix", "Needs an absolute command, or a path. The default.")
BUNRAKU_PROVIDER(kPlainProvider, "exec", "shell", "Hands the command to /bin/sh.")
BUNRAKU_PROVIDER(kPlainProvider, "file", "posix", "Works through file descriptors, and replaces content atomically.")
BUNRAKU_PROVIDER(kGroupaddProvider, "group", "groupadd", "groupadd, groupmod and groupdel.",
                 "groupadd groupdel groupmod", "manages_members manages_local_users_and_groups")
BUNRAKU_PROVIDER(kUnsupportedProvider, "package", "none", "", "", "purgeable versionable")
BUNRAKU_PROVIDER(kAptProvider, "package", "apt", "The default on Debian and its derivatives.",
                 "/usr/bin/dpkg /usr/bin/dpkg-query /usr/bin/apt-get /usr/bin/apt-cache",
                 "purgeable holdable virtual_packages versionable install_options batches")
BUNRAKU_PROVIDER(kDpkgProvider, "package", "dpkg", "Installs the file that source names.",
                 "/usr/bin/dpkg /usr/bin/dpkg-query", "purgeable holdable virtual_packages")
BUNRAKU_PROVIDER(kDnfProvider, "package", "dnf", "The default on Red Hat's family.", "rpm dnf",
                 "purgeable versionable install_options uninstall_options virtual_packages install_only batches")
BUNRAKU_PROVIDER(kDnfProvider, "package", "yum", "dnf, under its older name.", "rpm yum",
                 "purgeable versionable install_options uninstall_options virtual_packages install_only batches")
BUNRAKU_PROVIDER(kZypperProvider, "package", "zypper", "The default on SUSE.", "rpm /usr/bin/zypper",
                 "versionable install_options virtual_packages batches")
BUNRAKU_PROVIDER(kRpmProvider, "package", "rpm", "Installs the file that source names.", "rpm",
                 "versionable install_options uninstall_options virtual_packages install_only")
BUNRAKU_PROVIDER(kGemProvider, "package", "gem", "Ruby gems, for the system's Ruby.", "",
                 "versionable version_ranges install_options uninstall_options targetable")
BUNRAKU_PROVIDER(kGemProvider, "package", "puppet_gem", "Ruby gems, for the Ruby of the portable build, or else of Puppet's own packages.", "",
                 "versionable version_ranges install_options uninstall_options targetable")
BUNRAKU_PROVIDER(kPipProvider, "package", "pip", "Python packages.", "",
                 "versionable version_ranges install_options targetable")
BUNRAKU_PROVIDER(kPipProvider, "package", "pip2", "Python packages.", "",
                 "versionable version_ranges install_options targetable")
BUNRAKU_PROVIDER(kPipProvider, "package", "pip3", "Python packages.", "",
                 "versionable version_ranges install_options targetable")
BUNRAKU_PROVIDER(kSystemdProvider, "service", "systemd", "systemctl. The default where systemd runs the machine.",
                 "systemctl", "enableable maskable refreshable")
BUNRAKU_PROVIDER(kDebianInitProvider, "service", "debian", "Init scripts and update-rc.d.",
                 "/usr/sbin/update-rc.d /usr/sbin/invoke-rc.d /usr/sbin/service", "enableable refreshable")
BUNRAKU_PROVIDER(kRedHatInitProvider, "service", "redhat", "Init scripts and chkconfig.",
                 "/sbin/chkconfig /sbin/service", "enableable refreshable")
BUNRAKU_PROVIDER(kPlainInitProvider, "service", "init", "Init scripts alone.")
BUNRAKU_PROVIDER(kBaseServiceProvider, "service", "base", "Only the resource's own commands, and the process table.")
BUNRAKU_PROVIDER(kUseraddProvider, "user", "useradd", "useradd, usermod, userdel, chage and chpasswd.",
                 "useradd userdel usermod chage chpasswd",
                 "manages_shell manages_passwords manages_password_age manages_expiry manages_local_users_and_groups")
