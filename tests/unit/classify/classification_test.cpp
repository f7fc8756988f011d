#include "classify/classification.h"

#include "facts/facts.h"
#include "scratch_directory.h"

namespace bunraku {
namespace {

Classification classified_by(const std::string& script, std::string_view node = "web1") {
  const ScratchDirectory directory;
  Settings settings;
  settings.set("node_terminus", "exec");
  settings.set("external_nodes", directory.put("enc", "#!/bin/sh\n" + script, 0755) + "  first");
  Facts facts;
  return Classifier(settings).classify(node, facts);
}

}  // namespace

TEST_CASE("an external classifier gives classes, parameters and an environment") {
  const Classification answer = classified_by(
      R"(echo "{classes: {web: {port: 80}, base: }, parameters: {asked: $1 $2}, environment: test}")", "a;b");
  REQUIRE(answer.classes.size() == 2);
  CHECK(answer.classes[0].parameters.as_hash().get("port").as_integer() == 80);
  CHECK(answer.classes[1].parameters.is_undef());
  CHECK(answer.parameters.get("asked").as_string() == "first a;b");
  CHECK(answer.environment == "test");
  CHECK(classified_by("echo ':classes: [one, two]'").classes.at(1).name == "two");
}

TEST_CASE("a classifier that fails or talks nonsense is an error, not an empty answer") {
  CHECK(thrown_name([] { classified_by("echo 'classes: []'; exit 1"); }) == "classifier-failed");
  CHECK(thrown_name([] { classified_by("echo"); }) == "node-not-found");
  CHECK(thrown_name([] { classified_by("echo '[web]'"); }) == "classifier-output");
  CHECK(thrown_name([] { classified_by("echo 'classes: {web: 80}'"); }) == "classifier-output");
  CHECK(thrown_name([] { classified_by("echo '{}'", "--help"); }) == "node-name");
}

}  // namespace bunraku
