// Functions that take a whole array apart.

#include <vector>

#include "types/array_value.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/functions/random_engine.hpp"
#include "types/ordering.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

using Elements = std::pmr::vector<Text>;

/// Each as an array of its own, so that one can be compared and joined whatever its type, and a NULL is like
/// any other.
Elements split_array(const Invocation& call, Text array) {
    call.limits.spend(array.size());
    Elements elements(&call.arena);
    for (ArrayReader reader(call.args[0]->type().id, array); reader.next(); array = reader.rest())
        elements.push_back(array.substr(0, array.size() - reader.rest().size()));
    return elements;
}

TextBuffer element_at(const Invocation& call, std::size_t position, RowIndex row) {
    TextBuffer element(&call.arena);
    append_element(element, *call.args[position], row);
    return element;
}

bool is_same_element(const Invocation& call, Text a, Text b) {
    return compare_arrays(call.args[0]->type().id, a, b) == 0;
}

/// The result is the elements of the first argument, as edit(elements, call, row) leaves them.
template <auto Edit>
void edit_array(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        if (call.args[0]->is_null(row)) return false;
        Elements elements = split_array(call, call.args[0]->data<Text>()[row]);
        Edit(elements, call, row);
        for (const Text element : elements) out += element;
        return true;
    });
}

void reverse_elements(Elements& elements, const Invocation&, RowIndex) { std::ranges::reverse(elements); }

void replace_elements(Elements& elements, const Invocation& call, RowIndex row) {
    const TextBuffer old = element_at(call, 1, row);
    std::ranges::replace_if(
        elements, [&](Text element) { return is_same_element(call, element, old); },
        keep_text(call, element_at(call, 2, row)));
}

void trim_elements(Elements& elements, const Invocation& call, RowIndex row) {
    const Int count = call.args[1]->data<Int>()[row];
    if (count < 0 || count > std::ssize(elements))
        fail(sqlstate::kArraySubscriptError, "number of elements to trim must be between 0 and {}",
             elements.size());
    elements.resize(elements.size() - static_cast<std::size_t>(count));
}

/// A second argument says how many to keep.
void shuffle_elements(Elements& elements, const Invocation& call, RowIndex row) {
    const Int count = optional_argument<Int>(call, 1, row).value_or(std::ssize(elements));
    if (count < 0 || count > std::ssize(elements))
        fail(sqlstate::kInvalidParameterValue, "sample size must be between 0 and {}", elements.size());
    std::ranges::shuffle(elements, random_engine());
    elements.resize(static_cast<std::size_t>(count));
}

void sort_elements(Elements& elements, const Invocation& call, RowIndex row) {
    const bool descends = optional_argument<Int>(call, 1, row).value_or(0) != 0;
    const bool nulls_first = optional_argument<Int>(call, 2, row).value_or(descends) != 0;
    std::ranges::sort(elements, [&](Text a, Text b) {
        call.limits.spend(1);
        if (a[0] == 0 || b[0] == 0) return a[0] != b[0] && (a[0] == 0) == nulls_first;
        const int order = compare_arrays(call.args[0]->type().id, a, b);
        return order == 0 ? a.data() < b.data() : (order < 0) != descends;
    });
}

void array_positions(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        if (call.args[0]->is_null(row)) return false;
        const TextBuffer wanted = element_at(call, 1, row);
        for (Int position = 0; const Text element : split_array(call, call.args[0]->data<Text>()[row])) {
            ++position;
            if (is_same_element(call, element, wanted)) append_element(out, position);
        }
        return true;
    });
}

void array_position_from(const Invocation& call) {
    for (const RowIndex row : call.rows) {
        const Elements elements = split_array(call, optional_argument<Text>(call, 0, row).value_or(""));
        const std::optional<Int> start = optional_argument<Int>(call, 2, row);
        if (!start && !elements.empty())
            fail(sqlstate::kNullValueNotAllowed, "initial position must not be null");
        const TextBuffer wanted = element_at(call, 1, row);
        const auto found = std::find_if(
            elements.begin() + std::clamp<Int>(start.value_or(1) - 1, 0, std::ssize(elements)),
            elements.end(), [&](Text element) { return is_same_element(call, element, wanted); });
        store_result(call.result, row,
                     found == elements.end() ? std::nullopt : std::optional(found - elements.begin() + 1));
    }
}

