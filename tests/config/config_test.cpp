#include "harness/config/config.hpp"

#include <random>

#include "harness/config/points.hpp"
#include "harness/support/text.hpp"
#include "tests/expect.hpp"
#include "variants/catalog.hpp"

namespace warpsweep {
namespace {

using Labels = std::vector<std::string>;

Labels labels_of(const std::string& text, const std::vector<std::string>& words = {}) {
  static const Catalog catalog = builtin_catalog();
  Labels labels;
  for (const Point& point : points_of(parse_config(catalog, text, "c.json", words).sweeps, LabelFilter(""))) {
    labels.push_back(label(point));
  }
  return labels;
}

std::string one_sweep(const std::string& members) {
  return R"({"sweeps": [{"algorithm": "scan", )" + members + "}]}";
}

TEST(Config, ListsSweepAndListsOfObjectsPair) {
  EXPECT_EQ(
      labels_of(one_sweep(R"("variants": "vendor", "problem": [{"n": [1, 2]}, {"n": 3, "dtype": "f32"}])")),
      (Labels{"scan/vendor n=1 kind=inclusive dtype=i32", "scan/vendor n=2 kind=inclusive dtype=i32",
              "scan/vendor n=3 kind=inclusive dtype=f32"}));
}

TEST(Config, AVariantTakesTheParamsThatItHas) {
  const std::string problem = " n=5 kind=inclusive dtype=i32";
  EXPECT_EQ(labels_of(one_sweep(
                R"("problem": {"n": 5}, "params": {"block": 64, "coarsen": {"from": 1, "to": 6, "step": 2}},
      "variants": ["naive", "coarsened", {"name": "tuned", "params": {"coarsen": "auto"}}, "vendor"],
      "where": ["coarsen > 1"])")),
            (Labels{"scan/naive" + problem + " block=64", "scan/coarsened" + problem + " block=64 coarsen=3",
                    "scan/coarsened" + problem + " block=64 coarsen=5",
                    "scan/tuned" + problem + " block=64 coarsen=auto", "scan/vendor" + problem}));
}

TEST(Config, AProblemsPointsComeOnceAndTogether) {
  const Labels labels = labels_of(R"({"sweeps": [
      {"algorithm": "scan", "variants": "vendor", "problem": {"n": [1, 2, 1]}},
      {"algorithm": "scan", "variants": ["tuned", "vendor"], "problem": {"n": 1}}]})");
  ASSERT_EQ(labels.size(), 3);
  EXPECT_TRUE(labels[1].starts_with("scan/tuned n=1 "));
}

TEST(Config, TakesFilesAsPeopleTypeThem) {
  const Labels clean =
      labels_of(one_sweep(R"("problem": {"n": 1000000, "kind": "exclusive"}, "params": {"block": 1024})"));
  EXPECT_EQ(
      clean,
      labels_of(
          "\xef\xbb\xbf// a comment\r\n{\"Sweeps\": [{\"ALGORITHM\": \"Scan\", /* another */\r\n"
          R"("problem": {"N": 1e6, "kind": " Exclusive"}, "params": {"block": "1024"}, "where": []}]})"));
}

TEST(Config, TheCommandLineWins) {
  EXPECT_EQ(labels_of(one_sweep(R"("problem": {"n": 5}, "params": {"coarsen": 2})"),
                      {"N=2^4", "variants=naive", "block=32,64"}),
            (Labels{"scan/naive n=16 kind=inclusive dtype=i32 block=32",
                    "scan/naive n=16 kind=inclusive dtype=i32 block=64"}));
  const std::string config = one_sweep(R"("variants": "naive")");
  EXPECT_REFUSED(labels_of(config, {"blok=3"}), InputError, "did you mean \"block\"");
  EXPECT_REFUSED(labels_of(config, {"coarsen=3"}), InputError, "unknown key \"coarsen\"");
  EXPECT_REFUSED(labels_of(config, {"n=0"}), InputError, "n=0: expected a whole number from 1");
  EXPECT_REFUSED(labels_of(config, {"n"}), InputError, "expected KEY=VALUE");
}

TEST(Config, ErrorsNameThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n\n\"params\": {\"blok\": 1}",
       R"(c.json:3: sweeps[0].params.blok: unknown param "blok"; did you mean "block"?)"},
      {"\"problem\": {\"n\": [1,\n0\n]}", "c.json:2: sweeps[0].problem.n[1]: expected a whole number from 1"},
      {"\"problem\": {\"n\": 1,\n\"n\": 2}", "c.json:2: sweeps[0].problem.n: this key is repeated"},
      {R"("problem": {"n": 1, "N": 2})", "sweeps[0].problem.N: this key is repeated"},
      {R"("problem": {"n": 1.5})", "a whole number"},
      {R"("problem": {"n": []})", "this list is empty"},
      {R"("problem": {"kind": "exclusiv"})", R"(did you mean "exclusive"?)"},
      {R"("variants": ["naive"], "params": {"coarsen": 2})", R"(unknown param "coarsen")"},
      {R"("variants": ["shard"])", R"(did you mean "shared"?)"},
      {R"("varients": [])", R"(did you mean "variants"?)"},
      {R"("where": "blk > 1")", R"(sweeps[0].where: unknown name "blk")"},
      {R"x("where": ["1 / (block - 128)"])x", "sweeps[0].where[0]: division by zero"},
      {R"("params": {"block": {"from": 1, "to": 9, "times": 1}})", "times: expected a whole number from 2"},
      {R"("inputs": {"values": "missing.png"})",
       "sweeps[0].inputs.values: cannot read missing.png: No such file"},
      {"\n\"problem\": {,}", "c.json:2: not valid JSON"},
      {"\"problem\": " + std::string(70, '['), "nesting is limited to 64"},
      {R"("problem": {"n": {"from": 1, "to": 1e12}})", "a million points"},
      {R"("problem": {"n": {"from": 1, "to": 9999}}, "params": {"block": {"from": 1, "to": 9999}})",
       "a million points"},
  };
  for (const auto& [members, words] : cases) EXPECT_REFUSED(labels_of(one_sweep(members)), InputError, words);
  EXPECT_REFUSED(labels_of("{}"), InputError, "the key \"sweeps\" is missing");
  EXPECT_REFUSED(labels_of(""), InputError, "not valid JSON");
}

TEST(Config, KeysThatDoNotFitAreRefusedUnlessWhereRulesThemOut) {
  const std::string start = R"({"sweeps": [{"algorithm": "conv2d", "variants": "tuned",
      "problem": {"width": [3, 9], "mode": "valid"})";
  EXPECT_REFUSED(labels_of(start + "}]}"), InputError, "sweeps[0]: mode=valid needs a filter no larger");
  EXPECT_EQ(labels_of(start + R"(, "where": "width >= filter_width"}]})").size(), 1);
}

TEST(Config, DamagedTextIsAConfigOrAnInputError) {
  const std::string clean = one_sweep(R"("variants": [{"name": "tuned"}], "problem": {"n": ["2^4", 7]},
      "params": {"block": {"from": 32, "to": 64, "times": 2}}, "where": ["block > n"])");
  const std::string letters = "{}[]\",:01e-^ntx\\\xc3";
  std::mt19937 random(3);
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = clean;
    text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
    try {
      labels_of(text);
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string(error.what()).starts_with("c.json")) << error.what();
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace warpsweep
