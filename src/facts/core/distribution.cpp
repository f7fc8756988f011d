#include "facts/core/distribution.h"

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

/// Whose files describe a distribution.
enum class Layout : uint8_t { Other, Debian, Ubuntu, RedHat, Amazon, Suse };

struct KnownDistribution {
  std::string_view id;
  Layout layout;
  /// Where the release is, if not in the layout's usual file, and a pattern that finds it there.
  std::string_view release_file;
  std::string_view release_pattern;
  /// The first Facter that knows the distribution this way. A later row may say how older ones see it.
  std::string_view since = "0";
};

constexpr std::string_view kAfterRelease = R"((?:release |Amazon Linux (?=\d))(\d[\d.]*))";
constexpr std::string_view kWholeLine = R"(\A(.+))";

constexpr KnownDistribution kKnownDistributions[] = {
    {"debian", Layout::Debian},
    {"raspbian", Layout::Debian},
    {"elementary", Layout::Debian},
    {"devuan", Layout::Debian, "/etc/devuan_version", kWholeLine},
    {"ubuntu", Layout::Ubuntu},
    {"linuxmint", Layout::Ubuntu, "/etc/linuxmint/info", R"(^RELEASE=(\d+))"},
    {"rhel", Layout::RedHat},
    {"fedora", Layout::RedHat},
    {"centos", Layout::RedHat},
    {"scientific", Layout::RedHat},
    {"ol", Layout::RedHat, "/etc/oracle-release", kAfterRelease},
    {"amzn", Layout::Amazon, "/etc/system-release", kAfterRelease},
    {"sles", Layout::Suse},
    {"sled", Layout::Suse},
    {"opensuse", Layout::Suse},
    {"alpine", Layout::Other, "/etc/alpine-release", kWholeLine},
    {"gentoo", Layout::Other, "/etc/gentoo-release", kAfterRelease},
    {"photon", Layout::Other, "/etc/lsb-release", R"(DISTRIB_RELEASE="(\d+\.\d+))"},
    {"azurelinux", Layout::RedHat, "/etc/azurelinux-release", R"(AZURELINUX_BUILD_NUMBER=([0-9.]+))", "4.8"},
    {"mariner", Layout::RedHat, "/etc/mariner-release", R"(CBL-Mariner ([0-9.]+))", "4.8"},
    {"mariner", Layout::Other, "/etc/mariner-release", R"(CBL-Mariner ([0-9.]+))"},
    {"archlinux", Layout::Other, "", "", "4.8"},
    {"mageia", Layout::Other, "/etc/mageia-release", kAfterRelease},
    {"slackware", Layout::Other, "/etc/slackware-version", R"(Slackware ([0-9.]+))"},
    {"openwrt", Layout::Other, "/etc/openwrt_version", R"(^(\d+\.\d+.*))"},
};

/// A family, and words of which one is in the id of each of its members. Facter spells RedHat this way for members that
/// it does not know by name.
constexpr std::pair<std::string_view, std::string_view> kFamilyWords[] = {
    {"Redhat",
     "redhat rhel fedora centos scientific ascendos cloudlinux psbm oraclelinux ovs oel amazon xenserver "
     "xcp-ng virtuozzo photon mariner"},
    {"Debian", "debian ubuntu huaweios linuxmint devuan kde"},
    {"Suse", "sles sled suse"},
    {"Gentoo", "gentoo"},
    {"Archlinux", "arch manjaro"},
    {"Mandrake", "mandrake mandriva mageia"},
};

std::string capitalized(std::string_view text) {
  return ascii_upper(text.substr(0, 1)) + ascii_lower(text).erase(0, 1);
}

Hash release_of(std::string_view full, std::string_view major, std::string_view minor) {
  Hash release;
  put(release, "full", full);
  put(release, "major", major);
  put(release, "minor", minor);
  return release;
}

Hash dotted_release(std::string_view full) { return release_of(full, field(full, ".", 0), field(full, ".", 1)); }

/// "Red Hat Enterprise Linux release 9.3 (Plow)" gives "RedHatEnterprise", or with a limit of two words "RedHat".
std::string vendor_in(std::string_view line, size_t limit = SIZE_MAX) {
  std::string vendor;
  for (const std::string_view word : words(line.substr(0, line.find("release")))) {
    if (!equals_ignoring_case(word, "linux") && limit > 0) {
      vendor += word;
      --limit;
    }
  }
  return vendor;
}