void array_fill(const Invocation& call) {
    static constexpr Text kOneNull("\0", 1);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        ArrayReader sizes(TypeId::kInteger, optional_argument<Text>(call, 1, row).value_or(kOneNull));
        if (!sizes.next()) return true;
        if (sizes.is_null()) fail(sqlstate::kNullValueNotAllowed, "dimension values cannot be null");
        if (!sizes.rest().empty())
            fail(sqlstate::kFeatureNotSupported, "multidimensional arrays are not supported");
        const TextBuffer element = element_at(call, 0, row);
        if (sizes.get<Int>() < 0 || Int128{sizes.get<Int>()} * element.size() >= kMaxRowBytes)
            fail(sqlstate::kProgramLimitExceeded, "array size exceeds the maximum allowed");
        for (Int left = sizes.get<Int>(); left > 0; --left, call.limits.spend(element.size())) out += element;
        return true;
    });
}

void bucket_among(const Invocation& call) {
    const TypeId type = call.args[1]->type().id;
    for (const RowIndex row : call.rows) {
        const TextBuffer value = element_at(call, 0, row);
        Int bucket = 0;
        Text bounds = call.args[1]->data<Text>()[row];
        for (ArrayReader reader(type, bounds); reader.next(); bounds = reader.rest()) {
            if (reader.is_null())
                fail(sqlstate::kNullValueNotAllowed, "thresholds array must not contain NULLs");
            bucket +=
                compare_arrays(type, bounds.substr(0, bounds.size() - reader.rest().size()), value) <= 0;
        }
        store_result(call.result, row, bucket);
    }
}

void subscripts(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const auto count =
            static_cast<Int>(count_elements(call.args[0]->type().id, call.args[0]->data<Text>()[row]));
        const bool is_reversed = optional_argument<Int>(call, 2, row).value_or(0) != 0;
        for (Int i = 1; call.args[1]->data<Int>()[row] == 1 && i <= count; ++i)
            append_element(out, is_reversed ? count + 1 - i : i);
        return true;
    });
}

std::optional<Text> array_dims(const Invocation& call, Text array) {
    if (array.empty()) return {};
    return keep_text(call, fmt::format("[1:{}]", count_elements(call.args[0]->type().id, array)));
}

}  // namespace

std::span<const Overload> array_editing_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<edit_array<reverse_elements>>("array_reverse", {kAnyArray}, kAnyArray),
        overload<edit_array<replace_elements>>("array_replace", {kAnyArray, kAnyElement, kAnyElement},
                                               kAnyArray)
            .taking_nulls(),
        overload<edit_array<trim_elements>>("trim_array", {kAnyArray, kInteger}, kAnyArray),
        overload<edit_array<sort_elements>>("array_sort", {kAnyArray}, kAnyArray),
        overload<edit_array<sort_elements>>("array_sort", {kAnyArray, kBoolean}, kAnyArray),
        overload<edit_array<sort_elements>>("array_sort", {kAnyArray, kBoolean, kBoolean}, kAnyArray),
        overload<edit_array<shuffle_elements>>("array_shuffle", {kAnyArray}, kAnyArray)
            .with(Volatility::kVolatile),
        overload<edit_array<shuffle_elements>>("array_sample", {kAnyArray, kInteger}, kAnyArray)
            .with(Volatility::kVolatile),
        overload<array_positions>("array_positions", {kAnyArray, kAnyElement}, array_of(kInteger))
            .taking_nulls(),
        overload<array_position_from>("array_position", {kAnyArray, kAnyElement, kInteger}, kInteger)
            .taking_nulls(),
        overload<array_fill>("array_fill", {kAnyElement, array_of(kInteger)}, kAnyArray).taking_nulls(),
        overload<bucket_among>("width_bucket", {kAnyElement, kAnyArray}, kInteger),
        overload<array_dims>("array_dims", {kAnyArray}, kText),
        overload("array_ndims", {kAnyArray}, kInteger,
                 [](Text array) { return array.empty() ? std::nullopt : std::optional(1); }),
        overload<subscripts>("GENERATE_SUBSCRIPTS", {kAnyArray, kInteger}, array_of(kInteger)),
        overload<subscripts>("GENERATE_SUBSCRIPTS", {kAnyArray, kInteger, kBoolean}, array_of(kInteger)),
    };
    return kTable;
}

}  // namespace sortie::engine
