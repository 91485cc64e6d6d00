#include "executor/sort/group_boundaries.hpp"

#include "types/equality.hpp"

namespace sortie::engine {
namespace {

template <class T>
void mark_changes(const Vector& column, std::size_t rows, bool* changes) {
    const T* values = column.data<T>();
    const auto differs = [=, type = column.type()](std::size_t i) {
        return !are_equal(type, values[i], values[i - 1]);
    };
    if (!column.may_have_nulls()) {
        if (std::is_integral_v<T> && std::memcmp(values, values + 1, (rows - 1) * sizeof(T)) == 0) return;
        for (std::size_t i = 1; i < rows; ++i) changes[i] |= differs(i);
        return;
    }
    for (std::size_t i = 1; i < rows; ++i) {
        changes[i] |= column.is_null(i) != column.is_null(i - 1) || (!column.is_null(i) && differs(i));
    }
}

template <class T>
bool first_differs(const Vector& column, const Value& previous) {
    if (column.is_null(0) || is_null(previous)) return column.is_null(0) != is_null(previous);
    return compare_as(column.type(), column.data<T>()[0], value_as<T>(previous)) != 0;
}

}  // namespace

Selection GroupBoundaries::starts(Batch& batch) {
    const std::size_t rows = batch.size();
    std::array<bool, kBatchRows> changes;
    std::fill_n(changes.begin(), rows, false);
    changes[0] = !has_previous_;
    previous_.resize(columns_.size());
    for (std::size_t key = 0; key < columns_.size(); ++key) {
        const Vector& column = batch.column(columns_[key]);
        with_form(column.type().form(), [&]<class T>(T) {
            changes[0] = changes[0] || first_differs<T>(column, previous_[key]);
            mark_changes<T>(column, rows, changes.data());
        });
        previous_[key] = column.get(rows - 1);
    }
    has_previous_ = true;

    if (std::memchr(changes.data(), true, rows) == nullptr) return {};
    starts_.resize(std::max(rows, starts_.size()));
    RowIndex* next = starts_.data();
    for (std::size_t i = 0; i < rows; ++i) {
        *next = static_cast<RowIndex>(i);
        next += changes[i];
    }
    return {starts_.data(), next};
}

}  // namespace sortie::engine
