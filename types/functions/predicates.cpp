// Comparisons and tests that serve every type.

#include "types/functions/predicates.hpp"

#include <cassert>
#include <functional>

#include "types/array_value.hpp"
#include "types/equality.hpp"
#include "types/functions/narrow_numerics.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

/// Bits 0, 1 and 2 say whether a comparison holds when its left side is less, equal and greater.
constexpr unsigned outcomes_of(Meaning meaning) {
    switch (meaning) {
        case Meaning::kNotEqual: return 0b101;
        case Meaning::kLess: return 0b001;
        case Meaning::kLessOrEqual: return 0b011;
        case Meaning::kGreater: return 0b100;
        case Meaning::kGreaterOrEqual: return 0b110;
        default: return 0b010;
    }
}

bool is_outcome(unsigned outcomes, int order) { return outcomes >> ((order >= 0) + (order > 0)) & 1; }

void compare_by_order(const Invocation& call) {
    const Type type = call.args[0]->type();
    const unsigned outcomes = outcomes_of(call.function.meaning);
    Int* out = call.result.data<Int>();
    with_form(type.form(), [&]<class T>(T) {
        for_each_row<T, T>(
            call, [&](RowIndex row, T a, T b) { out[row] = is_outcome(outcomes, compare_as(type, a, b)); });
    });
}

void compare_with_elements(const Invocation& call, unsigned outcomes) {
    const Vector& values = *call.args[0];
    const Vector& arrays = *call.args[1];
    with_form(values.type().form(), [&]<class T>(T) {
        const auto answer = [&](RowIndex row) -> std::optional<bool> {
            if (arrays.is_null(row)) return {};
            bool saw_null = false;
            for (ArrayReader reader(arrays.type().id, arrays.data<Text>()[row]); reader.next();) {
                if (reader.is_null() || values.is_null(row)) {
                    saw_null = true;
                } else if (is_outcome(outcomes,
                                      compare_as(values.type(), values.data<T>()[row], reader.get<T>()))) {
                    return true;
                }
            }
            return saw_null ? std::nullopt : std::optional(false);
        };
        for (const RowIndex row : call.rows) store_result(call.result, row, answer(row));
    });
}

template <class Holds>
void compare_columns(const Invocation& call) {
    const Vector& left = *call.args[0];
    const Vector& right = *call.args[1];
    const Type type = left.type();
    Int* out = call.result.data<Int>();
    const auto compare_integers = [&](const Int* a, const Int* b) {
        for (const RowIndex row : call.rows) out[row] = Holds{}(a[row], b[row]);
    };
    if (type.form() == Form::kInt) return compare_integers(left.data<Int>(), right.data<Int>());

    if (const std::optional<CommonScale> common = common_scale(left, right)) {
        const Int* a = left.coefficients();
        const Int* b = right.coefficients();
        if (common->left_factor == common->right_factor) return compare_integers(a, b);
        for (const RowIndex row : call.rows)
            out[row] = Holds{}(Int128{a[row]} * common->left_factor, Int128{b[row]} * common->right_factor);
        return;
    }
    if constexpr (Holds{}(0, 1) == Holds{}(1, 0)) {
        if (type.form() == Form::kBytes) {
            return for_each_row<Text, Text>(call, [&](RowIndex row, Text a, Text b) {
                out[row] = are_equal(type, a, b) == Holds{}(0, 0);
            });
        }
    }
    compare_by_order(call);
}

void not_distinct(const Invocation& call) {
    const Vector& left = *call.args[0];
    const Vector& right = *call.args[1];
    with_form(left.type().form(), [&]<class T>(T) {
        for (const RowIndex row : call.rows) {
            call.result.data<Int>()[row] =
                left.is_null(row) || right.is_null(row)
                    ? left.is_null(row) == right.is_null(row)
                    : compare_as(left.type(), left.data<T>()[row], right.data<T>()[row]) == 0;
        }
    });
}

template <bool Wanted>
void null_test(const Invocation& call) {
    for (const RowIndex row : call.rows) call.result.data<Int>()[row] = call.args[0]->is_null(row) == Wanted;
}

