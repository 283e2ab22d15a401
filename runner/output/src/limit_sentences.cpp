#include "sentences.hpp"

namespace tandem::runner {
namespace {

std::string_view generator_fault(GeneratorLimit limit) {
  if (limit == GeneratorLimit::cpu) return "it ran out of CPU";
  if (limit == GeneratorLimit::open_files) return "it ran out of open files";
  if (limit == GeneratorLimit::local_ports) return "it ran out of local ports";
  return "it could not keep its schedule";
}

struct LimitWords {
  std::string operator()(const evidence::BusyBackend& found) const {
    return fmt::format("{} was held back by the backend: {} CPU was {} busy.", arm,
                       found.with_generator ? "with the generator on it too, its" : "its",
                       words::percent(found.share));
  }

  std::string operator()(const evidence::BusyGenerator& found) const {
    return fmt::format("{} was held back by the load generator: {}{}.", arm,
                       generator_fault(found.limit), cpu_aside);
  }

  std::string operator()(const evidence::OtherProcesses& found) const {
    return fmt::format("{} was held back by other processes, which used {} of its CPUs.", arm,
                       words::percent(found.share));
  }

  std::string operator()(const evidence::BusyCpu& found) const {
    const std::string fact =
        fmt::format("{} was limited by its CPU: it used {} of {}{}, at {} a request.", arm,
                    words::percent(*limit.cpu_share), words::count(found.cores, "core"),
                    found.only_at_peak ? " over the whole window" : "",
                    words::seconds(found.cpu_s_per_request));
    if (!found.cores_needed) {
      return fmt::format("{} Each core carries {}.", fact,
                         words::rate(1 / found.cpu_s_per_request));
    }
    const std::string demand = load.peak_rate
                                   ? fmt::format("The {} asked for", words::rate(*load.peak_rate))
                                   : fmt::format("Serving the {} without a queue", connections);
    return fmt::format("{} {} would need about {:.1f} cores.", fact, demand, *found.cores_needed);
  }

  std::string operator()(const evidence::FullPool& found) const {
    const std::string fact = fmt::format(
        "{} was limited by {}: it was {} busy, and requests waited {} for it. By Little's law,",
        arm,
        found.resource
            ? fmt::format("the resource {}, of size {}", *found.resource, words::whole(found.size))
            : "its pool of " + words::count(found.size, "worker"),
        words::percent(found.share), words::seconds(found.wait_s));
    if (load.peak_rate) {
      return fmt::format("{} {} that each hold it for {} need a size of at least {}.", fact,
                         words::rate(*load.peak_rate), words::seconds(found.held_s),
                         words::whole(*found.size_needed));
    }
    const std::string rule =
        fmt::format("{} each 1,000 requests/s need {}", fact, words::number(1000 * found.held_s));
    if (!found.size_needed) return rule + ".";
    return fmt::format("{}; serving the {} without a queue would take {}.", rule, connections,
                       words::whole(*found.size_needed));
  }

  std::string operator()(const evidence::HeldWorkers& found) const {
    return fmt::format(
        "{} was limited by its pool of {}: {}.", arm, words::count(found.size, "worker"),
        found.slow_clients ? "each slow client holds one, so it needs a size above " +
                                 words::whole(*found.slow_clients)
                           : "all were held, and none finished a request in the window");
  }

  std::string operator()(const evidence::AtCeiling& found) const {
    return fmt::format("{} was limited by a pool: it served {}, and {} allow {}.", arm,
                       words::rate(found.served_rps), ceiling_words(found.ceiling),
                       words::rate(found.ceiling.rps));
  }

  std::string operator()(const evidence::BlockedLoop& found) const {
    return fmt::format("{} was limited by a blocked event loop: its timers fired {} late{}.", arm,
                       words::microseconds(found.lag_us), cpu_aside);
  }

  std::string operator()(const evidence::SlowConsumers& found) const {
    return fmt::format(
        "{} was limited by its consumers: they finished {} of the {} messages sent each second, "
        "and the backlog reached {}.",
        arm, words::number(found.finished_per_s), words::number(found.sent_per_s),
        words::number(found.peak_backlog));
  }

  std::string operator()(const evidence::KeptUp& found) const {
    if (load.mean_rate) {
      return fmt::format("{} kept up with the {} asked for{}.", arm, words::rate(*load.mean_rate),
                         cpu_aside);
    }
    return fmt::format("{} kept up with its {}: replies took {}, {}{}.", arm, connections,
                       words::microseconds(found.latency_us),
                       found.near_least ? "little more than the least possible"
                                        : "against a think time of " + words::seconds(load.think_s),
                       cpu_aside);
  }

  std::string operator()(const evidence::WrongReplies& found) const {
    return fmt::format("{} answered {} of the requests with a wrong status or body{}.", arm,
                       words::percent(found.share),
                       found.route ? fmt::format(": {} got {}", *found.route, *found.status)
                                   : "; its log may say why");
  }

  std::string operator()(const evidence::NotSteady& found) const {
    return fmt::format("{} had not settled after {} of warm-up, so its figures are no capacity.",
                       arm, words::seconds(found.warmup_s));
  }

  std::string operator()(const evidence::NoCause& found) const {
    return fmt::format(
        "The measurements show no cause for the figures of {}: the generator kept up{}.{}", arm,
        limit.cpu_share ? cpu_aside : ", and a URL's own CPU and pools cannot be seen",
        found.waited_for_connection
            ? fmt::format(" Requests did wait for one of the load's {}.", connections)
            : "");
  }

  const std::string& arm;
  const Limit& limit;
  const LoadPlan& load;
  std::string connections = words::count(load.connections, "connection");
  std::string cpu_aside =
      limit.cpu_share ? ", with the server's CPU " + words::percent(*limit.cpu_share) + " busy"
                      : "";
};

}  // namespace

std::string limit_sentence(const std::string& arm, const Limit& limit, const LoadPlan& load) {
  return std::visit(LimitWords{arm, limit, load}, limit.evidence);
}

std::string ceiling_words(const Ceiling& ceiling) {
  const auto over = [&](std::string_view noun, const std::string& time = "") {
    return words::count(ceiling.size, noun) + " over " + words::seconds(ceiling.seconds) + time;
  };
  using enum Ceiling::Kind;
  // clang-format off
  switch (ceiling.kind) {
    case rate: return "the rate asked for";
    case cores: return over("core", " of computing");
    case connections: return over("connection");
    case streams: return over("stream");
    case workers: return over("worker");
    case loops: return over("loop", " on the loop");
    case loops_querying: return over("loop", " of queries on the loop");
    case offload_threads: return over("offload thread");
    case client_connections: return over("client connection", " of calls");
    case database_connections: return over("database connection");
    case resource: return over("unit", " of holding " + ceiling.name);
    case described: break;
  }
  // clang-format on
  return ceiling.name;
}

}  // namespace tandem::runner
