#include "environment/environment.h"

#include "scratch_directory.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct Site : ScratchDirectory {
  Site() {
    settings.set("codedir", path());
    settings.set("vardir", path("var"));
    settings.set("vendormoduledir", path("vendor"));
    settings.set("basemodulepath", "$codedir/base:$vendormoduledir");
  }

  std::string relative(const std::vector<std::string>& paths) const {
    return replace_all(join(paths, " "), path() + "/", "");
  }

  Settings settings;
};

}  // namespace

TEST_CASE_FIXTURE(Site, "the first copy of a module wins, and the vendored one gives way wholly") {
  for (const char* file : {"environments/production/modules/m/lib/x", "base/m/lib/x", "base/m/files/hidden",
                           "base/a-b/lib/x", "vendor/m/lib/x", "vendor/v/lib/x", "vendor/v/files/f"}) {
    put(file);
  }
  const Environment environment(settings);
  CHECK(environment.modules().size() == 2);
  CHECK(!environment.find_file("m/hidden"));
  CHECK(environment.find_file("v/f") == path("vendor/v/files/f"));
  CHECK(environment.find_module("../base/m") == nullptr);
  CHECK(environment.module_holding(path("vendor/v/lib/x")) == environment.find_module("v"));
  CHECK(environment.module_holding(path("base/m/lib/x")) == nullptr);
  CHECK(relative(environment.library_directories()) ==
        "environments/production/modules/m/lib base/a-b/lib base/m/lib vendor/v/lib");
}

TEST_CASE_FIXTURE(Site, "only production can do without a directory") {
  CHECK(relative(Environment(settings).module_path()) == "base vendor");
  CHECK(Environment(settings).manifest_files().empty());
  CHECK(thrown_name([&] { Environment(settings, "staging"); }) == "environment-not-found");
  CHECK(thrown_name([&] { Environment(settings, "../base"); }) == "environment-name");
}

TEST_CASE_FIXTURE(Site, "environment.conf is read, and flags override it") {
  put("environments/test/environment.conf",
      "modulepath = site:$basemodulepath\nconfig_version = version.sh $environment\nenvironment_timeout = 3m\n");
  put("environments/test/version.sh", "#!/bin/sh\necho \"$1-1\"\n", 0755);
  const Environment environment(settings, "test");
  CHECK(relative(environment.module_path()) == "environments/test/site base vendor");
  CHECK(environment.config_version().as_string() == "test-1");
  CHECK(environment.setting("environment_timeout").as_integer() == 180);
  settings.set("modulepath", path("other"));
  CHECK(relative(Environment(settings, "test").module_path()) == "other");
}

TEST_CASE_FIXTURE(Site, "a manifest directory's own name is no pattern") {
  for (const char* file : {"site [old]/b.pp", "site [old]/a/z.pp", "site [old]/a.pp"}) put(file);
  settings.set("manifest", path("site [old]"));
  CHECK(relative(Environment(settings).manifest_files()) == "site [old]/a.pp site [old]/a/z.pp site [old]/b.pp");
}

}  // namespace bunraku
