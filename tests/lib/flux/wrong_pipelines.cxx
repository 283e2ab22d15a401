// Must not compile: see wrong_pipelines.cmake.

#include <memory>
#include <string>

#include "tandem/flux/all.hpp"

using namespace tandem::flux;

void mistakes() {
  // error: the function cannot be called with this item type
  range(0, 3) | map([](const std::string& s) { return s; }) | take(1) | subscribe();
  // error: the function must return a publisher
  range(0, 3) | flat_map([](int x) { return x; }) | collect_list() | block();
  // error: the left side of | is not a publisher
  std::string("abc") | take(1) | subscribe();
  // error: the pipeline's item type is not this Flux's
  const Flux<std::string> texts = range(0, 3);
  // error: a Mono has at most one item
  const Mono<int> one = range(0, 3);
  // error: the sources must have one item type
  merge(range(0, 3), never<char>()) | subscribe();
  // error: the fallback must be a publisher of the same item type
  range(0, 3) | switch_if_empty(just('a')) | subscribe();
  // error: a move-only publisher cannot run twice
  just(std::make_unique<int>()) | repeat() | subscribe();
  // error: a subscriber needs on_subscribe
  range(0, 3) | subscribe_with(42);
}