std::string last_parenthesis(std::string_view text) {
  const size_t open = text.rfind('(');
  const size_t close = text.rfind(')');
  return open < close && close != std::string_view::npos ? std::string(text.substr(open + 1, close - open - 1)) : "";
}

std::string unquoted_os_release(const Machine& machine) {
  // Before 5.6 Facter leaves single quotes in, and so fails to recognise Gentoo. That is not worth following.
  return replace_all(replace_all(machine.text("/etc/os-release"), "\"", ""), "'", "");
}

class ReleaseFiles {
 public:
  explicit ReleaseFiles(const Machine& machine)
      : machine_(machine), os_release_(unquoted_os_release(machine)), known_(recognize()) {}

  Distribution distribution() const {
    return {name(), family(), architecture(), release(), labels(), known_.id == "archlinux"};
  }

  DistributionLabels lsb() const {
    DistributionLabels labels = installed_lsb();
    if (known_.layout == Layout::Ubuntu) {
      const std::string full = labels.release.empty() ? "" : std::string(labels.release.get("full").as_string());
      labels.release = release_of(full, captured(full, R"(\A(\d+\.\d+))"), field(full, ".", 2));
    } else if (known_.layout != Layout::Other) {
      labels.release = label_release();
    }
    return labels;
  }

 private:
  std::string get(std::string_view key) const { return keyed_value(os_release_, key, '='); }

  /// VERSION_ID, to which Facter adds ".0" unless it has a dot.
  std::string version_id() const {
    const std::string version = get("VERSION_ID");
    return version.empty() || contains(version, ".") ? version : version + ".0";
  }

  std::string id() const {
    const std::string id = get("ID");
    if (contains(ascii_lower(id), "sles_sap") && machine_.has_facter("4.4.2")) return "sles";
    return contains(ascii_lower(id), "opensuse") ? "opensuse" : id;
  }

  KnownDistribution recognize() const {
    std::string candidates = ascii_lower(id()) + " " + get("ID_LIKE");
    if (machine_.exists("/etc/devuan_version")) candidates = "devuan";
    if (machine_.exists("/etc/arch-release") && machine_.has_facter("4.8")) candidates = "archlinux";
    if (id().empty() && machine_.exists("/etc/redhat-release")) candidates = "rhel";
    for (const std::string_view candidate : words(candidates)) {
      for (const KnownDistribution& known : kKnownDistributions) {
        if (known.id == candidate && machine_.has_facter(known.since)) return known;
      }
    }
    return {"", Layout::Other};
  }

  std::string name() const {
    if (known_.id == "linuxmint") return capitalized(id());
    const std::string full = get("NAME");
    const std::vector<std::string_view> parts = words(full);
    if (parts.empty()) return vendor_in(machine_.text("/etc/redhat-release"), 2);
    const std::string lower = ascii_lower(full);
    std::string first_two = std::string(parts[0]).append(parts.size() > 1 ? parts[1] : "");
    if (lower.starts_with("arch") || lower.starts_with("manjaro")) return capitalized(first_two);
    if (lower.starts_with("red") || lower.starts_with("oracle")) return first_two;
    if (lower.starts_with("sles") && machine_.has_facter("4.4.2")) return "SLES";
    if (lower.ends_with("azure linux") && machine_.has_facter("4.8")) return field(full, " ", 1) + field(full, " ", 2);
    if (lower.ends_with("mariner")) return std::string(parts.back());
    return std::string(parts[0]) + (lower.starts_with("virtuozzo") ? "Linux" : "");
  }

  std::string family() const {
    if (known_.layout == Layout::RedHat || known_.layout == Layout::Amazon) return "RedHat";
    if (known_.layout == Layout::Suse) return "Suse";
    const std::string likeness = ascii_lower(get("ID_LIKE").empty() ? id() : get("ID_LIKE"));
    for (const auto& [family, members] : kFamilyWords) {
      for (const std::string_view member : words(members)) {
        if (contains(likeness, member)) return std::string(family);
      }
    }
    return capitalized(likeness);
  }

  std::string architecture() const {
    std::string machine = machine_.kernel().machine;
    if (lists_fact("i386 i486 i586 i686 pentium*", machine)) return "i386";
    const bool debian = known_.layout == Layout::Debian || known_.layout == Layout::Ubuntu;
    return debian && machine == "x86_64" ? "amd64" : machine;
  }

