#include "api/arrow/column_decoder.hpp"

#include <charconv>

#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/row_layout.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

using Decoder = ArrowColumnDecoder;

template <class T>
T item(const ArrowArray& array, std::int64_t index) {
    return load<T>(static_cast<const std::byte*>(array.buffers[1]) + index * std::int64_t{sizeof(T)});
}

bool bit_at(const void* bits, std::int64_t index) {
    return static_cast<const std::uint8_t*>(bits)[index / 8] >> index % 8 & 1;
}

/// `value` gives the C++ type of the column's form.
template <class ValueAt>
Decoder decoder(Type type, ValueAt value) {
    return {type, [value](const ArrowArray& array, std::int64_t index, Vector& out, std::size_t row) {
                out.data<decltype(value(array, index))>()[row] = value(array, index);
            }};
}

template <class Stored, class Held>
Held widened(const ArrowArray& array, std::int64_t index) {
    return Held{item<Stored>(array, index)};
}

template <class Offset>
std::string_view bytes_by_offsets(const ArrowArray& array, std::int64_t index) {
    const char* data = static_cast<const char*>(array.buffers[2]);
    return {data + item<Offset>(array, index), data + item<Offset>(array, index + 1)};
}

/// A view is a length, then either the bytes or a prefix and where they are.
std::string_view bytes_by_view(const ArrowArray& array, std::int64_t index) {
    constexpr std::uint32_t kLongestInline = 12;
    const auto [size, prefix, buffer, offset] = item<std::array<std::uint32_t, 4>>(array, index);
    if (size > kLongestInline) return {static_cast<const char*>(array.buffers[2 + buffer]) + offset, size};
    return {static_cast<const char*>(array.buffers[1]) + index * 16 + sizeof size, size};
}

template <auto BytesAt>
std::string_view checked_text(const ArrowArray& array, std::int64_t index) {
    const std::string_view text = BytesAt(array, index);
    require_utf8(text);
    return text;
}

/// Nanoseconds are rounded down.
Int128 to_microseconds(std::int64_t count, char unit) {
    if (unit == 'n') return floor_divide(count, 1000);
    return Int128{count} * (unit == 's' ? kMicrosPerSecond : unit == 'm' ? 1000 : 1);
}

std::optional<Decoder> time_decoder(std::string_view format) {
    const char unit = format[2];
    if (format == "tdD" || format == "tdm") {
        return decoder(TypeId::kDate, [unit](const ArrowArray& array, std::int64_t index) {
            const std::int64_t days =
                unit == 'D' ? item<std::int32_t>(array, index)
                            : floor_divide(item<std::int64_t>(array, index), kMicrosPerDay / 1000);
            return is_finite_date(days) ? checked_date(days + kUnixEpochDay) : days;
        });
    }
    if (format.starts_with("ts")) {
        const Type type =
            format.size() > 4 ? TypeId::kTimestamptz : TypeId::kTimestamp;  // a zone follows the colon
        return decoder(type, [unit](const ArrowArray& array, std::int64_t index) {
            const auto count = item<std::int64_t>(array, index);
            if (!is_finite_timestamp(count)) return count;
            return checked_timestamp(to_microseconds(count, unit) + kUnixEpochDay * kMicrosPerDay);
        });
    }
    if (format.starts_with("tt")) {
        return decoder(TypeId::kTime, [unit](const ArrowArray& array, std::int64_t index) {
            const Int128 time = to_microseconds(unit == 's' || unit == 'm' ? item<std::int32_t>(array, index)
                                                                           : item<std::int64_t>(array, index),
                                                unit);
            if (time < 0 || time > kMicrosPerDay) fail(sqlstate::kDatetimeFieldOverflow, "time out of range");
            return static_cast<std::int64_t>(time);
        });
    }
    if (format.starts_with("tD")) {
        return decoder(TypeId::kInterval, [unit](const ArrowArray& array, std::int64_t index) {
            const Int128 length = to_microseconds(item<std::int64_t>(array, index), unit);
            if (length != static_cast<std::int64_t>(length))
                fail(sqlstate::kIntervalFieldOverflow, "interval out of range");
            return Interval{static_cast<std::int64_t>(length)};
        });
    }
    if (format != "tin") return {};
    return decoder(TypeId::kInterval, [](const ArrowArray& array, std::int64_t index) {
        const auto interval = item<ArrowInterval>(array, index);
        return Interval{floor_divide(interval.nanoseconds, 1000), interval.days, interval.months};
    });
}

/// "d:precision,scale", and then the width in bits unless it is 128.
std::optional<Decoder> decimal_decoder(std::string_view format) {
    Type type = TypeId::kNumeric;
    const char* end = format.data() + format.size();
    const char* comma = std::from_chars(format.data() + 2, end, type.precision).ptr;
    if (comma == end) return {};
    const std::string_view width(std::from_chars(comma + 1, end, type.scale).ptr, end);
    if (type.scale < 0 || type.scale > kNumericDigits || (!width.empty() && width != ",128")) return {};
    return decoder(type, [type](const ArrowArray& array, std::int64_t index) {
        const Numeric value{item<Int128>(array, index), static_cast<std::uint8_t>(type.scale)};
        const Int128 bound = power_of_ten(kNumericDigits);
        if (value.coefficient >= bound || value.coefficient <= -bound)
            fail(sqlstate::kNumericValueOutOfRange, "value overflows numeric format");
        return value;
    });
}

