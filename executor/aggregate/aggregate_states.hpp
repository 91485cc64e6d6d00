#pragma once

// Every aggregate's running state. Each has add() for a value that is not NULL, and result(), which
// is empty for NULL. Those that a sliding window or several workers can use have combine() too.

#include <cmath>
#include <optional>
#include <string>

#include "planner/plan/plan.hpp"
#include "types/array_value.hpp"
#include "types/failure.hpp"
#include "types/number_checks.hpp"
#include "types/numeric_sum.hpp"
#include "types/row_layout.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine::states {

/// What a state may know about the call that it serves.
struct Signature {
    AggregateKind kind;
    Type argument;
    Type second_argument;
    /// For a string_agg with one argument.
    std::string_view separator;

    bool is_sample() const { return kind == AggregateKind::kVarSamp || kind == AggregateKind::kStddevSamp; }
    bool is_deviation() const {
        return kind == AggregateKind::kStddevPop || kind == AggregateKind::kStddevSamp;
    }
};

/// Aligning it to 16 would pad every group that has one.
__extension__ typedef __int128 WordAlignedInt128 __attribute__((aligned(8)));  // NOLINT(modernize-use-using)

/// A value that outlives its batch.
template <class T>
using Kept = std::conditional_t<std::is_same_v<T, std::string_view>, std::pmr::string, T>;

template <class T>
Kept<T> empty_kept([[maybe_unused]] std::pmr::memory_resource* memory) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        return std::pmr::string(memory);
    } else {
        return T{};
    }
}

struct Count {
    std::int64_t count = 0;

    void combine(const Count& later, Signature) { count += later.count; }
    static bool is_short() { return true; }
    static bool short_form() { return false; }
    void add_short(std::int64_t rows, bool) { count += rows; }
    std::optional<std::int64_t> result(Signature) const { return count; }
};

/// sum and avg. Result is bigint for the sum of smaller integers, and otherwise numeric.
template <class Result>
struct IntegerSum {
    using Input = std::int64_t;
    WordAlignedInt128 sum = 0;
    std::int64_t count = 0;

    void add(Input value, Signature call) { combine({value, 1}, call); }
    void combine(const IntegerSum& later, Signature) {
        sum += later.sum;
        count += later.count;
    }
    bool is_short() const { return sum == short_form(); }
    std::int64_t short_form() const { return static_cast<std::int64_t>(sum); }
    void add_short(std::int64_t rows, std::int64_t total) { combine({total, rows}, {}); }

    std::optional<Result> result([[maybe_unused]] Signature call) const {
        if (count == 0) return {};
        if constexpr (std::is_same_v<Result, Numeric>) {
            return call.kind == AggregateKind::kSum
                       ? to_numeric(Int128{sum})
                       : divide(to_numeric(Int128{sum}), to_numeric(Int128{count}));
        } else {
            return checked_integer(Int128{sum}, TypeId::kBigint);
        }
    }
};

/// sum and avg. Precision is float for the sum of reals.
template <class Precision>
struct FloatSum {
    using Input = double;
    double sum = -0.0;  // so that a sum of -0 alone stays -0
    std::int64_t count = 0;

    void add(Input value, Signature call) { combine({value, 1}, call); }
    void combine(const FloatSum& later, Signature) {
        sum = checked_float_of(sum, later.sum, static_cast<Precision>(sum + later.sum));
        count += later.count;
    }
    std::optional<double> result(Signature call) const {
        if (count == 0) return {};
        return call.kind == AggregateKind::kSum ? sum : (sum + 0.0) / static_cast<double>(count);
    }
};

struct IntervalSum {
    using Input = Interval;
    Interval sum;
    std::int64_t count = 0;

    void add(Input value, Signature call) { combine({value, 1}, call); }
    void combine(const IntervalSum& later, Signature) {
        sum = engine::add(sum, later.sum);
        count += later.count;
    }
    std::optional<Interval> result(Signature call) const {
        if (count == 0) return {};
        return call.kind == AggregateKind::kSum ? sum : divide(sum, static_cast<double>(count));
    }
};

struct DecimalVariance {
    using Input = Numeric;
    std::int64_t count = 0;
    NumericSum sum;
    NumericSum squares;

    void add(Input value, Signature) {
        ++count;
        sum.add(value);
        squares.add_square(value);
    }
    void combine(const DecimalVariance& later, Signature) {
        count += later.count;
        sum.combine(later.sum);
        squares.combine(later.squares);
    }
    std::optional<Numeric> result(Signature call) const {
        if (count <= call.is_sample()) return {};
        return call.is_deviation() ? sum.standard_deviation(squares, count, call.is_sample())
                                   : sum.variance(squares, count, call.is_sample());
    }
};

/// By the method of Youngs and Cramer, which does not subtract two large sums.
struct FloatVariance {
    using Input = double;
    double count = 0;
    double sum = 0;
    double squared_deviations = 0;

    void add(Input value, Signature) {
        const double before = count++;
        sum = checked_float_of(sum, value, sum + value);
        const double gap = value * count - sum;
        if (!std::isfinite(sum)) {
            squared_deviations = std::nan("");
        } else if (before > 0) {
            squared_deviations =
                checked_float(squared_deviations + gap * gap / (count * before), false, true);
        }
    }
    void combine(const FloatVariance& later, Signature) {
        if (count > 0 && later.count > 0) {
            const double gap = sum / count - later.sum / later.count;
            squared_deviations += count * later.count * gap * gap / (count + later.count);
        }
        // An infinite input has made it NaN, so an infinity here is an overflow.
        squared_deviations = checked_float(squared_deviations + later.squared_deviations, false, true);
        count += later.count;
        sum = checked_float_of(sum, later.sum, sum + later.sum);
    }
    std::optional<double> result(Signature call) const {
        const double freedom = count - call.is_sample();
        if (freedom <= 0) return {};
        return call.is_deviation() ? std::sqrt(squared_deviations / freedom) : squared_deviations / freedom;
    }
};