bool negation(Int value) { return value == 0; }

template <Meaning Comparison>
void compare_with_any(const Invocation& call) {
    compare_with_elements(call, outcomes_of(Comparison));
}

/// GREATEST and LEAST pass over NULLs.
template <Meaning Better>
void extreme(const Invocation& call) {
    const Type type = call.result.type();
    with_form(type.form(), [&]<class T>(T) {
        for (const RowIndex row : call.rows) {
            std::optional<T> best;
            for (const Vector* arg : call.args) {
                if (arg->is_null(row)) continue;
                const T value = arg->data<T>()[row];
                if (!best || is_outcome(outcomes_of(Better), compare_as(type, value, *best))) best = value;
            }
            store_result(call.result, row, best);
        }
    });
}

template <bool Nulls>
void count_nulls(const Invocation& call) {
    for (const RowIndex row : call.rows) {
        store_result(call.result, row, std::ranges::count_if(call.args, [&](const Vector* arg) {
                         return arg->is_null(row) == Nulls;
                     }));
    }
}

}  // namespace

const Function& predicate_function(Meaning meaning) {
    using enum Meaning;
    static constexpr Function kPredicates[] = {
        {"=", compare_columns<std::equal_to<>>, true, kEqual},
        {"<>", compare_columns<std::not_equal_to<>>, true, kNotEqual},
        {"<", compare_columns<std::less<>>, true, kLess},
        {"<=", compare_columns<std::less_equal<>>, true, kLessOrEqual},
        {">", compare_columns<std::greater<>>, true, kGreater},
        {">=", compare_columns<std::greater_equal<>>, true, kGreaterOrEqual},
        {"IS NOT DISTINCT FROM", not_distinct, false, kNotDistinct},
        {"NOT", kernel_of<negation>, true, kNot},
        {"IS NULL", null_test<true>, false, kIsNull},
        {"IS NOT NULL", null_test<false>, false, kIsNotNull},
    };
    const Function* found = std::ranges::find(kPredicates, meaning, &Function::meaning);
    assert(found != std::end(kPredicates));
    return *found;
}

const Function& any_element_function(Meaning comparison) {
    using enum Meaning;
    using Entry = std::pair<Meaning, Function>;
    static constexpr Entry kQuantified[] = {
        {kEqual, {"= ANY", compare_with_any<kEqual>, false, kEqualsAny}},
        {kNotEqual, {"<> ANY", compare_with_any<kNotEqual>, false}},
        {kLess, {"< ANY", compare_with_any<kLess>, false}},
        {kLessOrEqual, {"<= ANY", compare_with_any<kLessOrEqual>, false}},
        {kGreater, {"> ANY", compare_with_any<kGreater>, false}},
        {kGreaterOrEqual, {">= ANY", compare_with_any<kGreaterOrEqual>, false}},
    };
    const Entry* found = std::ranges::find(kQuantified, comparison, &Entry::first);
    assert(found != std::end(kQuantified));
    return found->second;
}

std::span<const Overload> conditional_overloads() {
    static constexpr Overload kTable[] = {
        overload<extreme<Meaning::kGreater>>("greatest", {kAnyElement}, kAnyElement)
            .variadic()
            .taking_nulls(),
        overload<extreme<Meaning::kGreater>>("greatest", {kAnyArray}, kAnyArray).variadic().taking_nulls(),
        overload<extreme<Meaning::kLess>>("least", {kAnyElement}, kAnyElement).variadic().taking_nulls(),
        overload<extreme<Meaning::kLess>>("least", {kAnyArray}, kAnyArray).variadic().taking_nulls(),
        overload<count_nulls<true>>("num_nulls", {kAnyElement}, TypeId::kInteger).variadic().taking_nulls(),
        overload<count_nulls<false>>("num_nonnulls", {kAnyElement}, TypeId::kInteger)
            .variadic()
            .taking_nulls(),
    };
    return kTable;
}

}  // namespace sortie::engine
