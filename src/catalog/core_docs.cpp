#include "catalog/core_docs.h"

#include "support/text.h"

namespace bunraku {
namespace {

/// Attributes and providers are a line each: one or more names, a colon, and what they are for.
struct CoreDocsRow {
  std::string_view name;
  std::string_view text;
  std::string_view attributes;
  std::string_view providers;
};

constexpr CoreDocsRow kCoreDocs[] = {
    {"exec", "Runs a command. Give it a guard, or it runs every time.", R"(
command: What to run; the title by default. An array is run without a shell.
creates: Run only while none of these files exists.
cwd: The directory to run in.
environment: Variables to set, each as NAME=value.
group user: Whom to run as.
logoutput: When to log the output: true, false or on_failure (the default).
onlyif: Run only if all of these commands succeed.
path: Where to seek commands that are not given by absolute path.
provider: How the command is started.
refresh: What to run on a refresh, in place of the command.
refreshonly: Run only when another resource sends a refresh.
returns: The exit statuses that count as success; 0 by default.
timeout: Seconds after which the command is killed; 300 by default, and 0 for no limit.
tries: How often to try before failing.
try_sleep: Seconds to wait between tries.
umask: The umask to run with, in octal.
unless: Run only if all of these commands fail.)",
     R"(
posix: Needs an absolute command, or a path. The default.
shell: Hands the command to /bin/sh.)"},
    {"file", "Manages a file, directory or link: its content, owner and mode.", R"(
backup: Where to keep what is replaced: a filebucket's name, an extension that starts with a dot, or false.
checksum: How content is compared: sha256 by default, another digest, mtime, ctime or none.
checksum_value: The digest that the source is known to have.
content: The text or Binary that the file holds.
ctime mtime type: Read only; for auditing.
ensure: file, directory, link, present or absent.
force: Allow a directory to be removed or replaced.
group owner: By name or number.
ignore: Patterns of names that recursion passes over.
links: Whether to manage a link itself (manage), or what it points to (follow).
max_files: How many files recursion may meet before it fails.
mode: The permissions, as octal digits in a string or in chmod's symbolic form.
path: The absolute path; the title by default.
provider: Always posix.
purge: With recurse, remove what is not managed.
recurse: Manage what is inside a directory too: true, false or remote.
recurselimit: How many levels deep recursion goes.
replace: Whether to overwrite content that differs; true by default.
selinux_ignore_defaults: Do not take missing parts of the SELinux context from the policy.
selrange selrole seltype seluser: A part of the SELinux context.
show_diff: Whether changes of content may be shown, where the setting show_diff is on.
source: What to copy: a path, or a puppet:, file:, http: or https: URL. Of several, the first that exists.
source_permissions: Whether to copy the source's owner and mode: ignore (the default), use or use_when_creating.
sourceselect: With recurse, copy the first source that exists (first), or every one (all).
staging_location: The directory in which new content waits to be validated.
target: What a link points to.
validate_cmd: A command that must accept new content before it is put in place. % stands for the file.
validate_replacement: What stands for the file in validate_cmd, in place of %.)",
     "\nposix: Works through file descriptors, and replaces content atomically."},
    {"filebucket", "Names a place where replaced files are kept, by the digest of their content.", R"(
name: What a file's backup attribute calls it.
path: The directory of a local bucket.
port server: Where a remote bucket is.)"},
    {"group", "Manages a group.", R"(
allowdupe: Allow a gid that another group has.
attribute_membership attributes ia_load_module: For AIX; no effect on Linux.
auth_membership: Whether members is the whole list.
ensure: present or absent.
forcelocal: Look only at the local files, and change them with libuser.
gid: The group's number.
members: Users in the group. It needs libuser; a user's groups attribute does not.
name: The group's name; the title by default.
provider: The tools to use.
system: Create it with a number from the system's range.)",
     "\ngroupadd: groupadd, groupmod and groupdel."},
    {"notify", "Logs a message on every run.", R"(
message: What to log; the name by default.
name: The title by default.
withpath: Put the resource's path before the message.)"},
    {"package", "Installs, upgrades or removes a package.", R"(
adminfile category description instance platform root status vendor: For other systems; no effect on Linux.
allow_virtual: Let a package that provides the name stand for it. True by default, except for apt and dpkg.
allowcdrom: Let apt go ahead though sources.list names a CD-ROM.
command: The gem or pip program to use.
configfiles: Whether dpkg keeps changed configuration files (keep, the default) or overwrites them (replace).
enable_only flavor package_settings reinstall_on_refresh: For providers from modules.
ensure: installed (the default), absent, purged, latest, a version, or a range such as '>=1.2 <2'.
install_only: Versions are installed side by side, as kernels are.
install_options uninstall_options: More arguments for the package manager: strings, or hashes for --name=value.
mark: hold keeps dpkg and apt from changing the package; none lifts that.
name: The package's name; the title by default.
provider: The package manager.
responsefile: Answers for debconf.
source: A file or URL to install from.)",
     R"(
apt: The default on Debian and its derivatives.
dnf yum: The default on Red Hat's family.
dpkg rpm: Installs the file that source names.
gem puppet_gem: Ruby gems, for the system's Ruby or for that of Puppet's own packages.
pip pip2 pip3: Python packages.)"},
    {"resources", "Removes the resources of a type that the catalog does not manage.", R"(
name: The type; the title by default.
purge: Whether to remove them.
unless_system_user: Keep users with a system uid, or with a uid up to this number.
unless_uid: Keep the users with these uids.)"},
    {"schedule", "Limits when, and how often, the resources that name it are applied.", R"(
name: What a resource's schedule metaparameter calls it.
period: hourly, daily, weekly, monthly or never.
periodmatch: Whether a period is a length of time (distance) or a slot of the calendar (number).
range: The times of day allowed, such as '2:00 - 4:30'.
repeat: How many times in each period.
weekday: The days allowed.)"},
    {"service", "Starts, stops and enables a service, and restarts it on a refresh.", R"(
binary: The program to start where there is no script or start command.
control flags logonaccount logonpassword manifest timeout: For other systems; no effect on Linux.
enable: Whether it starts at boot: true, false or mask.
ensure: running or stopped.
hasrestart: Whether the init script can restart; otherwise it is stopped and started.
hasstatus: Whether the init script reports a status; otherwise pattern is used. True by default.
name: The service's name; the title by default.
path: The directories that hold init scripts.
pattern: A regular expression that finds it in the process table; the name by default.
provider: What supervises it.
restart start status stop: A command to use in place of the provider's own.)",
     R"(
base: Only the resource's own commands, and the process table.
debian: Init scripts and update-rc.d.
init: Init scripts alone.
redhat: Init scripts and chkconfig.
systemd: systemctl. The default where systemd runs the machine.)"},
    {"stage", "Groups classes, so that all of one stage is applied before the next.",
     "\nname: What a class's stage metaparameter calls it."},
    {"tidy", "Removes files by name, age or size.", R"(
age: Remove files at least this old, such as '2w'.
backup: Where to keep what is removed, as for a file.
matches: Patterns of the names to remove.
max_files: How many files may be met before it fails.
path: The file or directory; the title by default.
recurse: Whether to go into directories, or how many levels deep.
rmdirs: Remove directories too, once they are empty.
size: Remove files at least this large, such as '10m'.
type: The time that age goes by: atime (the default), mtime or ctime.)"},
    {"user", "Manages a user account.", R"(
allowdupe: Allow a uid that another user has.
attribute_membership attributes auth_membership auths ia_load_module iterations: For other systems; no effect on Linux.
key_membership keys loginclass profile_membership profiles project: For other systems; no effect on Linux.
role_membership roles salt: For other systems; no effect on Linux.
comment: The full name.
ensure: present or absent.
expiry: The day on which the account expires, as YYYY-MM-DD, or absent.
forcelocal: Look only at the local files, and change them with libuser.
gid: The primary group, by name or number.
groups: Further groups, by name.
home: The home directory.
managehome: Create the home directory with the user, and remove it with the user.
membership: Whether groups is the whole list (inclusive), or the least (minimum, the default).
name: The user's name; the title by default.
password: The hash of the password, as /etc/shadow holds it.
password_max_age password_min_age password_warn_days: Password ageing, in days.
provider: The tools to use.
purge_ssh_keys: Remove authorised keys that are not managed: true, or the files to purge.
shell: The login shell.
system: Create it with a number from the system's range.
uid: The user's number.)",
     "\nuseradd: useradd, usermod, userdel, chage and chpasswd."},
};