  Hash release() const {
    if (known_.id == "archlinux") return dotted_release(machine_.kernel().release);
    if (known_.release_file.empty()) return layout_release();
    const std::string own = captured(machine_.text(known_.release_file), known_.release_pattern);
    // After Amazon Linux 2, Facter asks rpm in a form that rpm rejects, and falls back on os-release: "2023.0".
    if (known_.id == "amzn" && own != "2" && machine_.has_facter("4.5.2")) return dotted_release(version_id());
    return dotted_release(own.empty() ? version_id() : own);
  }

  Hash layout_release() const {
    if (known_.layout == Layout::Debian) {
      const std::string full = machine_.text("/etc/debian_version");
      const std::string minor = field(full, ".", 1);
      return release_of(full, field(full, ".", 0), minor.size() > 1 ? without_prefix(minor, "0") : minor);
    }
    if (known_.layout == Layout::RedHat) {
      const std::string full = captured(machine_.text("/etc/redhat-release"), R"(release\s*(\S+))");
      return dotted_release(full.empty() ? version_id() : full);
    }
    const std::string full = version_id();
    if (known_.layout == Layout::Suse) return release_of(full, field(full, ".", 0), full.substr(full.rfind('.') + 1));
    // A rolling distribution has a release all the same, with nothing in it.
    const Value whole = Value::string_or_undef(full);
    return {{"full", whole}, {"major", whole}};
  }

  Hash label_release() const {
    if (known_.id == "devuan") return installed_lsb().release;
    return known_.layout == Layout::Amazon ? release() : layout_release();
  }

  std::string debian_codename() const {
    if (std::string codename = get("VERSION_CODENAME"); !codename.empty()) return codename;
    const std::string version = get("VERSION");
    return version.ends_with(')') ? last_parenthesis(version)
                                  : ascii_lower(captured(version, R"(([A-Za-z]+)\s[A-Za-z])"));
  }

  DistributionLabels labels() const {
    DistributionLabels labels;
    switch (known_.layout) {
      case Layout::Other:
        labels = installed_lsb();
        // Here alone Facter keeps the key of an absent minor release.
        if (!labels.release.empty()) labels.release.set("minor", labels.release.get("minor"));
        return labels;
      case Layout::Debian:
      case Layout::Ubuntu: labels = {capitalized(id()), get("PRETTY_NAME"), debian_codename()}; break;
      case Layout::RedHat:
      case Layout::Amazon: {
        const std::string line = machine_.text(known_.id == "amzn" ? known_.release_file : "/etc/redhat-release");
        labels = {vendor_in(line), line, contains(line, "release") ? last_parenthesis(line) : ""};
        break;
      }
      case Layout::Suse:
        labels = {version_id().starts_with("12") ? "SUSE LINUX" : "SUSE", get("PRETTY_NAME"), get("VERSION_CODENAME")};
        break;
    }
    if (known_.id == "ol" && machine_.has_facter("4.4.1")) labels = {"Ol", get("PRETTY_NAME"), labels.codename};
    if (labels.codename.empty() && (known_.layout == Layout::Amazon || known_.layout == Layout::Suse)) {
      labels.codename = "n/a";
    }
    labels.release = label_release();
    if (has_lsb_modules()) labels.specification = installed_lsb().specification;
    return labels;
  }

  /// Without these `lsb_release` has no specification to report, so `os` need not run it.
  bool has_lsb_modules() const {
    return !machine_.list("/etc/lsb-release.d").empty() || contains(machine_.text("/etc/lsb-release"), "LSB_VERSION") ||
           machine_.exists("/usr/share/doc/lsb-core");
  }

  DistributionLabels installed_lsb() const {
    if (!machine_.has_program("lsb_release")) return {};
    // On these two the program only repeats os-release, in tens of milliseconds.
    if ((id() == "debian" || id() == "ubuntu") && !get("VERSION_ID").empty() && !has_lsb_modules()) {
      return {capitalized(id()), get("PRETTY_NAME"), debian_codename(), "", dotted_release(get("VERSION_ID"))};
    }
    const std::string output = machine_.run({"lsb_release", "-a"});
    const auto line = [&](std::string_view key) { return keyed_value(output, key, ':'); };
    return {line("Distributor ID"), line("Description"), line("Codename"), line("LSB Version"),
            dotted_release(line("Release"))};
  }

  const Machine& machine_;
  std::string os_release_;
  KnownDistribution known_;
};

}  // namespace

Distribution identify_distribution(const Machine& machine) { return ReleaseFiles(machine).distribution(); }

DistributionLabels lsb_labels(const Machine& machine) { return ReleaseFiles(machine).lsb(); }

}  // namespace bunraku::facts
