#pragma once

// The SQL types, one to a row. To add one, give it an id and a row here, and the same number in the
// public SqlType. The compiler then points at the switches that lack it: its text form, Parquet's and
// Arrow's.

#include <array>
#include <cstdint>
#include <string_view>

namespace sortie::engine {

/// The numbers are stored in files, and are those of the public SqlType. Their order means nothing.
enum class TypeId : std::uint8_t {
    kUnknown = 0,  // a literal or parameter that its context has not typed yet
    kBoolean = 1,
    kSmallint = 2,
    kInteger = 3,
    kBigint = 4,
    kReal = 5,
    kDouble = 6,
    kNumeric = 7,
    kText = 8,  // varchar too
    kBytea = 9,
    kDate = 10,         // days since 2000-01-01; the extremes of 32 bits are the infinities
    kTimestamp = 11,    // microseconds since 2000-01-01; the extremes of 64 bits are the infinities
    kTimestamptz = 12,  // the same, in UTC
    kInterval = 13,
    // 14 is SqlType::kArray.
    kUuid = 15,   // its 16 bytes
    kTime = 16,   // microseconds since midnight
    kChar = 17,   // without its trailing spaces, which count for nothing and are added in print
    kJson = 18,   // as it was written
    kJsonb = 19,  // as it is printed
};

/// How a value is held while it is worked on. Many types share few forms, which keeps the
/// executor's loops few: an integer is widened when it leaves a row, and narrowed when it enters one.
enum class Form : std::uint8_t {
    kInt,       // std::int64_t: booleans, integers, dates, timestamps
    kFloat,     // double: real too
    kNumeric,   // Numeric
    kInterval,  // Interval
    kBytes,     // std::string_view: text, bytea, uuid, JSON, arrays
};

/// The types of a category can be assigned to each other. One that is kAlone has no such kin.
enum class TypeCategory : std::uint8_t { kAlone, kNumber, kDatetime, kString };

struct TypeTraits {
    TypeId id;
    Form form;
    /// The bytes that it takes in the fixed part of a row. For Form::kBytes that is an offset.
    std::uint8_t stored_width;
    TypeCategory category;
    /// Within a category, casts are implicit only towards a higher rank.
    std::uint8_t cast_rank;
    std::string_view printed_name;
    /// The one-word ones. PostgreSQL's internal name comes first.
    std::string_view spellings;
    /// It may be written with the digits of a second that it keeps, as in timestamp(3).
    bool has_seconds = false;
};

inline constexpr auto kTypeTable = [] {
    using enum TypeId;
    using enum TypeCategory;
    // clang-format off
    return std::to_array<TypeTraits>({
        // id          form          width  category rank  names
        {kUnknown,     Form::kBytes,     4, kAlone,    0, "unknown", ""},
        {kBoolean,     Form::kInt,       1, kAlone,    0, "boolean", "bool boolean"},
        {kSmallint,    Form::kInt,       2, kNumber,   1, "smallint", "int2 smallint"},
        {kInteger,     Form::kInt,       4, kNumber,   2, "integer", "int4 int integer"},
        {kBigint,      Form::kInt,       8, kNumber,   3, "bigint", "int8 bigint"},
        {kNumeric,     Form::kNumeric,  17, kNumber,   4, "numeric", "numeric decimal dec"},
        {kReal,        Form::kFloat,     4, kNumber,   5, "real", "float4 real"},
        {kDouble,      Form::kFloat,     8, kNumber,   6, "double precision", "float8 float"},
        {kChar,        Form::kBytes,     4, kString,   1, "character", "bpchar"},
        {kText,        Form::kBytes,     4, kString,   2, "text", "text varchar"},
        {kBytea,       Form::kBytes,     4, kAlone,    0, "bytea", "bytea"},
        {kDate,        Form::kInt,       4, kDatetime, 1, "date", "date"},
        {kTimestamp,   Form::kInt,       8, kDatetime, 2, "timestamp without time zone", "timestamp", true},
        {kTimestamptz, Form::kInt,       8, kDatetime, 3, "timestamp with time zone", "timestamptz", true},
        {kInterval,    Form::kInterval, 16, kAlone,    0, "interval", "interval", true},
        {kTime,        Form::kInt,       8, kAlone,    0, "time without time zone", "time", true},
        {kUuid,        Form::kBytes,     4, kAlone,    0, "uuid", "uuid"},
        {kJson,        Form::kBytes,     4, kAlone,    0, "json", "json"},
        {kJsonb,       Form::kBytes,     4, kAlone,    0, "jsonb", "jsonb"},
    });
    // clang-format on
}();

/// The same rows, each at the place of its id, so that finding one takes no search.
inline constexpr auto kTypesById = [] {
    constexpr std::size_t kIdLimit = 32;  // an id beyond it does not compile
    std::array<TypeTraits, kIdLimit> by_id{};
    for (const TypeTraits& row : kTypeTable) by_id.at(static_cast<std::size_t>(row.id)) = row;
    return by_id;
}();

constexpr const TypeTraits& traits_of(TypeId id) { return kTypesById[static_cast<std::size_t>(id)]; }

/// For a number that comes from a file or from the host.
constexpr bool is_type_id(TypeId id) {
    return static_cast<std::size_t>(id) < kTypesById.size() && traits_of(id).id == id;
}

}  // namespace sortie::engine