constexpr std::string_view kMetaparameterDocs = R"(
alias: Another name by which the resource can be referred to.
audit: Properties whose changes are to be logged, or all.
before: Resources to apply after this one.
loglevel: The level at which its changes are logged.
noop: Report what would change, and change nothing.
notify: Resources to apply after this one, and to refresh if it changes.
require: Resources to apply before this one.
schedule: The schedule that limits when it is applied.
stage: For a class, the stage in which it is applied.
subscribe: Resources to apply before this one, whose changes refresh it.
tag: Tags by which collectors and --tags can select it.)";

std::vector<TypeDocs::Entry> entries_in(std::string_view lines) {
  std::vector<TypeDocs::Entry> entries;
  for (const std::string_view line : split(trim(lines), "\n")) {
    const size_t colon = line.find(": ");
    for (const std::string_view name : split(line.substr(0, colon), " "))
      entries.push_back({std::string(name), std::string(line.substr(colon + 2))});
  }
  return entries;
}

}  // namespace

std::optional<TypeDocs> find_core_docs(std::string_view name) {
  for (const CoreDocsRow& row : kCoreDocs) {
    if (row.name == name) return TypeDocs{std::string(row.text), entries_in(row.attributes), entries_in(row.providers)};
  }
  return std::nullopt;
}

std::vector<TypeDocs::Entry> metaparameter_docs() { return entries_in(kMetaparameterDocs); }

}  // namespace bunraku
