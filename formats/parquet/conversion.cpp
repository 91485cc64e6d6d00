#include "formats/parquet/conversion.hpp"

#include <bit>
#include <cmath>

#include "types/arena_copy.hpp"
#include "types/calendar.hpp"
#include "types/json_parser.hpp"
#include "types/utf8.hpp"

namespace sortie::engine::parquet {
namespace {

// So far from 1970, dates and timestamps are in PostgreSQL's range without looking closer.
constexpr std::int64_t kNearDays = 2'000'000;

using Words = std::span<std::int64_t>;
using Views = std::span<const std::string_view>;

Type numeric_type(std::int32_t precision, std::int32_t scale) {
    Type type = TypeId::kNumeric;
    if (precision > kNumericDigits) return type;
    type.precision = precision;
    type.scale = static_cast<std::int16_t>(scale);
    return type;
}

Type integer_type(const Logical& logical, Physical physical) {
    if (physical == Physical::kInt64) return logical.is_signed ? TypeId::kBigint : numeric_type(20, 0);
    if (logical.bits == 8 || (logical.bits == 16 && logical.is_signed)) return TypeId::kSmallint;
    return logical.is_signed || logical.bits == 16 ? TypeId::kInteger : TypeId::kBigint;
}

[[noreturn]] void fail_beyond(Type type) {
    fail(sqlstate::kNumericValueOutOfRange, "a value is out of range for type {}", type_name(type));
}

/// Makes each word `word * factor + offset`. Returns false if one lay outside `least` to `greatest`.
bool scale_words(Words words, std::int64_t least, std::int64_t greatest, std::int64_t* out,
                 std::int64_t factor = 1, std::int64_t offset = 0) {
    const auto bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
    std::uint64_t farthest = 0;
    for (const std::int64_t word : words) {
        farthest = std::max(farthest, bits(word) - bits(least));
        *out++ = static_cast<std::int64_t>(bits(word) * bits(factor) + bits(offset));
    }
    return farthest <= bits(greatest) - bits(least);
}

void convert_integers(const SchemaElement& leaf, Words words, Vector& out) {
    const Type type = out.type();
    if (!leaf.logical.is_signed) {
        for (std::int64_t& word : words) word &= UINT32_MAX;
    }
    const std::int64_t greatest = type.is(TypeId::kBoolean) ? 1 : INT64_MAX >> (64 - 8 * stored_width(type));
    if (!scale_words(words, -greatest - 1, greatest, out.data<std::int64_t>())) fail_beyond(type);
}

// The format has no infinities. We follow DuckDB, which writes the largest integer and its negation.

void convert_dates(Words words, std::int64_t* out) {
    if (scale_words(words, -kNearDays, kNearDays, out, 1, kUnixEpochDay)) return;
    for (const std::int64_t day : words)
        *out++ = day == INT32_MAX    ? kDateInfinity
                 : day <= -INT32_MAX ? kDateMinusInfinity
                                     : checked_date(day + kUnixEpochDay);
}

void convert_times(Logical::Unit unit, Words words, Vector& out) {
    const auto is_finite = [](std::int64_t word) { return word != INT64_MAX && word > -INT64_MAX; };
    if (unit == Logical::Unit::kNanos) {
        for (std::int64_t& word : words) word = is_finite(word) ? floor_divide(word, 1000) : word;
    }
    const std::int64_t factor = unit == Logical::Unit::kMillis ? 1000 : 1;
    std::int64_t* next = out.data<std::int64_t>();
    if (out.type().is(TypeId::kTime)) {
        if (!scale_words(words, 0, kMicrosPerDay / factor, next, factor)) fail_beyond(out.type());
        return;
    }
    const std::int64_t near = kNearDays * kMicrosPerDay / factor;
    if (scale_words(words, -near, near, next, factor, kUnixEpochMicros)) return;
    for (const std::int64_t word : words) {
        *next++ = is_finite(word) ? checked_timestamp(Int128{word} * factor + kUnixEpochMicros)
                  : word > 0      ? kTimestampInfinity
                                  : kTimestampMinusInfinity;
    }
}

/// The nanoseconds of the day, and then the Julian day.
std::int64_t int96_timestamp(std::string_view bytes) {
    const Int128 day = load_at<std::int32_t>(&bytes[sizeof(std::int64_t)]) - kJulianDayOfEpoch;
    return checked_timestamp(day * kMicrosPerDay + floor_divide(load_at<std::int64_t>(bytes.data()), 1000));
}

double half_float(std::string_view bytes) {
    const unsigned bits = load_at<std::uint16_t>(bytes.data());
    const int exponent = static_cast<int>(bits >> 10 & 0x1F);
    const unsigned fraction = bits & 0x3FF;
    const double magnitude = exponent == 0x1F ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                             : exponent == 0  ? std::ldexp(fraction, -24)
                                              : std::ldexp(fraction | 0x400, exponent - 25);
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

Interval stored_interval(std::string_view bytes) {
    ByteReader in(bytes);
    const Int128 months = in.fixed<std::uint32_t>();
    const Int128 days = in.fixed<std::uint32_t>();
    return checked_interval(Int128{in.fixed<std::uint32_t>()} * 1000, days, months);
}

/// Two's complement, with the highest byte first. One that needs more than 128 bits gives the largest.
Int128 big_endian_integer(std::string_view bytes) {
    constexpr Int128 kLargest = (Int128{INT64_MAX} << 64) + UINT64_MAX;
    Int128 value = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? -1 : 0;
    for (const char byte : bytes) {
        if (value > kLargest >> 8 || value < -(kLargest >> 8)) return kLargest;
        value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
}

void convert_decimals(const SchemaElement& leaf, StoredValues& stored, std::size_t count, Vector& out) {
    const Type type = out.type();
    const auto scale =
        static_cast<std::uint8_t>(leaf.logical.kind == Logical::Kind::kDecimal ? leaf.logical.scale : 0);
    const int digits = type.precision < 0 ? kNumericDigits : type.precision;
    const Int128 greatest = power_of_ten(digits) - 1;
    const bool has_words = leaf.physical <= Physical::kInt64;
    std::int64_t* narrow = digits <= kNarrowDigits ? out.make_narrow(scale) : nullptr;
    if (narrow != nullptr && has_words) {
        const auto bound = static_cast<std::int64_t>(greatest);
        if (!scale_words({stored.words.data(), count}, -bound, bound, narrow)) fail_beyond(type);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const Int128 value = !has_words               ? big_endian_integer(stored.views[i])
                             : leaf.logical.is_signed ? Int128{stored.words[i]}
                                                      : Int128{static_cast<std::uint64_t>(stored.words[i])};
        if (value > greatest || value < -greatest) fail_beyond(type);
        if (narrow != nullptr) narrow[i] = static_cast<std::int64_t>(value);
        if (narrow == nullptr) out.data<Numeric>()[i] = {value, scale};
    }
}

void convert_bytes(Views views, const StoredValues& stored, Vector& out, GenerationContext& arena) {
    const std::string_view stretch = stored.stretch;
    const bool is_checked =
        !stretch.empty() && out.type().is(TypeId::kText) && valid_utf8_prefix(stretch) == stretch.size();
    if (!is_checked && (out.type().is(TypeId::kText) || is_json(out.type())))
        std::ranges::for_each(views, require_utf8);
    std::ranges::copy(views, out.data<std::string_view>());
    if (!is_json(out.type())) return;
    std::pmr::string jsonb(&stored.views.context());
    for (std::string_view& json : std::span(out.data<std::string_view>(), views.size())) {
        jsonb.clear();
        append_jsonb(jsonb, json);
        json = copy_to(arena, jsonb);
    }
}

}  // namespace

std::optional<Type> sql_type_of(const SchemaElement& leaf) {
    using enum Physical;
    using Kind = Logical::Kind;
    const Logical& logical = leaf.logical;
    const Physical physical = *leaf.physical;
    if (physical < kBoolean || physical > kFixedBytes || (physical == kFixedBytes && leaf.length <= 0))
        return {};
    const bool is_whole = physical == kInt32 || physical == kInt64;
    const bool has_unit = is_whole && logical.unit != Logical::Unit::kUnknown;
    const auto has_length = [&](std::int32_t length) {
        return physical == kFixedBytes && leaf.length == length;
    };
    const auto where = [](bool fits, Type type) { return fits ? std::optional(type) : std::nullopt; };
    switch (logical.kind) {
        case Kind::kString:
        case Kind::kEnum: return where(physical >= kBytes, TypeId::kText);
        case Kind::kJson: return where(physical == kBytes, TypeId::kJsonb);
        case Kind::kUuid: return where(has_length(kUuidBytes), TypeId::kUuid);
        case Kind::kFloat16: return where(has_length(2), TypeId::kReal);
        case Kind::kInterval: return where(has_length(12), TypeId::kInterval);
        case Kind::kDate: return where(physical == kInt32, TypeId::kDate);
        case Kind::kTime: return where(has_unit, TypeId::kTime);
        case Kind::kTimestamp:
            return where(has_unit, logical.is_utc ? TypeId::kTimestamptz : TypeId::kTimestamp);
        case Kind::kInteger: return where(is_whole, integer_type(logical, physical));
        case Kind::kDecimal:
            return where((is_whole || physical >= kBytes) && logical.precision > 0 && logical.scale >= 0 &&
                             logical.scale <= kMaxNumericScale,
                         numeric_type(logical.precision, logical.scale));
        default: break;
    }
    constexpr std::array kPlainTypes{TypeId::kBoolean, TypeId::kInteger, TypeId::kBigint, TypeId::kTimestamp,
                                     TypeId::kReal,    TypeId::kDouble,  TypeId::kBytea,  TypeId::kBytea};
    return kPlainTypes[static_cast<std::size_t>(physical)];
}

void convert(const SchemaElement& leaf, StoredValues& stored, std::size_t count, Vector& out,
             GenerationContext& arena) {
    const Type type = out.type();
    if (type.form() == Form::kNumeric) return convert_decimals(leaf, stored, count, out);
    if (leaf.physical == Physical::kInt96 || leaf.physical >= Physical::kBytes) {
        const Views views(stored.views.data(), count);
        if (type.form() == Form::kInt)
            std::ranges::transform(views, out.data<std::int64_t>(), int96_timestamp);
        if (type.form() == Form::kFloat) std::ranges::transform(views, out.data<double>(), half_float);
        if (type.form() == Form::kInterval)
            std::ranges::transform(views, out.data<Interval>(), stored_interval);
        if (type.form() == Form::kBytes) convert_bytes(views, stored, out, arena);
        return;
    }
    const Words words(stored.words.data(), count);
    const auto single = [](std::int64_t word) -> double {
        return std::bit_cast<float>(static_cast<std::int32_t>(word));
    };
    const auto twice = [](std::int64_t word) { return std::bit_cast<double>(word); };
    switch (type.id) {
        case TypeId::kReal: std::ranges::transform(words, out.data<double>(), single); break;
        case TypeId::kDouble: std::ranges::transform(words, out.data<double>(), twice); break;
        case TypeId::kDate: convert_dates(words, out.data<std::int64_t>()); break;
        case TypeId::kTime:
        case TypeId::kTimestamp:
        case TypeId::kTimestamptz: convert_times(leaf.logical.unit, words, out); break;
        default: convert_integers(leaf, words, out);
    }
}

}  // namespace sortie::engine::parquet
