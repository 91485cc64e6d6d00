#include "executor/hash/alike_rows.hpp"

#include <boost/container/static_vector.hpp>

namespace sortie::engine {
namespace {

constexpr std::size_t kFewestRowsPerKind = 4;
constexpr std::size_t kMostAlikeColumns = 8;

/// A column whose values are told by a number from 0 to count - 1.
struct Digit {
    const std::int64_t* numbers;
    std::int64_t least;
    std::size_t count;
};

std::optional<Digit> as_digit(const Vector& column, Selection rows, std::size_t most) {
    if (column.code_count() > 0) return Digit{column.codes(), 0, column.code_count()};
    if (column.type().form() != Form::kInt || column.may_have_nulls()) return {};
    const auto* values = column.data<std::int64_t>();
    std::int64_t least = values[rows.back()];
    std::int64_t greatest = least;
    const auto span = [&] { return static_cast<std::size_t>(greatest) - static_cast<std::size_t>(least); };
    // A few rows are enough to turn most columns down.
    for (const Selection some : {rows.first(kFewestRowsPerKind), rows}) {
        for (const RowIndex row : some) {
            least = std::min(least, values[row]);
            greatest = std::max(greatest, values[row]);
        }
        if (span() >= most) return {};
    }
    return Digit{values, least, span() + 1};
}

}  // namespace

bool AlikeRows::find(std::span<const Vector* const> columns, Selection rows) {
    const std::size_t most = rows.size() / kFewestRowsPerKind;
    const auto may_tell = [](const Vector* column) {
        return column->code_count() > 0 || column->type().form() == Form::kInt;
    };
    if (most < kFewestRowsPerKind || columns.size() > kMostAlikeColumns ||
        !std::ranges::all_of(columns, may_tell))
        return false;
    boost::container::static_vector<Digit, kMostAlikeColumns> digits;
    std::size_t kinds = 1;
    for (const Vector* column : columns) {
        const std::optional<Digit> digit = as_digit(*column, rows, most / kinds);
        if (!digit || (kinds *= digit->count) > most) return false;
        digits.push_back(*digit);
    }

    RowIndex* kind_of = first_of_.data();  // until the last pass
    for (const RowIndex row : rows) kind_of[row] = 0;
    for (const auto [numbers, least, count] : digits) {
        for (const RowIndex row : rows)
            kind_of[row] =
                static_cast<RowIndex>(kind_of[row] * count + static_cast<std::size_t>(numbers[row] - least));
    }

    constexpr RowIndex kNone = kBatchRows;
    std::array<RowIndex, kBatchRows / kFewestRowsPerKind> first_of_kind;
    std::fill_n(first_of_kind.begin(), kinds, kNone);
    first_count_ = 0;
    for (const RowIndex row : rows) {
        RowIndex& first = first_of_kind[kind_of[row]];
        if (first == kNone) [[unlikely]]
            first = firsts_[first_count_++] = row;
        first_of_[row] = first;
    }
    return true;
}

}  // namespace sortie::engine
