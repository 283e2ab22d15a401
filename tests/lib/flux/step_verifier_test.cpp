#include "common.hpp"

namespace tandem::flux::test {
namespace {

std::string complaint(StepVerifier<Counted>& script) {
  try {
    script.within(10ms).verify();
  } catch (const VerificationError& error) {
    return error.what();
  }
  return "none";
}

TEST(StepVerifier, NamesTheStepThatFails) {
  EXPECT_EQ(complaint(StepVerifier(naturals(2)).expect_next(0, 5).expect_complete()),
            "step 2: expected item 5, but got item 1");
  EXPECT_EQ(complaint(StepVerifier(naturals(1)).expect_complete()),
            "step 1: expected completion, but got item 0");
  EXPECT_EQ(complaint(StepVerifier(failing()).expect_complete()),
            "step 1: expected completion, but got the error \"boom\"");
  EXPECT_EQ(complaint(StepVerifier(naturals(2), 1).expect_next_count(2).expect_complete()),
            "step 1: expected an item, but got nothing");
  EXPECT_EQ(complaint(StepVerifier(naturals(1)).expect_no_event(1ms).then_cancel()),
            "step 1: expected no signal, but got item 0");
}

TEST(StepVerifier, ChecksAnErrorsTypeAndText) {
  EXPECT_EQ(complaint(StepVerifier(failing()).expect_error<Boom>("oo")), "none");
  EXPECT_NE(complaint(StepVerifier(failing()).expect_error<TimeoutError>()), "none");
  EXPECT_NE(complaint(StepVerifier(failing()).expect_error("bang")), "none");
}

TEST(StepVerifier, RefusesAScriptWithoutAnEnding) {
  EXPECT_NE(complaint(StepVerifier(naturals(1)).expect_next(0)), "none");
}

TEST(StepVerifier, StopsAnEndlessSource) {
  const auto is_one = [](int x) { return x == 1; };
  EXPECT_EQ(complaint(StepVerifier(naturals(2) | repeat())
                          .expect_next(0)
                          .expect_next_matches(is_one)
                          .then_cancel()),
            "none");
}

}  // namespace
}  // namespace tandem::flux::test
