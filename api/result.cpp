#include "session/cursor.hpp"

namespace sortie {

using engine::alive;
using engine::present;
using engine::with_errors_only;

// Reading may decode a column or print a value, which takes memory.
std::size_t Row::size() const { return alive(reader_)->size(); }
std::size_t Row::position_of(std::string_view name) const { return alive(reader_)->position_of(name); }

bool Row::is_null(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->is_null(column); });
}
bool Row::get_boolean(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_boolean(column); });
}
std::int64_t Row::get_integer(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_integer(column); });
}
double Row::get_double(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_double(column); });
}
std::string_view Row::get_text(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_text(column); });
}
Bytes Row::get_bytes(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_bytes(column); });
}
Date Row::get_date(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_date(column); });
}
Timestamp Row::get_timestamp(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_timestamp(column); });
}
std::chrono::microseconds Row::get_interval(std::size_t column) const {
    return with_errors_only([&] { return alive(reader_)->get_interval(column); });
}

Result::Result(std::unique_ptr<engine::Cursor> cursor) : cursor_(std::move(cursor)) {
    row_.reader_ = &cursor_->reader();
}
Result::Result(Result&&) noexcept = default;
Result::~Result() { engine::dispose(cursor_.release()); }

Result& Result::operator=(Result&& other) noexcept {
    Result replaced(std::move(other));
    cursor_.swap(replaced.cursor_);
    row_ = replaced.row_;
    return *this;
}

bool Result::returns_rows() const { return alive(cursor_)->returns_rows(); }
const std::vector<Column>& Result::columns() const { return present(cursor_)->columns(); }
std::uint64_t Result::row_count() const { return present(cursor_)->row_count(); }
std::string Result::command_tag() const {
    return with_errors_only([&] { return alive(cursor_)->command_tag(); });
}

const Row* Result::next() { return alive(cursor_)->next_row() ? &row_ : nullptr; }

std::size_t Result::ready() { return alive(cursor_)->ready(); }

std::uint64_t Result::finish() {
    alive(cursor_)->skip_rest();
    return row_count();
}

Bytes detail::keep_for_thread(Bytes bytes) {
    constexpr std::size_t kCopiesKept = 16;  // as Result::value promises
    thread_local std::array<std::vector<std::byte>, kCopiesKept> copies;
    thread_local std::size_t count = 0;
    return with_errors_only([&]() -> Bytes {
        return copies[count++ % kCopiesKept] = std::vector<std::byte>(bytes.begin(), bytes.end());
    });
}

}  // namespace sortie
