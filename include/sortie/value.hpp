#pragma once

// How SQL values look from C++.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "sortie/error.hpp"

namespace sortie {

namespace detail {
/// How the implementation reaches the insides of the public classes.
struct Access;
}  // namespace detail

enum class SqlType : std::uint8_t {
    kBoolean = 1,
    kSmallint,
    kInteger,
    kBigint,
    kReal,
    kDouble,
    kNumeric,
    kText,  ///< varchar too
    kBytea,
    kDate,
    kTimestamp,
    kTimestamptz,
    kInterval,
    kArray,  ///< read and written in its text form; declared by a function or a source, it is text[]
    kUuid,   ///< as text, or as its 16 Bytes
    kTime,   ///< as text, or as a duration since midnight
    kChar,   ///< char(n), as text with its padding
    kJson,   ///< these two as text
    kJsonb,
};

/// The infinities of these two are their min() and max().
using Date = std::chrono::sys_days;
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;
using Bytes = std::span<const std::byte>;

/// A column of a result, a table or a table source.
struct Column {
    std::string name;
    SqlType type = SqlType::kText;
    /// As PostgreSQL spells it: "numeric(7,1)", "integer[]". A table source's is ignored.
    std::string type_name = {};
    bool not_null = false;
    /// A table column's DEFAULT as SQL; empty if it has none.
    std::string default_value = {};
};

/// A value in its text form, which counts as 'text'::type would, or as 'text'::type[]. Borrows the text.
struct TypedText {
    std::string_view text;
    SqlType type;
    bool is_array = false;
};

/// A value on its way into the database, where it counts as the same literal would. So text takes the
/// type that its place needs, which is how to pass an exact numeric. Borrows text and bytes, which
/// need last only until the call that takes them returns.
class Argument {
public:
    using Held = std::variant<std::monostate, bool, std::int64_t, double, std::string_view, Bytes, Date,
                              Timestamp, std::chrono::microseconds>;

    Argument() = default;
    Argument(std::nullptr_t) {}
    Argument(std::nullopt_t) {}
    template <std::integral T>
    Argument(T value) {
        if constexpr (std::is_same_v<T, bool>) {
            held_ = value;
        } else {
            if (!std::in_range<std::int64_t>(+value)) throw Error("22003", "bigint out of range");
            held_ = static_cast<std::int64_t>(value);
        }
    }
    template <std::floating_point T>
    Argument(T value) : held_(static_cast<double>(value)) {}
    Argument(std::string_view text) : held_(text) {}
    Argument(const std::string& text) : held_(std::string_view(text)) {}
    Argument(const char* text) : held_(text != nullptr ? Held(std::string_view(text)) : Held()) {}
    Argument(TypedText typed) : held_(typed.text), text_type_(typed.type), is_array_(typed.is_array) {}
    Argument(Bytes bytes) : held_(bytes) {}
    Argument(const std::vector<std::byte>& bytes) : held_(Bytes(bytes)) {}
    Argument(Date date) : held_(date) {}
    Argument(std::chrono::year_month_day date) : held_(Date(date)) {}
    template <class Duration>
    Argument(std::chrono::sys_time<Duration> time)
        : held_(std::chrono::floor<std::chrono::microseconds>(time)) {}
    template <class Count, class Period>
    Argument(std::chrono::duration<Count, Period> interval)
        : held_(std::chrono::floor<std::chrono::microseconds>(interval)) {}
    template <class T>
    Argument(const std::optional<T>& value) : Argument(value ? Argument(*value) : Argument()) {}

    const Held& held() const { return held_; }

private:
    friend struct detail::Access;

    Held held_;
    /// Of a TypedText.
    std::optional<SqlType> text_type_;
    bool is_array_ = false;
};

namespace detail {

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

/// The SQL type that stands for a C++ one in the signature of a function.
template <class T>
constexpr SqlType sql_type_of() {
    if constexpr (kIsOptional<T>) {
        return sql_type_of<typename T::value_type>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return SqlType::kBoolean;
    } else if constexpr (std::is_integral_v<T>) {
        return sizeof(T) + std::is_unsigned_v<T> <= 4 ? SqlType::kInteger : SqlType::kBigint;
    } else if constexpr (std::is_floating_point_v<T>) {
        return SqlType::kDouble;
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        return SqlType::kText;
    } else if constexpr (std::is_convertible_v<T, Bytes>) {
        return SqlType::kBytea;
    } else if constexpr (std::is_convertible_v<T, Date>) {
        return SqlType::kDate;
    } else if constexpr (requires { typename T::clock; }) {
        return SqlType::kTimestamp;
    } else {
        static_assert(
            requires { typename T::period; }, "no SQL type stands for this C++ type");
        return SqlType::kInterval;
    }
}

}  // namespace detail
}  // namespace sortie
