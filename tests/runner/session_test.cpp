#include "tandem/runner/session.hpp"

#include <fstream>
#include <sstream>

#include "synthetic.hpp"
#include "tandem/results/json.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

/// A run with a made-up clock, whose executor takes 10 s for each trial.
class Session : public testing::Test, public Executor {
 protected:
  ~Session() override { remove_all(path_); }

  void run(std::span<const Slot> round, TrialObserver& observer) override {
    for (const Slot& slot : round) {
      interrupted_ = ran_.size() == interrupt_after_;
      if (!observer.keep_going()) return;
      observer.save(slot, outcome_of(slot));
    }
  }

  Outcome outcome_of(const Slot& slot) {
    EXPECT_EQ(std::ranges::count(read("trials.jsonl"), '\n'), ran_.size());
    ran_.push_back(slot);
    now_ += 10;
    if (slot.round == 3 && spoiling_) return Outcome{Status::spoiled, "ssh got no shell"};
    if (slot.round == 2 && slot.arm == new_arm)
      return Outcome{Status::failed, "crashed\nlast words"};
    return measured(serving(1000.1));
  }

  Results go(RunFolder::Mode mode, std::size_t interrupt_after = SIZE_MAX) {
    interrupt_after_ = interrupt_after;
    interrupted_ = false;
    RunFolder folder(path_, plan_, mode, provenance_);
    const auto write = [this](std::string_view text) { shown_ += text; };
    run_trials(folder, *this, provenance_, {write, [this] { return now_; }, columns_},
               interrupted_);
    return folder.results();
  }

  void expect_refusal(RunFolder::Mode mode, const std::string& words) {
    const std::string before = read("plan.json") + read("trials.jsonl");
    EXPECT_THAT([&] { go(mode); }, testing::ThrowsMessage<spec::UsageError>(HasSubstr(words)));
    EXPECT_EQ(read("plan.json") + read("trials.jsonl"), before);
  }

  std::string read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(path_ / name).rdbuf()).str();
  }

  std::filesystem::path path_ = testing::TempDir() + "tandem-session-" + std::to_string(getpid());
  Plan plan_ = two_arms("goodput", 3);
  Provenance provenance_;
  bool spoiling_ = false;
  std::optional<std::size_t> columns_;
  std::vector<Slot> ran_;
  std::string shown_;
  double now_ = 0;
  std::size_t interrupt_after_ = 0;
  std::atomic<bool> interrupted_ = false;
};

TEST_F(Session, GoesOnAfterAFailedTrial) {
  const Results results = go(RunFolder::Mode::fresh);
  EXPECT_TRUE(results.complete);
  EXPECT_EQ(results.trials.failed, 1);
  EXPECT_THAT(shown_, HasSubstr("round 2 of 3, new: FAILED: crashed\n    | last words\n"));
}

TEST_F(Session, LearnsHowLongTrialsTake) {
  go(RunFolder::Mode::fresh);
  EXPECT_THAT(shown_, HasSubstr("Running 6 trials: about 18s."));
  EXPECT_THAT(shown_, HasSubstr("[2/6] 40s left"));
  EXPECT_THAT(shown_, Not(HasSubstr("\x1b")));
}

TEST_F(Session, RedrawsOneLineOnATerminal) {
  columns_ = 21;
  go(RunFolder::Mode::fresh);
  EXPECT_THAT(shown_, HasSubstr("\r\x1b[K[1/6] 18s left: shop\r"));
  EXPECT_THAT(shown_, testing::EndsWith("\r\x1b[K"));
}

TEST_F(Session, ResumesWithTheStoredSeedPastATornLine) {
  const std::vector<Slot> order = schedule(plan_);
  EXPECT_FALSE(go(RunFolder::Mode::fresh, 3).complete);
  std::ofstream(path_ / "trials.jsonl", std::ios::app) << R"({"scenario": "sh)";
  plan_.seed = 99;
  const Results results = go(RunFolder::Mode::resume);
  EXPECT_TRUE(ran_ == order);
  EXPECT_THAT(results.notes, ElementsAre(HasSubstr("resumed")));
  EXPECT_TRUE(go(RunFolder::Mode::resume).complete);
  EXPECT_EQ(ran_.size(), 6);
}