/// Metadata is a count of pairs, and then each key and value after its length.
std::string_view extension_of(const ArrowSchema& schema) {
    const char* next = schema.metadata;
    const auto take_count = [&] {
        return load<std::uint32_t>(
            reinterpret_cast<const std::byte*>(std::exchange(next, next + sizeof(std::uint32_t))));
    };
    const auto take_text = [&] {
        const std::size_t size = take_count();
        return std::string_view(std::exchange(next, next + size), size);
    };
    for (std::uint32_t pairs = next != nullptr ? take_count() : 0; pairs > 0; --pairs) {
        const bool names_extension = take_text() == "ARROW:extension:name";
        if (const std::string_view value = take_text(); names_extension) return value;
    }
    return {};
}

std::string_view uuid_at(const ArrowArray& array, std::int64_t index) {
    return {static_cast<const char*>(array.buffers[1]) + static_cast<std::size_t>(index) * kUuidBytes,
            kUuidBytes};
}

template <class Key>
Decoder dictionary_decoder(const Decoder& values) {
    return {values.type, [values](const ArrowArray& array, std::int64_t index, Vector& out, std::size_t row) {
                const auto key = item<Key>(array, index);
                if (std::cmp_less(key, 0) || std::cmp_greater_equal(key, array.dictionary->length))
                    fail(sqlstate::kDataException, "an Arrow dictionary has no entry {}", key);
                values.decode(*array.dictionary, static_cast<std::int64_t>(key), out, row);
            }};
}

/// With a `dictionary`, the integers are its keys.
template <class Stored>
Decoder integer_decoder(TypeId type, const std::optional<Decoder>& dictionary) {
    using Held = std::conditional_t<std::is_same_v<Stored, std::uint64_t>, Numeric, std::int64_t>;
    return dictionary ? dictionary_decoder<Stored>(*dictionary) : decoder(type, widened<Stored, Held>);
}

}  // namespace

std::optional<Decoder> ArrowColumnDecoder::of(const ArrowSchema& schema) {
    using enum TypeId;
    const std::optional<Decoder> dictionary =
        schema.dictionary != nullptr ? of(*schema.dictionary) : std::nullopt;
    if (schema.dictionary != nullptr && !dictionary) return {};

    const std::string_view format = schema.format;
    if (format.size() >= 3 && format[0] == 't') return time_decoder(format);
    if (format.starts_with("d:")) return decimal_decoder(format);
    if (format == "w:16" && extension_of(schema) == "arrow.uuid") return decoder(kUuid, uuid_at);
    if (format == "vu") return decoder(kText, checked_text<bytes_by_view>);
    if (format == "vz") return decoder(kBytea, bytes_by_view);
    switch (format.size() == 1 ? format[0] : '\0') {
        case 'n':
            return Decoder{kText, [](const ArrowArray&, std::int64_t, Vector& out, std::size_t row) {
                               out.set_null(row);
                           }};
        case 'b':
            return decoder(kBoolean, [](const ArrowArray& array, std::int64_t index) -> std::int64_t {
                return bit_at(array.buffers[1], index);
            });
        case 'c': return integer_decoder<std::int8_t>(kSmallint, dictionary);
        case 'C': return integer_decoder<std::uint8_t>(kSmallint, dictionary);
        case 's': return integer_decoder<std::int16_t>(kSmallint, dictionary);
        case 'S': return integer_decoder<std::uint16_t>(kInteger, dictionary);
        case 'i': return integer_decoder<std::int32_t>(kInteger, dictionary);
        case 'I': return integer_decoder<std::uint32_t>(kBigint, dictionary);
        case 'l': return integer_decoder<std::int64_t>(kBigint, dictionary);
        case 'L': return integer_decoder<std::uint64_t>(kNumeric, dictionary);
        case 'f': return decoder(kReal, widened<float, double>);
        case 'g': return decoder(kDouble, widened<double, double>);
        case 'u': return decoder(kText, checked_text<bytes_by_offsets<std::int32_t>>);
        case 'U': return decoder(kText, checked_text<bytes_by_offsets<std::int64_t>>);
        case 'z': return decoder(kBytea, bytes_by_offsets<std::int32_t>);
        case 'Z': return decoder(kBytea, bytes_by_offsets<std::int64_t>);
        default: return {};
    }
}

void ArrowColumnDecoder::decode(const ArrowArray& array, std::int64_t position, Vector& out,
                                std::size_t row) const {
    const std::int64_t index = array.offset + position;
    const bool may_be_null = array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr;
    if (may_be_null && !bit_at(array.buffers[0], index)) return out.set_null(row);
    read(array, index, out, row);
}

}  // namespace sortie::engine
