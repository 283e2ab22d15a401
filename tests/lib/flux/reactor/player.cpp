// Plays each line of standard input, a pipeline and a script as cases.py writes them, in virtual
// time, and prints a line of the signals. Player.java does the same with Reactor.

#include <chrono>
#include <functional>
#include <iostream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "tandem/flux/all.hpp"

namespace {

using namespace tandem::flux;
using Numbers = Flux<int>;
using Inner = std::function<Numbers(int)>;
using Ms = std::chrono::milliseconds;

int mix(int a, int b) { return (31 * a + b) % 1000; }
int digest(const std::vector<int>& list) {
  return std::accumulate(list.begin(), list.end(), 1, mix);
}
int narrow(std::int64_t x) { return static_cast<int>(x); }

/// Reads `NAME A B TIME COUNT`, and then that many publishers.
class Reader {
 public:
  Reader(std::istream& in, Scheduler& clock) : in_(in), clock_(clock) {}

  Numbers read() {
    std::string name;
    int a = 0, b = 0, ms = 0, count = 0;
    in_ >> name >> a >> b >> ms >> count;
    std::vector<Numbers> parts(count);
    for (Numbers& part : parts) part = read();
    if (count == 0) return source(name, a, b, Ms(ms));
    if (count == 1) return transform(name, parts[0], a, b, Ms(ms));
    return combine(name, parts[0], parts[1], a, b, Ms(ms));
  }

 private:
  Numbers source(const std::string& name, int a, int b, Ms time) {
    if (name == "range") return range(a, b);
    if (name == "just") return just(a);
    if (name == "empty") return empty<int>();
    if (name == "never") return never<int>();
    if (name == "error") return error<int>(std::runtime_error("boom"));
    if (name == "delay") return delay(time, clock_) | map([a](Unit) { return a; });
    if (name == "interval") return interval(time, clock_) | map(narrow) | take(b);
    if (name == "context") {
      return defer_contextual(
          [](const Context& c) { return just(c.get<int>() ? *c.get<int>() : 0); });
    }
    throw std::invalid_argument("no source " + name);
  }

  Numbers transform(const std::string& name, const Numbers& in, int a, int b, Ms time) {
    const auto hit = [a](int x) { return x % (a + 1) == 0; };
    const auto miss = [hit](int x) { return !hit(x); };
    if (name == "map") return in | map([a](int x) { return mix(x, a); });
    if (name == "throw") {
      return in | map([a](int x) { return x % 7 == a ? throw std::runtime_error("thrown") : x; });
    }
    if (name == "filter") return in | filter(miss);
    if (name == "take") return in | take(b);
    if (name == "take_while") return in | take_while(miss);
    if (name == "take_until") return in | take_until(hit);
    if (name == "take_last") return in | take_last(b);
    if (name == "take_time") return in | take(time, clock_);
    if (name == "skip") return in | skip(b);
    if (name == "skip_time") return in | skip(time, clock_);
    if (name == "next") return in | next();
    if (name == "distinct") return in | distinct([a](int x) { return x % (a + 1); });
    if (name == "distinct_until_changed") return in | distinct_until_changed(hit);
    if (name == "sort") return in | sort();
    if (name == "scan") return in | scan(mix);
    if (name == "scan_seeded") return in | scan(a, mix);
    if (name == "reduce") return in | reduce(mix);
    if (name == "count") return in | count() | map(narrow);
    if (name == "all") return in | all(miss) | map(narrow);
    if (name == "any") return in | any(hit) | map(narrow);
    if (name == "collect") {
      return in | collect(std::vector<int>(), [](auto& list, int x) { list.push_back(x); }) |
             map(digest);
    }
    if (name == "buffer") return in | buffer(a) | map(digest);
    if (name == "buffer_timeout") {
      return Numbers(in | buffer_timeout(a, time, clock_) | map(digest)) | on_backpressure_buffer();
    }
    if (name == "window") return flattened(in | window(a));
    if (name == "group_by")
      return flattened(in | group_by(hit) | map([](Numbers group) { return group; }));
    if (name == "flat_map_iterable")
      return in | flat_map_iterable([](int x) { return std::vector<int>(x % 3, x); });
    if (name == "start_with") return in | start_with(a, b);
    if (name == "default_if_empty") return in | default_if_empty(a);
    if (name == "on_error_return") return in | on_error_return(a);
    if (name == "retry") return in | retry(a % 3);
    if (name == "repeat") return in | repeat(a % 3);
    if (name == "timeout") return in | timeout(time, clock_);
    if (name == "delay_elements") return in | delay_elements(time, clock_);
    if (name == "sample") return in | sample(time, clock_);
    if (name == "on_backpressure_buffer") return in | on_backpressure_buffer();
    if (name == "on_backpressure_drop") return in | on_backpressure_drop();
    if (name == "on_backpressure_latest") return in | on_backpressure_latest();
    if (name == "limit_rate") return in | limit_rate(a);
    if (name == "publish_on") return in | publish_on(clock_, a);
    // Virtual time has one thread, on which Reactor passes every request on directly.
    if (name == "subscribe_on") return in | subscribe_on(clock_, Requests::direct);
    if (name == "share") return shared(in | share(), b, time);
    if (name == "cache") return shared(in | cache(), b, time);
    if (name == "replay") return shared((in | replay(a)).auto_connect(), b, time);
    if (name == "context_write") {
      return in | context_write([a](const Context& c) {
               return c.with(mix(c.get<int>() ? *c.get<int>() : 0, a));
             });
    }
    throw std::invalid_argument("no operator " + name);
  }

