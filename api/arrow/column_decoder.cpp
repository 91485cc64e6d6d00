#include "api/arrow/column_decoder.hpp"

#include <charconv>

#include "types/arena_copy.hpp"
#include "types/array_value.hpp"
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
    return {type, [value](const Decoder::Run& run) {
                auto* values = run.out.data<decltype(value(run.array, 0))>() + run.row;
                for (std::size_t i = 0; i < run.count; ++i) {
                    if (!run.out.is_null(run.row + i))
                        values[i] = value(run.array, run.index + static_cast<std::int64_t>(i));
                }
            }};
}

/// The same for a function, which can then be inlined.
template <auto kValueAt>
Decoder decoder(Type type) {
    return decoder(type, [](const ArrowArray& array, std::int64_t index) { return kValueAt(array, index); });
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

std::size_t bytes_of_views(const ArrowArray& array, std::int64_t index, std::int64_t count) {
    std::size_t bytes = 0;
    for (std::int64_t i = index; i < index + count; ++i)
        bytes += item<std::array<std::uint32_t, 4>>(array, i)[0];
    return bytes;
}

template <class Offset>
std::size_t span_of_offsets(const ArrowArray& array, std::int64_t index, std::int64_t count) {
    return count == 0
               ? 0
               : static_cast<std::size_t>(item<Offset>(array, index + count) - item<Offset>(array, index));
}

/// Values that lie end to end are checked at once.
void require_text(const Decoder::Run& run) {
    const std::string_view* values = run.out.data<std::string_view>() + run.row;
    std::string_view joined;
    for (std::size_t i = 0; i < run.count; ++i) {
        if (run.out.is_null(run.row + i) || values[i].empty()) continue;
        const bool continues =
            values[i].data() == joined.data() + joined.size() && !is_continuation(values[i][0]);
        if (!continues) require_utf8(joined);
        joined = continues ? std::string_view(joined.data(), joined.size() + values[i].size()) : values[i];
    }
    require_utf8(joined);
}

template <auto kBytesAt, auto kBytesOf>
Decoder bytes_decoder(TypeId type) {
    return {type,
            [type, read = decoder<kBytesAt>(type).read](const Decoder::Run& run) {
                read(run);
                if (type == TypeId::kText) require_text(run);
            },
            kBytesOf};
}

template <class Offset>
Decoder offsets_decoder(TypeId type) {
    return bytes_decoder<bytes_by_offsets<Offset>, span_of_offsets<Offset>>(type);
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
            return checked_timestamp(to_microseconds(count, unit) + kUnixEpochMicros);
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
    if (type.scale < 0 || type.scale > kNumericDigits || width == ",256") return {};
    const int bits = width == ",32" ? 32 : width == ",64" ? 64 : 128;
    return decoder(type, [type, bits](const ArrowArray& array, std::int64_t index) {
        const Numeric value{bits == 128  ? item<Int128>(array, index)
                            : bits == 64 ? item<std::int64_t>(array, index)
                                         : item<std::int32_t>(array, index),
                            static_cast<std::uint8_t>(type.scale)};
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

using IntegerAt = std::int64_t (*)(const ArrowArray& array, std::int64_t index);

template <class Stored>
std::int64_t integer_at(const ArrowArray& array, std::int64_t index) {
    return static_cast<std::int64_t>(item<Stored>(array, index));
}

bool is_null_at(const ArrowArray& array, std::int64_t index) {
    return array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr &&
           !bit_at(array.buffers[0], index);
}

Decoder dictionary_decoder(const Decoder& values, IntegerAt key_at) {
    const auto entry_at = [key_at](const ArrowArray& array, std::int64_t index) {
        const std::int64_t key = key_at(array, index);
        if (key < 0 || key >= array.dictionary->length)
            fail(sqlstate::kDataException, "an Arrow dictionary has no entry {}", key);
        return array.dictionary->offset + key;
    };
    Decoder made{
        values.type, [values, entry_at](const Decoder::Run& run) {
            // A small dictionary's entries recur, and are then copied from where they last went.
            constexpr std::size_t kRemembered = 256;
            std::array<std::pair<std::int64_t, std::size_t>, kRemembered> seen;
            seen.fill({-1, 0});
            for (std::size_t i = 0, row = run.row; i < run.count; ++i, ++row) {
                if (run.out.is_null(row)) continue;
                const std::int64_t entry = entry_at(run.array, run.index + static_cast<std::int64_t>(i));
                auto& [known, known_row] = seen[static_cast<std::size_t>(entry) % kRemembered];
                if (std::exchange(known, entry) == entry) {
                    run.out.set(row, run.out, known_row);
                } else {
                    values.decode({*run.array.dictionary, entry, 1, run.out, known_row = row, run.arena});
                }
            }
        }};
    if (!values.bytes) return made;
    made.bytes = [values](const ArrowArray& array, std::int64_t, std::int64_t count) {
        // Going by a few entries, since every row's would take as long as reading them.
        const std::int64_t sampled = std::min<std::int64_t>(array.dictionary->length, 64);
        return values.bytes(*array.dictionary, array.dictionary->offset, sampled) *
               static_cast<std::size_t>(count) / static_cast<std::size_t>(std::max<std::int64_t>(sampled, 1));
    };
    return made;
}

/// With a `dictionary`, the integers are its keys.
template <class Stored>
Decoder integer_decoder(TypeId type, const std::optional<Decoder>& dictionary) {
    using Held = std::conditional_t<std::is_same_v<Stored, std::uint64_t>, Numeric, std::int64_t>;
    return dictionary ? dictionary_decoder(*dictionary, integer_at<Stored>)
                      : decoder<widened<Stored, Held>>(type);
}

/// Lists have offsets, or all the same size.
std::optional<Decoder> list_decoder(const ArrowSchema& schema, std::string_view format) {
    std::int64_t size = 0;
    const bool is_fixed = format.starts_with("+w:");
    if (is_fixed) std::from_chars(format.data() + 3, format.data() + format.size(), size);
    if ((!is_fixed && format != "+l" && format != "+L") || schema.children[0]->format[0] == '+') return {};
    const std::optional<Decoder> elements = Decoder::of(*schema.children[0]);
    if (!elements || elements->type.is_array) return {};

    const IntegerAt offset_at = format == "+l" ? integer_at<std::int32_t> : integer_at<std::int64_t>;
    const auto start_of = [=](const ArrowArray& array, std::int64_t index) {
        return array.children[0]->offset + (is_fixed ? index * size : offset_at(array, index));
    };
    const auto read = [start_of, elements = *elements](const Decoder::Run& run) {
        Vector some(elements.type, run.arena);
        std::pmr::string array(&run.arena);
        for (std::size_t i = 0; i < run.count; ++i) {
            if (run.out.is_null(run.row + i)) continue;
            const std::int64_t index = run.index + static_cast<std::int64_t>(i);
            array.clear();
            for (std::int64_t next = start_of(run.array, index), end = start_of(run.array, index + 1);
                 next < end; next += std::ssize(some)) {
                some.reset(std::min(static_cast<std::size_t>(end - next), kBatchRows));
                elements.decode({*run.array.children[0], next, some.size(), some, 0, run.arena});
                for (std::size_t element = 0; element < some.size(); ++element)
                    append_element(array, some, element);
            }
            run.out.data<std::string_view>()[run.row + i] = copy_to(run.arena, array);
        }
    };
    const auto bytes = [start_of, inner = elements->bytes](const ArrowArray& array, std::int64_t index,
                                                           std::int64_t count) -> std::size_t {
        if (count == 0) return 0;
        const std::int64_t first = start_of(array, index);
        const std::int64_t length = start_of(array, index + count) - first;
        return static_cast<std::size_t>(length) * sizeof(Numeric) +
               (inner ? inner(*array.children[0], first, length) : 0);
    };
    return Decoder{array_of(elements->type), read, bytes};
}

}  // namespace

std::optional<Decoder> ArrowColumnDecoder::of(const ArrowSchema& schema) {
    using enum TypeId;
    const std::optional<Decoder> dictionary =
        schema.dictionary != nullptr ? of(*schema.dictionary) : std::nullopt;
    if (schema.dictionary != nullptr && !dictionary) return {};

    const std::string_view format = schema.format;
    if (format.size() >= 3 && format[0] == 't') return time_decoder(format);
    if (format.starts_with('+')) return list_decoder(schema, format);
    if (format.starts_with("d:")) return decimal_decoder(format);
    if (format == "w:16" && extension_of(schema) == "arrow.uuid") return decoder(kUuid, uuid_at);
    if (format == "vu") return bytes_decoder<bytes_by_view, bytes_of_views>(kText);
    if (format == "vz") return bytes_decoder<bytes_by_view, bytes_of_views>(kBytea);
    switch (format.size() == 1 ? format[0] : '\0') {
        case 'n':
            return Decoder{kText, [](const Run& run) {
                               for (std::size_t i = 0; i < run.count; ++i) run.out.set_null(run.row + i);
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
        case 'f': return decoder<widened<float, double>>(kReal);
        case 'g': return decoder<widened<double, double>>(kDouble);
        case 'u': return offsets_decoder<std::int32_t>(kText);
        case 'U': return offsets_decoder<std::int64_t>(kText);
        case 'z': return offsets_decoder<std::int32_t>(kBytea);
        case 'Z': return offsets_decoder<std::int64_t>(kBytea);
        default: return {};
    }
}

void ArrowColumnDecoder::decode(const Run& run) const {
    copy_nulls(run);
    read(run);
}

void copy_nulls(const ArrowColumnDecoder::Run& run) {
    for (std::size_t i = 0; run.array.null_count != 0 && i < run.count; ++i) {
        if (is_null_at(run.array, run.index + static_cast<std::int64_t>(i))) run.out.set_null(run.row + i);
    }
}

}  // namespace sortie::engine
