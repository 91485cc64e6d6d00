#include "executor/sort/threshold.hpp"

#include <array>

namespace sortie::engine {
namespace {

/// Appends to `ahead` the rows that beat `limit` and to `level` those that tie with it.
template <class T>
void split_at(const Vector& column, Selection rows, const Value& limit, Direction direction, RowIndex*& ahead,
              RowIndex*& level) {
    const T* values = column.data<T>();
    const bool has_nulls = column.may_have_nulls() || is_null(limit);
    const T bound = is_null(limit) ? T{} : value_as<T>(limit);
    const int sign = direction.descending ? -1 : 1;
    for (const RowIndex row : rows) {
        if constexpr (std::is_arithmetic_v<T>) {
            // The usual case, in one comparison. A NaN fails it and is looked at below.
            if (!has_nulls && (direction.descending ? values[row] < bound : values[row] > bound)) [[likely]]
                continue;
        }
        const int order = has_nulls && (column.is_null(row) || is_null(limit))
                              ? compare_nulls(column.is_null(row), is_null(limit), direction)
                              : sign * std::clamp(compare_as(column.type(), values[row], bound), -1, 1);
        if (order < 0) *ahead++ = row;
        if (order == 0) *level++ = row;
    }
}

}  // namespace

Threshold::Threshold(const RowOrder& order, std::vector<std::size_t> columns, bool keeps_ties,
                     Context& context)
    : order_(order),
      columns_(std::move(columns)),
      keeps_ties_(keeps_ties),
      context_(context),
      contenders_(context) {}

void Threshold::set(RowPointer row) {
    values_.clear();
    std::size_t bytes = 0;
    for (const RowOrder::Key& key : order_.keys())
        bytes += key.field.type.form() == Form::kBytes ? key.field.bytes(row).size() : 0;
    if (bytes > memory_.bytes()) memory_.grow(bytes - memory_.bytes());
    for (const RowOrder::Key& key : order_.keys()) {
        Vector value(key.field.type, context_);
        key.field.decode({&row, 1}, value);
        values_.push_back(value.get(0));
    }
}

void Threshold::tell(LearnedBounds& first_keys) const {
    constexpr std::size_t kLongestTold = kKiB;  // every worker makes a copy
    const Value& bar = values_[0];
    const auto* text = std::get_if<std::string>(&bar);
    if (is_null(bar) || (text != nullptr && text->size() > kLongestTold)) return;
    first_keys.narrow(order_.keys()[0].direction.descending ? LearnedBounds::Range{.least = bar}
                                                            : LearnedBounds::Range{.greatest = bar});
}

Selection Threshold::contenders(Batch& batch, Selection rows) {
    if (values_.empty()) return rows;
    contenders_.resize(kBatchRows);
    RowIndex* ahead = contenders_.data();
    std::array<RowIndex, kBatchRows> undecided;
    for (std::size_t key = 0; key < values_.size() && !rows.empty(); ++key) {
        const Vector& column = batch.column(columns_[key]);
        RowIndex* level = undecided.data();
        with_form(column.type().form(), [&]<class T>(T) {
            split_at<T>(column, rows, values_[key], order_.keys()[key].direction, ahead, level);
        });
        rows = {undecided.data(), level};
    }
    // Rows that tie with each other were decided on the same key, so they are still in their order.
    if (keeps_ties_) ahead = std::ranges::copy(rows, ahead).out;
    return {contenders_.data(), ahead};
}

}  // namespace sortie::engine
