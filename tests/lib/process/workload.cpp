// Uses a known amount of each thing that a Meter measures. Each argument is one step.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace {

void compute_200ms() {
  for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 5;) {
  }
}

pthread_t start_thread(void (*work)()) {
  pthread_t thread{};
  const auto call = [](void* function) -> void* {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_create(&thread, nullptr, call, reinterpret_cast<void*>(work));
  return thread;
}

void announce_and_await(const sigset_t& signals) {
  std::puts("waiting");
  std::fflush(stdout);
  int number = 0;
  sigwait(&signals, &number);
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::size_t block_size = std::size_t{64} << 20;
  sigset_t go;
  sigemptyset(&go);
  sigaddset(&go, SIGUSR1);
  sigprocmask(SIG_BLOCK, &go, nullptr);
  void* block = nullptr;
  for (int index = 1; index < argc; ++index) {
    const auto is = [&](const char* step) { return std::strcmp(argv[index], step) == 0; };
    if (is("wait")) announce_and_await(go);
    if (is("compute")) compute_200ms();
    if (is("compute-on-thread")) pthread_join(start_thread(compute_200ms), nullptr);
    if (is("compute-in-child")) {
      if (fork() == 0) {
        compute_200ms();
        _exit(0);
      }
      wait(nullptr);
    }
    if (is("idle-thread")) start_thread([] { sleep(60); });
    if (is("idle-child") && fork() == 0) _exit(static_cast<int>(sleep(60)));
    if (is("nap-100-times")) {
      for (int nap = 0; nap < 100; ++nap) usleep(500);
    }
    if (is("allocate")) {
      block = mmap(nullptr, block_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      std::memset(block, 1, block_size);
    }
    if (is("free")) munmap(block, block_size);
  }
}
