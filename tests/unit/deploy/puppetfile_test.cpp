#include "deploy/puppetfile.h"

#include "deploy/git_url.h"
#include "deploy/pinned_modules.h"
#include "deploy/puppetfile_calls.h"
#include "deploy/release.h"
#include "scratch_directory.h"

namespace bunraku {
namespace {

std::string spelled_calls(const std::vector<PuppetfileCall>& calls) {
  std::string text;
  for (const PuppetfileCall& call : calls) {
    text += call.name;
    for (const auto& argument : call.arguments) {
      const bool nil = argument.type == PuppetfileCall::Argument::Type::Nil;
      text += fmt::format(" {}={}:{}", argument.key, static_cast<int>(argument.type), nil ? "" : argument.text);
    }
    text += "\n";
  }
  return text;
}

std::string first_puppetfile_problem(std::string_view text) {
  const ScratchDirectory directory;
  const std::vector<Error> problems = check_puppetfile(directory.put("Puppetfile", text));
  return problems.empty() ? "" : std::string(problems[0].name());
}

}  // namespace

TEST_CASE("plain declarations read as Ruby reads them") {
  const uint32_t file =
      add_source("Puppetfile",
                 "#!/usr/bin/env ruby\r\nforge \"https://forge.example.test\"\r\n\tmoduledir('vendor')\n"
                 "mod 'a/b'; mod \"a-c\", :latest # note\n"
                 "mod 'd', # why\n\n  # :git => 'old',\n  :git=>'u#v', ref: nil,\n  :branch =>\n :control_branch\n"
                 "mod(\n  'é',\n  local:true,\n)\nmod'f', '>= 1', '< 2'");
  const auto plain = read_plain_calls(file);
  REQUIRE(plain);
  CHECK(plain->size() == 7);
  CHECK(spelled_calls(plain.value_or(std::vector<PuppetfileCall>())) ==
        spelled_calls(evaluate_calls(file, "Puppetfile")));
}

TEST_CASE("whatever Ruby might read otherwise is left to Ruby") {
  for (const char* text :
       {"mod \"a/#{b}\"", "mod 'a\\'b'", "mod 'a/b' if false", "mod 'a/b' 'c'", "mod 'a/b'\n.freeze",
        "=begin\nmod 'a/b'\n=end", "mod 'a/b', 1", "mod 'a/b',", "mod 'a', git: 'u', 'v'", "mod ('a')",
        "mod 'a/b'\n__END__\nmod 'c/d'", "mod 'a', { git: 'u' }", "mod 'a/b', :latest?", "modx 'a'"}) {
    CAPTURE(text);
    CHECK_FALSE(read_plain_calls(add_source("Puppetfile", text)));
  }
}

TEST_CASE("a Puppetfile's mistakes have names") {
  CHECK(first_puppetfile_problem("\xEF\xBB\xBFmod 'a/b', '~> 1.2'") == "");
  CHECK(first_puppetfile_problem("mod 'a', git: '--upload-pack=x'") == "puppetfile-value");
  CHECK(first_puppetfile_problem("mod 'a', git: 'u', ref: '--help'") == "puppetfile-value");
  CHECK(first_puppetfile_problem("mod 'a', git: 'u', default_branch: '-b'") == "puppetfile-value");
  CHECK(first_puppetfile_problem("mod 'a', git: 'u', install_path: '../up'") == "puppetfile-outside");
  CHECK(first_puppetfile_problem("mod '../a', git: 'u'") == "puppetfile-name");
  CHECK(first_puppetfile_problem("# Modules\rmod 'a/b'\r") == "puppetfile-line-ends");
  CHECK(first_puppetfile_problem("mod 'a'") == "puppetfile-name");
  CHECK(first_puppetfile_problem("mod 'a/b', tag: 'v1'") == "puppetfile-option");
  CHECK(first_puppetfile_problem("mod 'a/b', 'newest'") == "puppetfile-version");
  CHECK(first_puppetfile_problem("mod 'a', svn: 'u'") == "puppetfile-unsupported");
  CHECK(first_puppetfile_problem("mod('a', git: 'u'\n tag: 'v1')") == "puppetfile-comma");
}

TEST_CASE("ranges take librarian-puppet's forms") {
  const auto includes = [](std::string_view range, std::string_view version) {
    const std::optional<VersionRange> parsed = VersionRange::parse(range);
    return parsed && parsed->includes(version);
  };
  CHECK(includes("~> 0.2", "0.9.0"));
  CHECK_FALSE(includes("~> 0.2", "1.0.0"));
  CHECK(includes("~> 4.25.1", "4.25.9"));
  CHECK_FALSE(includes("~> 4.25.1", "4.26.0"));
  CHECK(includes("< 2.0.0, >= 1.0", "1.5.0"));
  CHECK_FALSE(includes("", "master"));
}

TEST_CASE("a URL loses its secret and nothing else") {
  CHECK(public_git_url("https://me:secret@host/a@b.git") == "https://host/a@b.git");
  CHECK(public_git_url("https://token@host/a.git") == "https://host/a.git");
  CHECK(public_git_url("ssh://git@host:22/a.git") == "ssh://git@host:22/a.git");
  CHECK(public_git_url("git@host:a.git") == "git@host:a.git");
}

}  // namespace bunraku
