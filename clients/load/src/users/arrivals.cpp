#include "arrivals.hpp"

#include "../schedule.hpp"

namespace tandem::load {

void Arrivals::add(Time due, double position) {
  const spec::LoadSpec& spec = context_.script.spec();
  const replay::Request* recorded = nullptr;
  if (spec.recording) {
    const double index = position - rehearsals_of(spec);
    recorded = index < 0 ? context_.script.take_harmless()
                         : &spec.recording->requests[static_cast<std::size_t>(index)];
    if (recorded == nullptr) return;
  }
  if (spare_.empty()) spare_.push_back(&users_.emplace_back(context_));
  User& user = *spare_.back();
  spare_.pop_back();
  user.forget();
  queue(user, due + user.begin_pass(recorded));
}

void Arrivals::queue(User& user, Time due) {
  if (user.is_in_pass() && due < context_.window.end) return waiting_.emplace(due, &user);
  spare_.push_back(&user);
}

void Arrivals::review(Time limit, Time now) {
  while (due() < limit) give_up(pop(), now);
  for (const auto& [user, outcome, at] : recorder_.answered())
    queue(*user, at + user->go_on(outcome, at));
  recorder_.answered().clear();
}

Request Arrivals::pop() {
  const auto [due, user] = waiting_.top();
  waiting_.pop();
  return user->next_request(due);
}

void Arrivals::give_up(const Request& request, Time now) {
  recorder_.open(request);
  recorder_.settle(request, Outcome::unsent, now);
}

std::optional<Request> Arrivals::take(Time now) {
  const Request request = pop();
  if (request.user->has_rows()) return request;
  give_up(request, now);
  return std::nullopt;
}

}  // namespace tandem::load