  Numbers combine(const std::string& name, const Numbers& in, const Numbers& other, int a, int b,
                  Ms time) {
    const Inner inner = [other](int x) -> Numbers {
      return other | map([x](int y) { return mix(x, y); });
    };
    if (name == "concat") return concat(in, other);
    if (name == "merge") return merge(in, other);
    if (name == "zip") return zip(mix, in, other);
    if (name == "combine_latest") return combine_latest(mix, in, other);
    if (name == "first") return first(in, other);
    if (name == "then") return in | then(other);
    if (name == "switch_if_empty") return in | switch_if_empty(other);
    if (name == "on_error_resume")
      return in | on_error_resume([other](const Error&) { return other; });
    if (name == "timeout_fallback") return in | timeout(time, clock_, other);
    if (name == "flat_map") return in | flat_map(inner, a, b + 1);
    if (name == "flat_map_sequential") return in | flat_map_sequential(inner, a, b + 1);
    if (name == "concat_map") return in | concat_map(inner);
    if (name == "switch_map") return in | switch_map(inner);
    if (name == "using_when") {
      return using_when(Numbers(in | next()), inner,
                        [this, time](int) { return delay(time, clock_); });
    }
    throw std::invalid_argument("no combination " + name);
  }

  /// For an odd `b`, a second subscriber comes later.
  Numbers shared(const Numbers& in, int b, Ms time) {
    return b % 2 == 0 ? in : zip(mix, in, Numbers(delay(time, clock_) | then(in)));
  }

  /// Each part's items, summed up as they come.
  static Numbers flattened(const Flux<Numbers>& parts) {
    return parts | flat_map([](Numbers part) -> Numbers { return std::move(part) | scan(mix); });
  }

  std::istream& in_;
  Scheduler& clock_;
};

/// Notes each signal with its time, and may ask for one more after each item.
struct Recorder {
  VirtualTime& clock;
  std::ostream& out;
  Subscription subscription;
  Demand first = 0;
  bool refills = false;

  void note(const std::string& signal) {
    out << signal << '@' << std::chrono::duration_cast<Ms>(clock.elapsed()).count() << ' ';
  }

  void on_subscribe(const Subscription& given) {
    subscription = given;
    if (first != 0) given.request(first);
  }

  void on_complete() { note("complete"); }

  void on_next(int item) {
    note(std::to_string(item));
    if (refills) subscription.request(1);
  }

  void on_error(const Error& error) {
    if (holds<TimeoutError>(error)) return note("timeout");
    note(holds<OverflowError>(error) ? "overflow" : message_of(error));
  }
};

void play(std::istream& in, std::ostream& out) {
  VirtualTime clock;
  Reader reader(in, clock);
  const Numbers pipeline = reader.read();
  Recorder recorder{clock, out};
  std::string step;
  for (Demand n = 0; in >> step >> n; out << "| ") {
    if (step == "subscribe") recorder.first = n, pipeline | subscribe_with(&recorder);
    if (step == "request") recorder.subscription.request(n);
    if (step == "refill") recorder.refills = true;
    if (step == "cancel") recorder.subscription.cancel();
    clock.advance_by(Ms(step == "wait" ? n : 0));
  }
  recorder.subscription.cancel();
  clock.advance_by(std::chrono::hours(100));  // lets releases end
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line); std::cout << '\n') {
    std::istringstream in(line);
    if (const Error error = detail::attempt([&] { play(in, std::cout); })) {
      std::cerr << line << ": " << message_of(error) << '\n';
      return 1;
    }
  }
}
