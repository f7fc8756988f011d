// Puppet's core types. A type lists its properties first, in the order in which they are applied.

#include "catalog/core_types.h"

#include "catalog/autorequire.h"
#include "support/ranges.h"

namespace bunraku {
namespace {

constexpr Attribute key(const char* name, const char* doc) { return {name, doc, Attribute::Role::Key}; }
constexpr Attribute property(const char* name, const char* doc) { return {name, doc, Attribute::Role::Property}; }
constexpr Attribute parameter(const char* name, const char* doc) { return {name, doc, Attribute::Role::Parameter}; }

constexpr const char* kNotOnLinux = "For other systems; no effect on Linux.";
constexpr const char* kForAix = "For AIX; no effect on Linux.";
constexpr const char* kForModules = "For providers from modules.";

constexpr Attribute kExecAttributes[] = {
    property("returns", "The exit statuses that count as success; 0 by default.").by_default("0"),
    key("command", "What to run; the title by default. An array is run without a shell."),
    parameter("path", "Where to seek commands that are not given by absolute path."),
    parameter("user", "Whom to run as."),
    parameter("group", "Whom to run as."),
    parameter("cwd", "The directory to run in."),
    parameter("logoutput", "When to log the output: true, false or on_failure (the default).")
        .one_of("true false on_failure")
        .by_default("on_failure")
        .symbols(),
    parameter("refresh", "What to run on a refresh, in place of the command."),
    parameter("environment", "Variables to set, each as NAME=value."),
    parameter("umask", "The umask to run with, in octal."),
    parameter("timeout", "Seconds after which the command is killed; 300 by default, and 0 for no limit.")
        .by_default("300"),
    parameter("tries", "How often to try before failing.").integer_from(1).by_default("1"),
    parameter("try_sleep", "Seconds to wait between tries.").by_default("0"),
    parameter("refreshonly", "Run only when another resource sends a refresh.").true_or_false().symbols(),
    parameter("creates", "Run only while none of these files exists."),
    parameter("unless", "Run only if all of these commands fail."),
    parameter("onlyif", "Run only if all of these commands succeed."),
    parameter("provider", "How the command is started.").by_default("posix"),
};

constexpr Attribute kFileAttributes[] = {
    property("ensure", "file, directory, link, present or absent.")
        .any_or("absent present file directory link false=absent")
        .symbols(),
    property("content", "The text or Binary that the file holds."),
    property("checksum_value", "The digest that the source is known to have."),
    property("target", "What a link points to."),
    property("owner", "By name or number."),
    property("group", "By name or number."),
    property("mode", "The permissions, as octal digits in a string or in chmod's symbolic form."),
    property("type", "Read only; for auditing."),
    property("seluser", "A part of the SELinux context."),
    property("selrole", "A part of the SELinux context."),
    property("seltype", "A part of the SELinux context."),
    property("selrange", "A part of the SELinux context."),
    property("ctime", "Read only; for auditing."),
    property("mtime", "Read only; for auditing."),
    key("path", "The absolute path; the title by default."),
    parameter("backup",
              "Where to keep what is replaced: a filebucket's name, an extension that starts with a dot, or false."),
    parameter("recurse", "Manage what is inside a directory too: true, false or remote.")
        .one_of("true false remote")
        .by_default("false")
        .symbols(InRuby::SymbolsOrBooleans),
    parameter("recurselimit", "How many levels deep recursion goes.").integer_from(0),
    parameter("max_files", "How many files recursion may meet before it fails.").integer_from(-1).by_default("0"),
    parameter("replace", "Whether to overwrite content that differs; true by default.").boolean().by_default("true"),
    parameter("force", "Allow a directory to be removed or replaced.").boolean(),
    parameter("ignore", "Patterns of names that recursion passes over."),
    parameter("links", "Whether to manage a link itself (manage), or what it points to (follow).")
        .one_of("follow manage")
        .by_default("manage")
        .symbols(),
    parameter("purge", "With recurse, remove what is not managed.").boolean(),
    parameter("sourceselect", "With recurse, copy the first source that exists (first), or every one (all).")
        .one_of("first all")
        .by_default("first"),
    parameter("show_diff", "Whether changes of content may be shown, where the setting show_diff is on.")
        .boolean()
        .by_default("true"),
    parameter("staging_location", "The directory in which new content waits to be validated."),
    parameter("validate_cmd",
              "A command that must accept new content before it is put in place. % stands for the file."),
    parameter("validate_replacement", "What stands for the file in validate_cmd, in place of %.").by_default("%"),
    parameter("provider", "Always posix.").by_default("posix"),
    parameter("checksum", "How content is compared: sha256 by default, another digest, mtime, ctime, etag or none."),
    parameter("source",
              "What to copy: a path, or a puppet:, file:, http: or https: URL. Of several, the first that exists."),
    parameter("source_permissions",
              "Whether to copy the source's owner and mode: ignore (the default), use or use_when_creating.")
        .one_of("use use_when_creating ignore")
        .by_default("ignore"),
    parameter("selinux_ignore_defaults", "Do not take missing parts of the SELinux context from the policy.")
        .true_or_false(),
};

constexpr Attribute kFilebucketAttributes[] = {
    key("name", "What a file's backup attribute calls it."),
    parameter("server", "Where a remote bucket is."),
    parameter("port", "Where a remote bucket is."),
    parameter("path", "The directory of a local bucket."),
};

constexpr Attribute kGroupAttributes[] = {
    property("ensure", "present or absent.").one_of("present absent").by_default("present").symbols(),
    property("gid", "The group's number."),
    property("members", "Users in the group. It needs libuser; a user's groups attribute does not.")
        .needs("manages_members"),
    property("attributes", kForAix).needs("manages_aix_lam"),
    parameter("auth_membership", "Whether members is the whole list.").boolean(),
    key("name", "The group's name; the title by default."),
    parameter("allowdupe", "Allow a gid that another group has.").boolean(),
    parameter("ia_load_module", kForAix),
    parameter("attribute_membership", kForAix),
    parameter("system", "Create it with a number from the system's range.").boolean(),
    parameter("forcelocal", "Look only at the local files, and change them with libuser.")
        .boolean()
        .needs("manages_local_users_and_groups"),
    parameter("provider", "The tools to use."),
};

constexpr Attribute kNotifyAttributes[] = {
    property("message", "What to log; the name by default."),
    parameter("withpath", "Put the resource's path before the message.").true_or_false(),
    key("name", "The title by default."),
};

constexpr Attribute kPackageAttributes[] = {
    property("ensure", "installed (the default), absent, purged, latest, a version, or a range such as '>=1.2 <2'.")
        .any_or("present absent purged latest disabled installed=present")
        .by_default("present")
        .symbols(),
    property("package_settings", kForModules).needs("package_settings"),
    property("flavor", kForModules).needs("supports_flavors"),
    property("mark", "hold keeps dpkg and apt from changing the package; none lifts that.")
        .one_of("hold none")
        .needs("holdable")
        .symbols(),
    key("name", "The package's name; the title by default."),
    key("provider", "The package manager."),
    key("command", "The gem or pip program to use.").needs("targetable"),
    parameter("source", "A file or URL to install from."),
    parameter("instance", kNotOnLinux),
    parameter("status", kNotOnLinux),
    parameter("adminfile", kNotOnLinux),
    parameter("responsefile", "Answers for debconf."),
    parameter("configfiles",
              "Whether dpkg keeps changed configuration files (keep, the default) or overwrites them (replace).")
        .one_of("keep replace")
        .by_default("keep")
        .symbols(),
    parameter("category", kNotOnLinux),
    parameter("platform", kNotOnLinux),
    parameter("root", kNotOnLinux),
    parameter("vendor", kNotOnLinux),
    parameter("description", kNotOnLinux),
    parameter("allowcdrom", "Let apt go ahead though sources.list names a CD-ROM.").boolean(),
    parameter("enable_only", kForModules),
    parameter("install_only", "Versions are installed side by side, as kernels are.").boolean(),
    parameter("environment", "Variables to set for the package manager, each as NAME=value."),
    parameter("install_options", "More arguments for the package manager: strings, or hashes for --name=value.")
        .needs("install_options"),
    parameter("uninstall_options", "More arguments for the package manager: strings, or hashes for --name=value.")
        .needs("uninstall_options"),
    parameter("allow_virtual",
              "Let a package that provides the name stand for it. True by default, except for apt and dpkg.")
        .boolean()
        .by_default(""),
    parameter("reinstall_on_refresh", kForModules).boolean().needs("reinstallable"),
};

constexpr Attribute kResourcesAttributes[] = {
    key("name", "The type; the title by default."),
    parameter("purge", "Whether to remove them.").boolean(),
    parameter("unless_system_user", "Keep users with a system uid, or with a uid up to this number.")
        .integer_or("true false")
        .by_default("true"),
    parameter("unless_uid", "Keep the users with these uids."),
};

constexpr Attribute kScheduleAttributes[] = {
    key("name", "What a resource's schedule metaparameter calls it."),
    parameter("range", "The times of day allowed, such as '2:00 - 4:30'."),
    parameter("periodmatch", "Whether a period is a length of time (distance) or a slot of the calendar (number).")
        .one_of("number distance")
        .by_default("distance"),
    parameter("period", "hourly, daily, weekly, monthly or never.").one_of("hourly daily weekly monthly never"),
    parameter("repeat", "How many times in each period.").integer_from(1).by_default("1"),
    parameter("weekday", "The days allowed."),
};

constexpr Attribute kServiceAttributes[] = {
    property("ensure", "running or stopped.").one_of("running stopped true=running false=stopped").symbols(),
    property("enable", "Whether it starts at boot: true, false or mask.")
        .one_of("true false mask")
        .elsewhere("manual delayed")
        .needs("enableable")
        .symbols(),
    property("logonaccount", kNotOnLinux),
    property("flags", kNotOnLinux),
    parameter("logonpassword", kNotOnLinux),
    parameter("binary", "The program to start where there is no script or start command."),
    parameter("hasstatus", "Whether the init script reports a status; otherwise pattern is used. True by default.")
        .boolean()
        .by_default("true")
        .symbols(),
    key("name", "The service's name; the title by default."),
    parameter("path", "The directories that hold init scripts.").by_default("/etc/init.d"),
    parameter("pattern", "A regular expression that finds it in the process table; the name by default."),
    parameter("restart", "A command to use in place of the provider's own."),
    parameter("start", "A command to use in place of the provider's own."),
    parameter("status", "A command to use in place of the provider's own."),
    parameter("stop", "A command to use in place of the provider's own."),
    parameter("control", kNotOnLinux),
    parameter("hasrestart", "Whether the init script can restart; otherwise it is stopped and started.")
        .boolean()
        .symbols(),
    parameter("manifest", kNotOnLinux),
    parameter("timeout", kNotOnLinux),
    parameter("provider", "What supervises it."),
};

constexpr Attribute kStageAttributes[] = {
    key("name", "What a class's stage metaparameter calls it."),
};

constexpr Attribute kTidyAttributes[] = {
    key("path", "The file or directory; the title by default."),
    parameter("recurse", "Whether to go into directories, or how many levels deep.")
        .integer_or("true false inf")
        .by_default("false"),
    parameter("max_files", "How many files may be met before it fails.").integer_from(0).by_default("0"),
    parameter("matches", "Patterns of the names to remove."),
    parameter("backup", "Where to keep what is removed, as for a file."),
    parameter("age", "Remove files at least this old, such as '2w'."),
    parameter("size", "Remove files at least this large, such as '10m'."),
    parameter("type", "The time that age goes by: atime (the default), mtime or ctime.")
        .one_of("atime mtime ctime")
        .by_default("atime"),
    parameter("rmdirs", "Remove directories too, once they are empty.").boolean(),
};

constexpr Attribute kUserAttributes[] = {
    property("ensure", "present or absent.").one_of("present absent").elsewhere("role").symbols(),
    property("home", "The home directory."),
    property("uid", "The user's number."),
    property("gid", "The primary group, by name or number."),
    property("comment", "The full name."),
    property("shell", "The login shell.").needs("manages_shell"),
    property("password", "The hash of the password, as /etc/shadow holds it.").needs("manages_passwords"),
    property("password_min_age", "Password ageing, in days.").needs("manages_password_age"),
    property("password_max_age", "Password ageing, in days.").needs("manages_password_age"),
    property("password_warn_days", "Password ageing, in days.").needs("manages_password_age"),
    property("groups", "Further groups, by name."),
    property("expiry", "The day on which the account expires, as YYYY-MM-DD, or absent.").needs("manages_expiry"),
    property("roles", kNotOnLinux).needs("manages_roles"),
    property("auths", kNotOnLinux).needs("manages_solaris_rbac"),
    property("profiles", kNotOnLinux).needs("manages_solaris_rbac"),
    property("keys", kNotOnLinux).needs("manages_solaris_rbac"),
    property("project", kNotOnLinux).needs("manages_solaris_rbac"),
    property("attributes", kNotOnLinux).needs("manages_aix_lam"),
    property("salt", kNotOnLinux).needs("manages_password_salt"),
    property("iterations", kNotOnLinux).needs("manages_password_salt"),
    property("loginclass", kNotOnLinux).needs("manages_loginclass"),
    key("name", "The user's name; the title by default."),
    parameter("membership", "Whether groups is the whole list (inclusive), or the least (minimum, the default).")
        .one_of("inclusive minimum")
        .by_default("minimum")
        .symbols(),
    parameter("system", "Create it with a number from the system's range.").boolean(),
    parameter("allowdupe", "Allow a uid that another user has.").boolean(),
    parameter("managehome", "Create the home directory with the user, and remove it with the user.").boolean(),
    parameter("role_membership", kNotOnLinux),
    parameter("auth_membership", kNotOnLinux),
    parameter("profile_membership", kNotOnLinux),
    parameter("key_membership", kNotOnLinux),
    parameter("ia_load_module", kNotOnLinux),
    parameter("attribute_membership", kNotOnLinux),
    parameter("forcelocal", "Look only at the local files, and change them with libuser.")
        .boolean()
        .needs("manages_local_users_and_groups"),
    parameter("purge_ssh_keys", "Remove authorised keys that are not managed: true, or the files to purge."),
    parameter("provider", "The tools to use."),
};

constexpr Attribute kNameAlone[] = {key("name", "")};

constexpr CoreType kCoreTypes[] = {
    {.name = "component", .attributes = kNameAlone, .container = true},
    {.name = "exec",
     .doc = "Runs a command. Give it a guard, or it runs every time.",
     .attributes = kExecAttributes,
     .foreign_providers = "windows",
     .isomorphic = false,
     .refreshable = true,
     .autorequire = autorequire_exec},
    {.name = "file",
     .doc = "Manages a file, directory or link: its content, owner and mode.",
     .attributes = kFileAttributes,
     .foreign_providers = "windows",
     .autorequire = autorequire_file},
    {.name = "filebucket",
     .doc = "Names a store where replaced files are kept, by the digest of their content.",
     .attributes = kFilebucketAttributes},
    {.name = "group",
     .doc = "Manages a group.",
     .attributes = kGroupAttributes,
     .foreign_providers = "aix directoryservice ldap pw windows_adsi"},
    {.name = "notify", .doc = "Logs a message on every run.", .attributes = kNotifyAttributes},
    {.name = "package",
     .doc = "Installs, upgrades or removes a package.",
     .attributes = kPackageAttributes,
     .features = "installable uninstallable upgradeable purgeable disableable versionable version_ranges install_only "
                 "virtual_packages",
     .foreign_providers = "aix appdmg apple aptrpm blastwave fink freebsd hpux macports nim openbsd opkg pacman pkg "
                          "pkgdmg pkgin pkgng pkgutil portage ports portupgrade rug sun sunfreeware tdnf up2date urpmi "
                          "windows",
     .refreshable = true,
     .autorequire = autorequire_package},
    {.name = "resources",
     .doc = "Removes the resources of a type that the catalog does not manage.",
     .attributes = kResourcesAttributes},
    {.name = "schedule",
     .doc = "Limits when, and how often, the resources that name it are applied.",
     .attributes = kScheduleAttributes},
    {.name = "service",
     .doc = "Starts, stops and enables a service, and restarts it on a refresh.",
     .attributes = kServiceAttributes,
     .features = "refreshable maskable controllable delayed_startable flaggable manual_startable configurable_timeout "
                 "manages_logon_credentials",
     .foreign_providers =
         "bsd daemontools freebsd gentoo launchd openbsd openrc openwrt rcng runit service smf src upstart windows",
     .refreshable = true},
    {.name = "stage",
     .doc = "Groups classes, so that all of one stage is applied before the next.",
     .attributes = kStageAttributes,
     .container = true},
    {.name = "tidy", .doc = "Removes files by name, age or size.", .attributes = kTidyAttributes, .isomorphic = false},
    {.name = "user",
     .doc = "Manages a user account.",
     .attributes = kUserAttributes,
     .foreign_providers = "aix directoryservice hpuxuseradd ldap openbsd pw user_role_add windows_adsi",
     .autorequire = autorequire_user},
    {.name = "whit", .attributes = kNameAlone},
};

constexpr Attribute kMetaparameters[] = {
    parameter("noop", "Report what would change, and change nothing.").one_of("true false"),
    parameter("schedule", "The schedule that limits when it is applied."),
    parameter("audit", "Properties whose changes are to be logged, or all."),
    parameter("loglevel", "The level at which its changes are logged.")
        .one_of("debug info notice warning err alert emerg crit verbose=info")
        .by_default("notice")
        .symbols(),
    parameter("alias", "Another name by which the resource can be referred to."),
    parameter("tag", "Tags by which collectors and --tags can select it."),
    parameter("require", "Resources to apply before this one."),
    parameter("subscribe", "Resources to apply before this one, whose changes refresh it."),
    parameter("before", "Resources to apply after this one."),
    parameter("notify", "Resources to apply after this one, and to refresh if it changes."),
    parameter("stage", "For a class, the stage in which it is applied."),
};

template <class Row>
const Row* find_row(std::span<const Row> rows, std::string_view name) {
  return find_where(rows, [&](const Row& row) { return row.name == name; });
}

}  // namespace

const Attribute* CoreType::find(std::string_view attribute) const { return find_row(attributes, attribute); }

std::span<const CoreType> core_types() { return kCoreTypes; }
const CoreType* find_core_type(std::string_view name) { return find_row(core_types(), name); }

std::span<const Attribute> metaparameter_table() { return kMetaparameters; }
const Attribute* find_metaparameter(std::string_view name) { return find_row(metaparameter_table(), name); }

}  // namespace bunraku