TEST_F(Session, ResultsOfAKilledRunAreMadeFromItsFiles) {
  const Results results = go(RunFolder::Mode::fresh, 5);
  complete_results(path_);
  EXPECT_EQ(read("results.json"), to_json(results));
  EXPECT_EQ(read("results.csv"), to_csv(results));
}

TEST_F(Session, NeverOverwritesOrMixesRuns) {
  go(RunFolder::Mode::fresh, 2);
  expect_refusal(RunFolder::Mode::fresh, "already holds results");
  {
    const RunFolder running(path_, plan_, RunFolder::Mode::resume, provenance_);
    expect_refusal(RunFolder::Mode::resume, "another run");
  }
  std::ofstream(path_ / "trials.jsonl", std::ios::app) << "{}\n";
  expect_refusal(RunFolder::Mode::resume, "trials.jsonl:3");
  plan_.scenarios[0].resolved = "rounds = 4";
  expect_refusal(RunFolder::Mode::resume, "other settings");
}

TEST_F(Session, ResumingRunsSpoiledTrialsAgainButNotFailedOnes) {
  spoiling_ = true;
  EXPECT_EQ(go(RunFolder::Mode::fresh).trials.failed, 3);
  complete_results(path_);
  spoiling_ = false;
  const Results results = go(RunFolder::Mode::resume);
  EXPECT_EQ(ran_.size(), 8);
  EXPECT_EQ(results.trials.failed, 1);
  complete_results(path_);
  EXPECT_EQ(read("results.json"), to_json(results));
}

TEST_F(Session, ResumingRefusesOtherInputsAndSavesNone) {
  provenance_.inputs = "password=swordfish";
  go(RunFolder::Mode::fresh, 2);
  EXPECT_THAT(read("plan.json"), Not(HasSubstr("swordfish")));
  provenance_.inputs = "password=pike";
  expect_refusal(RunFolder::Mode::resume, "has changed");
}

TEST_F(Session, ResumingRefusesAChangedProgramButNotAGrownLog) {
  std::string program = "old";
  provenance_.programs = [&](const Slot&) {
    return FileStamps{{"./shop", program}, {"shop.log", std::to_string(now_)}};
  };
  go(RunFolder::Mode::fresh, 2);
  go(RunFolder::Mode::resume, 4);
  program = "new";
  expect_refusal(RunFolder::Mode::resume, "./shop has changed");
}

TEST_F(Session, AFinishedGateOnTheUsersServersIsNeverReplayed) {
  plan_.fail_if_worse = 0.1;
  plan_.scenarios[0].arms[new_arm].kind = spec::Arm::Kind::url;
  go(RunFolder::Mode::fresh);
  expect_refusal(RunFolder::Mode::resume, "it has finished");
}

TEST_F(Session, UnderAutoItResumesWhereItWas) {
  plan_.scenarios[0].budget_s = 600;
  EXPECT_FALSE(go(RunFolder::Mode::fresh, 3).complete);
  const Results results = go(RunFolder::Mode::resume);
  EXPECT_TRUE(results.complete);
  EXPECT_EQ(results.trials.finished, ran_.size());
  EXPECT_EQ(point_of(results).seconds, now_);
  EXPECT_EQ(comparison_of(results).verdict, Verdict::worse);
}

TEST_F(Session, DamagedResultsAreMadeAgain) {
  const std::string whole = to_json(go(RunFolder::Mode::fresh));
  for (const std::string& damaged :
       {whole.substr(0, 500), std::string(), std::string(R"({"complete": true})")}) {
    std::ofstream(path_ / "results.json") << damaged;
    complete_results(path_);
    EXPECT_EQ(read("results.json"), whole);
  }
}

TEST(Formats, NoTrialsAtAllStillGiveResults) {
  const Results results = with_sentences(analyse(two_arms(), {}), two_arms());
  EXPECT_THAT(to_text(results), HasSubstr("no round has finished"));
  EXPECT_THAT(to_json(results), HasSubstr(R"("goodput_rps": null)"));
}

TEST(Formats, NamesStayTextInASpreadsheet) {
  Plan plan = two_arms();
  plan.scenarios[0].title = "a \"b\", c";
  plan.scenarios[0].arms[new_arm].name = "=1+1";
  const std::string csv = to_csv(results_of(plan, serving(1000), serving(2000)));
  EXPECT_THAT(csv, HasSubstr("\nshop,\"a \"\"b\"\", c\",,'=1+1,old,goodput,better,2,2,2,"));
}

}  // namespace
}  // namespace tandem::runner