struct Bits {
    using Input = std::int64_t;
    std::int64_t bits = 0;
    bool found = false;

    void add(Input value, Signature call) {
        bits = !std::exchange(found, true)           ? value
               : call.kind == AggregateKind::kBitAnd ? bits & value
               : call.kind == AggregateKind::kBitOr  ? bits | value
                                                     : bits ^ value;
    }
    void combine(const Bits& later, Signature call) {
        if (later.found) add(later.bits, call);
    }
    std::optional<std::int64_t> result(Signature) const { return found ? std::optional(bits) : std::nullopt; }
};

/// min and max; also bool_and and bool_or, which are the same.
template <class T, bool IsMax>
struct Extreme {
    using Input = T;
    Kept<T> best;
    bool found = false;

    explicit Extreme(std::pmr::memory_resource* memory) : best(empty_kept<T>(memory)) {}
    void add(Input value, Signature call) {
        if constexpr (std::is_arithmetic_v<T>) {
            // The usual case, in one comparison. A NaN fails it.
            if (found && (IsMax ? value < best : value > best)) [[likely]]
                return;
        }
        if (found) [[likely]] {
            const int order = compare_as(call.argument, value, T(best));
            // Of equal values, such as 1.0 and 1.00, PostgreSQL keeps the later.
            if ((IsMax ? order < 0 : order > 0) || (order == 0 && std::is_same_v<T, std::string_view>))
                [[likely]]
                return;
        }
        best = value;
        found = true;
    }
    void combine(const Extreme& later, Signature call) {
        if (later.found) add(later.best, call);
    }
    std::optional<T> result(Signature) const { return found ? std::optional<T>(best) : std::nullopt; }
};

/// any_value, which is the first, so that its ORDER BY counts.
template <class T>
struct First {
    using Input = T;
    Kept<T> first;
    bool found = false;

    explicit First(std::pmr::memory_resource* memory) : first(empty_kept<T>(memory)) {}
    void add(Input value, Signature) {
        if (!found) first = value;
        found = true;
    }
    void combine(const First& later, Signature call) {
        if (later.found) add(later.first, call);
    }
    std::optional<T> result(Signature) const { return found ? std::optional<T>(first) : std::nullopt; }
};

/// The first of the longest runs in sorted input.
template <class T>
struct Mode {
    using Input = T;
    Kept<T> current;
    Kept<T> best;
    std::int64_t current_count = 0;
    std::int64_t best_count = 0;

    explicit Mode(std::pmr::memory_resource* memory)
        : current(empty_kept<T>(memory)), best(empty_kept<T>(memory)) {}
    void add(Input value, Signature call) {
        if (current_count == 0 || compare_as(call.argument, value, T(current)) != 0) {
            current = value;
            current_count = 0;
        }
        if (++current_count <= best_count) return;
        best = current;
        best_count = current_count;
    }
    std::optional<T> result(Signature) const {
        return best_count > 0 ? std::optional<T>(best) : std::nullopt;
    }
};

/// string_agg and array_agg, which see whole rows: the one has a delimiter, the other keeps NULLs.
struct Concatenation {
    std::pmr::string bytes;
    bool found = false;

    explicit Concatenation(std::pmr::memory_resource* memory) : bytes(memory) {}
    void add_rows(std::span<const Vector* const> args, Selection rows, Signature call) {
        if (call.kind == AggregateKind::kStringAgg) return add_texts(args, rows, call);
        for (const RowIndex row : rows) {
            append_element(bytes, *args[0], row);
            found = true;
            require_room(bytes.size(), call);
        }
    }
    /// Measures them first, so that the result grows once and each is a short copy.
    void add_texts(std::span<const Vector* const> args, Selection rows, Signature call) {
        const auto for_each_part = [&](auto take) {
            const auto* texts = args[0]->data<std::string_view>();
            const bool* nulls = args[0]->nulls();
            const Vector* delimiters = args.size() > 1 ? args[1] : nullptr;
            bool has_any = found;
            for (const RowIndex row : rows) {
                if (nulls != nullptr && nulls[row]) continue;
                if (std::exchange(has_any, true) && (delimiters == nullptr || !delimiters->is_null(row)))
                    take(delimiters == nullptr ? call.separator : delimiters->data<std::string_view>()[row]);
                take(texts[row]);
            }
            return has_any;
        };
        if (rows.size() == 1) {
            found = for_each_part([&](std::string_view part) { bytes += part; });
            return require_room(bytes.size(), call);
        }
        const std::size_t before = bytes.size();
        std::size_t after = before;
        for_each_part([&](std::string_view part) { after += part.size(); });
        require_room(after, call);
        bytes.resize(after);
        found = for_each_part([next = bytes.data() + before](std::string_view part) mutable {
            copy_short(next, part.data(), part.size());
            next += part.size();
        });
    }
    static void require_room(std::size_t size, Signature call) {
        if (size <= kMaxRowBytes) return;
        fail(sqlstate::kProgramLimitExceeded, "the result of {} is larger than the limit of 1 GB",
             aggregate_name(call.kind));
    }
    std::optional<std::string_view> result(Signature) const {
        return found ? std::optional<std::string_view>(bytes) : std::nullopt;
    }
};

}  // namespace sortie::engine::states
