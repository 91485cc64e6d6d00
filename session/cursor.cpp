#include "session/cursor.hpp"

namespace sortie::engine {

Cursor::Cursor(std::shared_ptr<Session> session, const Interrupt& interrupt)
    : session_(std::move(session)),
      transaction_serial_(session_->transaction.serial()),
      scope_(session_->make_scope(interrupt)),
      reader_(scope_.memory, scope_.environment.zone) {}

Cursor::~Cursor() { close(); }

void Cursor::set_outcome(std::string_view tag, std::optional<std::uint64_t> count) {
    tag_ = tag;
    tag_has_count_ = count.has_value();
    count_ = count.value_or(0);
}

std::string Cursor::command_tag() const { return tag_has_count_ ? fmt::format("{} {}", tag_, count_) : tag_; }

std::vector<Type> Cursor::column_types() const {
    return returns_rows() && held_types_.empty() ? source_.query->result_types() : held_types_;
}

void Cursor::open(Source source) {
    source_ = std::move(source);
    reader_.name_columns(*source_.columns);
    session_->transaction.watch(*this);
    execution_.emplace(*source_.query, scope_.resources());
    ++session_->open_results;
}

void Cursor::open(Source source, std::unique_ptr<HeldRows> rows) {
    source_ = std::move(source);
    reader_.name_columns(*source_.columns);
    held_types_ = rows->types();
    held_ = std::move(rows);
}

void Cursor::look_ahead() {
    if (!execution_) return;
    batch_ = execution_->next();
    if (batch_ == nullptr) close();
}

void Cursor::start_over() noexcept {
    close();
    source_ = {};
    held_types_.clear();
}

void Cursor::end_statement() noexcept {
    if (execution_) return;
    scope_.snapshot.reset();
    scope_.temporary.reset();
}

bool Cursor::next_row() {
    if (!fetch()) return false;
    reader_.move_to(batch_, next_in_batch_++);
    ++count_;
    return true;
}

std::pair<Batch*, RowRange> Cursor::next_rows(std::size_t most) {
    if (!fetch()) return {};
    reader_.move_to(nullptr, 0);
    const RowRange rows{next_in_batch_, next_in_batch_ + std::min(most, batch_->size() - next_in_batch_)};
    count_ += rows.size();
    next_in_batch_ = rows.end;
    return {batch_, rows};
}

void Cursor::skip_rest() {
    require_own_process();
    // The change that made held rows is done, so nothing may now report that it failed.
    if (held_) {
        count_ = held_->size();
        close();
    }
    while (next_rows().first != nullptr) continue;
}

/// Makes sure that the batch has a row left.
bool Cursor::fetch() {
    require_own_process();
    // A result that failed must never look complete.
    if (failure_) std::rethrow_exception(failure_);
    if (was_abandoned_) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "the result's transaction was rolled back");
    }
    if (!execution_ && !held_) return false;
    const bool in_transaction =
        transaction_serial_ != 0 && transaction_serial_ == session_->transaction.serial();
    return session_->attempt(
        [&] {
            try {
                scope_.interrupt.check();
                if (batch_ != nullptr && next_in_batch_ < batch_->size()) return true;
                reader_.move_to(nullptr, 0);
                batch_ = held_ ? held_->next() : execution_->next();
            } catch (...) {
                fail_with(current_error());
                throw;
            }
            next_in_batch_ = 0;
            if (batch_ == nullptr) close();
            return batch_ != nullptr;
        },
        in_transaction);
}

void Cursor::fail_with(std::exception_ptr failure) noexcept {
    close();
    failure_ = std::move(failure);
}

void Cursor::abandon() noexcept {
    was_abandoned_ = true;
    close();
}

void Cursor::close() noexcept {
    session_->transaction.unwatch(*this);
    batch_ = nullptr;
    reader_.move_to(nullptr, 0);
    if (execution_) --session_->open_results;
    execution_.reset();
    held_.reset();
    end_statement();
}

}  // namespace sortie::engine
