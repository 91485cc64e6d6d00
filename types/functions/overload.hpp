#pragma once

// How a built-in function is defined. Write it for one row, over the C++ types of its arguments'
// forms, and list it in its file's table:
//
//     overload("gcd", {kBigint, kBigint}, kBigint, [](Int a, Int b) { return std::gcd(a, b); }),
//
// overload() wraps it in the loop over a batch. It may return std::optional, for NULL. It may take
// a first parameter `const Invocation&`; or `TextBuffer&`, in which case what it appends is its result;
// or both, the buffer first.

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <span>
#include <tuple>

#include "types/arena_copy.hpp"
#include "types/call_limits.hpp"
#include "types/function.hpp"

namespace sortie::engine {

using Int = std::int64_t;
using Text = std::string_view;
using TextBuffer = std::pmr::string;

/// These stand for one element type, the same throughout a call.
inline constexpr Type kAnyElement = TypeId::kUnknown;
inline constexpr Type kAnyArray = array_of(kAnyElement);

struct Signature {
    std::span<const Type> parameters;
    Type result;
    /// The last parameter repeats. If it is kAnyElement and the result is not, each may have its own type.
    bool variadic = false;
};

struct Overload {
    Function function;
    std::array<Type, 7> parameters;
    Type result;
    std::uint8_t parameter_count = 0;
    bool is_variadic = false;

    Signature signature() const { return {{parameters.data(), parameter_count}, result, is_variadic}; }

    constexpr Overload variadic() {
        is_variadic = true;
        return *this;
    }
    constexpr Overload taking_nulls() {
        function.strict = false;
        return *this;
    }
    constexpr Overload never_failing() {
        function.never_fails = true;
        return *this;
    }
    constexpr Overload pacing_itself() {
        function.paces_itself = true;
        return *this;
    }
    constexpr Overload reading_zone() {
        function.may_read_zone = true;
        return *this;
    }
    constexpr Overload with(Volatility volatility) {
        function.volatility = volatility;
        return *this;
    }
};

/// The kernel of every function that gives its first argument as it is.
void pass_first(const Invocation& call);

/// Room for a result of `size` bytes. Throws 54000 if no row could hold it.
char* allocate_text(const Invocation& call, Int128 size);

/// A copy that lasts as long as the call's result.
inline Text keep_text(const Invocation& call, Text text) {
    if (text.size() > CallLimits::kLargeValue) [[unlikely]]
        call.limits.make_room(text.size());
    return copy_to(call.arena, text);
}

/// As text.find(part), but never in time that is the product of two great lengths.
inline std::size_t find_text(Text text, Text part) {
    constexpr std::size_t kShortPart = 16;  // memmem starts by making a table
    if (part.size() <= kShortPart) return text.find(part);
    const void* found = memmem(text.data(), text.size(), part.data(), part.size());
    return found == nullptr ? Text::npos
                            : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// For a kernel whose overloads have more or fewer arguments. Nothing if it is absent or NULL.
template <class T>
std::optional<T> optional_argument(const Invocation& call, std::size_t position, RowIndex row) {
    if (position >= call.args.size() || call.args[position]->is_null(row)) return {};
    return call.args[position]->data<T>()[row];
}

/// Sets each row to what write(buffer, row) appends, or to NULL if it returns false.
template <class Write>
void write_each_row(const Invocation& call, const Write& write) {
    TextBuffer buffer(&call.arena);
    for (const RowIndex row : call.rows) {
        buffer.clear();
        if (write(buffer, row)) {
            call.result.data<Text>()[row] = keep_text(call, buffer);
        } else {
            call.result.set_null(row);
        }
    }
}

template <class T>
void store_result(Vector& result, RowIndex row, T value) {
    using Held = std::conditional_t<std::is_integral_v<T>, Int, T>;
    result.data<Held>()[row] = static_cast<Held>(value);
}

template <class T>
void store_result(Vector& result, RowIndex row, std::optional<T> value) {
    if (!value) return result.set_null(row);
    store_result(result, row, *value);
}

template <class... Args, class Visit>
void for_each_row(const Invocation& call, Visit visit) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        [[maybe_unused]] const std::tuple columns{call.args[I]->template data<Args>()...};
        for (const RowIndex row : call.rows) visit(row, std::get<I>(columns)[row]...);
    }(std::index_sequence_for<Args...>{});
}

template <auto F, class Result, class... Args>
void run_kernel(const Invocation& call, Result (*)(Args...)) {
    for_each_row<Args...>(call,
                          [&](RowIndex row, Args... args) { store_result(call.result, row, F(args...)); });
}

template <auto F, class Result, class... Args>
void run_kernel(const Invocation& call, Result (*)(const Invocation&, Args...)) {
    for_each_row<Args...>(
        call, [&](RowIndex row, Args... args) { store_result(call.result, row, F(call, args...)); });
}

template <auto F, class... Args>
void run_kernel(const Invocation& call, void (*)(TextBuffer&, Args...)) {
    TextBuffer buffer(&call.arena);
    for_each_row<Args...>(call, [&](RowIndex row, Args... args) {
        buffer.clear();
        F(buffer, args...);
        store_result(call.result, row, keep_text(call, buffer));
    });
}

template <auto F, class... Args>
void run_kernel(const Invocation& call, void (*)(TextBuffer&, const Invocation&, Args...)) {
    TextBuffer buffer(&call.arena);
    for_each_row<Args...>(call, [&](RowIndex row, Args... args) {
        buffer.clear();
        F(buffer, call, args...);
        store_result(call.result, row, keep_text(call, buffer));
    });
}

template <auto F>
void kernel_of(const Invocation& call) {
    if constexpr (std::is_same_v<decltype(F), void (*)(const Invocation&)>) {
        F(call);  // it has its own loop
    } else {
        run_kernel<F>(call, +F);
    }
}

template <auto F>
constexpr Overload overload(std::string_view name, std::initializer_list<Type> parameters, Type result) {
    Overload made{{name, kernel_of<F>}, {}, result, static_cast<std::uint8_t>(parameters.size())};
    std::copy(parameters.begin(), parameters.end(), made.parameters.begin());
    return made;
}

template <class Lambda>
constexpr Overload overload(std::string_view name, std::initializer_list<Type> parameters, Type result,
                            Lambda) {
    return overload<Lambda{}>(name, parameters, result);
}

// Each file's table. A name in capitals is the binder's own.
std::span<const Overload> arithmetic_overloads();
std::span<const Overload> array_overloads();
std::span<const Overload> bytea_overloads();
std::span<const Overload> conditional_overloads();
std::span<const Overload> date_field_overloads();
std::span<const Overload> datetime_overloads();
std::span<const Overload> formatting_overloads();
std::span<const Overload> maths_overloads();
std::span<const Overload> pattern_overloads();
std::span<const Overload> text_overloads();
std::span<const Overload> to_char_overloads();
// These came after the first release: see Releases.
std::span<const Overload> array_editing_overloads();
std::span<const Overload> bit_overloads();
std::span<const Overload> from_char_overloads();
std::span<const Overload> json_access_overloads();
std::span<const Overload> json_building_overloads();
std::span<const Overload> json_editing_overloads();
std::span<const Overload> more_maths_overloads();
std::span<const Overload> number_pattern_overloads();
std::span<const Overload> regex_overloads();
std::span<const Overload> session_overloads();
std::span<const Overload> time_of_day_overloads();
std::span<const Overload> uuid_overloads();
std::span<const Overload> zone_overloads();

}  // namespace sortie::engine
