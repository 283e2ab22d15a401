#include "tandem/process/child.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

namespace tandem::process {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Launch shell(const std::string& script) { return {{"sh", "-c", script}}; }
bool exists(const std::string& pid) { return ::kill(std::stoi(pid), 0) == 0; }

TEST(Child, GivesBothStreamsAndTheStatus) {
  const Finished finished = run(shell("echo out; printf 'err\\r\\nlast' >&2; exit 3"), 60s);
  EXPECT_EQ(finished.output, "out\nerr\nlast\n");
  EXPECT_EQ(finished.exit.describe(), "exited with status 3");
}

TEST(Child, NamesTheSignalThatKilledIt) {
  EXPECT_THAT(run(shell("kill -TERM $$"), 60s).exit.describe(), HasSubstr("signal 15"));
}

TEST(Child, NamesAProgramThatCannotStart) {
  EXPECT_THAT([] { Child({{"./no-such-program"}}); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("no-such-program: No such")));
}

TEST(Child, InheritsNoDescriptors) {
  const int open_file = ::open("/dev/null", O_RDONLY);
  EXPECT_EQ(run(shell("ls /proc/$$/fd; true"), 60s).output, "0\n1\n2\n");
  ::close(open_file);
}

TEST(Child, TakesItsFolderEnvironmentAndCpus) {
  Launch launch = shell("pwd; echo $WORD; grep Cpus_allowed_list /proc/self/status");
  launch.directory = "/proc";
  launch.environment = {"WORD=hello"};
  launch.cpus = {::sched_getcpu()};
  EXPECT_EQ(run(launch, 60s).output,
            "/proc\nhello\nCpus_allowed_list:\t" + std::to_string(launch.cpus[0]) + "\n");
}

TEST(Child, SplitsAnEndlessLine) {
  Child child({{"cat", "/dev/zero"}});
  EXPECT_EQ(child.read_line(60s).value().size(), 64 << 10);
}

TEST(Child, ADaemonEndsWithTheObject) {
  std::string daemon;
  {
    Child child(shell("setsid sh -c 'echo $$; exec sleep 60' &"));
    daemon = child.read_line(60s).value();
    EXPECT_TRUE(child.wait(60s).value().succeeded());
    EXPECT_FALSE(child.wait_for_tree(10ms));
    EXPECT_TRUE(exists(daemon));
  }
  EXPECT_FALSE(exists(daemon));
}

TEST(Child, TheKeeperDoesNotAnswerToOurName) {
  const Launch names = shell("cat /proc/$PPID/comm /proc/$PPID/cmdline | tr -d '\\0'");
  EXPECT_EQ(run(names, 60s).output, "keeper\nkeeper\n");
}

TEST(Child, StopAsksFirst) {
  Child child(shell("trap 'exit 7' TERM; echo ready; while sleep 0.05; do :; done; exit 7"));
  ASSERT_EQ(child.read_line(60s), "ready");
  child.stop(60s);
  EXPECT_EQ(child.wait(0s).value().status, 7);
}

TEST(Child, StopKillsWhatWillNotEnd) {
  Child child(shell("trap '' TERM; echo ready; sleep 60; true"));
  ASSERT_EQ(child.read_line(60s), "ready");
  child.stop(20ms);
  EXPECT_EQ(child.wait(0s).value().signal, SIGKILL);
}

TEST(Child, RunKillsAtItsLimit) { EXPECT_EQ(run({{"sleep", "60"}}, 20ms).exit.signal, SIGKILL); }

TEST(Child, FindsProgramsOnThePath) {
  EXPECT_EQ(find_program("sh").value().filename(), "sh");
  EXPECT_EQ(find_program("no-such-program"), std::nullopt);
}

}  // namespace
}  // namespace tandem::process
