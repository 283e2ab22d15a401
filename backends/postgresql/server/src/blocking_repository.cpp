#include "tandem/postgresql/blocking_repository.hpp"

namespace tandem::postgresql {

std::optional<Row> Cursor::next() {
  if (!loan_) return std::nullopt;
  try {
    std::optional<Row> row = fetch();
    if (!row) loan_.reset();
    return row;
  } catch (...) {
    loan_.reset();
    throw;
  }
}

void Cursor::finish() {
  while (next()) {
  }
}

std::optional<Row> Cursor::fetch() {
  if (loan_->connection() == nullptr) reconnect();
  Connection& connection = *loan_->connection();
  if (!batch_.empty()) connection.begin(std::exchange(batch_, {}));
  while (true) {
    std::optional<Row> row = connection.take_row();
    if (row || !connection.is_busy()) return row;
    context_.await(connection.descriptor(), connection.awaited_events());
    connection.receive();
  }
}

void Cursor::reconnect() {
  flux::Error failure;
  context_.offload([&] { failure = loan_->reconnect(); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem::postgresql
