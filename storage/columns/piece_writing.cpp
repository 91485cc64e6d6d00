// Turns a vector into a piece. piece.hpp has the layout, and piece.cpp reads it.

#include "storage/btree/index_key.hpp"
#include "storage/columns/piece.hpp"

namespace sortie::engine {
namespace {

using Digits = std::array<std::int64_t, kBatchRows>;

/// The values, with each NULL replaced by a neighbour in `copy`. Not all are NULL.
template <class T>
std::span<const T> without_nulls(const Vector& vector, const T* values, std::array<T, kBatchRows>& copy) {
    if (!vector.may_have_nulls()) return {values, vector.size()};
    std::size_t source = 0;
    while (vector.is_null(source)) ++source;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        source = vector.is_null(i) ? source : i;
        copy[i] = values[source];
    }
    return {copy.data(), vector.size()};
}

/// The fewest digits after the point that give back the bits of every value.
std::optional<std::uint16_t> find_digits(std::span<const double> values, bool is_real, Digits& digits) {
    constexpr double kLargestExact = 0x1p52;
    const auto converts = [&](std::size_t i, double divisor) {
        const double scaled = values[i] * divisor;
        if (!(std::abs(scaled) < kLargestExact)) return false;
        digits[i] = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
        return std::bit_cast<std::int64_t>(decimal_float(digits[i], divisor, is_real)) ==
               std::bit_cast<std::int64_t>(values[i]);
    };
    for (std::size_t scale = 0; scale < kDecimalDivisors.size(); ++scale) {
        std::size_t done = 0;
        while (done < values.size() && converts(done, kDecimalDivisors[scale])) ++done;
        if (done == values.size()) return static_cast<std::uint16_t>(scale);
    }
    return {};
}

class PieceWriter {
public:
    PieceWriter(const Vector& vector, const SymbolCompressor* symbols, Array<std::byte>& out)
        : vector_(vector), symbols_(symbols), out_(out) {}

    ColumnSummary write() {
        const std::size_t start = out_.size();
        append_plain(out_, header_);
        if (vector_.may_have_nulls()) write_nulls();
        if (header_.nulls == vector_.size()) {
            summary_.encodings = bit_of(Encoding::kConstant);
        } else if (vector_.is_narrow()) {
            Digits copy;
            write_narrow(without_nulls(vector_, vector_.coefficients(), copy).data(), vector_.scale());
        } else {
            with_form(vector_.type().form(), [&]<class T>(T) {
                std::array<T, kBatchRows> copy;
                write_values(without_nulls(vector_, vector_.data<T>(), copy));
            });
        }
        store(out_.data() + start, header_);
        summary_.nulls = header_.nulls;
        return summary_;
    }

private:
    void write_nulls() {
        std::array<std::byte, kBatchRows / 8> bits{};
        for (std::size_t i = 0; i < vector_.size(); ++i) {
            bits[i / 8] |= static_cast<std::byte>(vector_.is_null(i) << i % 8);
            header_.nulls = static_cast<std::uint16_t>(header_.nulls + vector_.is_null(i));
        }
        if (header_.nulls > 0 && header_.nulls < vector_.size())
            out_.append({bits.data(), (vector_.size() + 7) / 8});
    }

    IntegerRange write_stream(const std::int64_t* values) {
        const StreamHeader written = append_integers({values, vector_.size()}, out_);
        summary_.encodings |= bit_of(written.encoding);
        return written.range;
    }

    /// A stream of one part of each value.
    template <class T, class Part>
    void write_parts(std::span<const T> values, Part part) {
        Digits parts;
        for (std::size_t i = 0; i < values.size(); ++i) parts[i] = static_cast<std::int64_t>(part(values[i]));
        write_stream(parts.data());
    }

    void set_range(const Value& least, const Value& greatest) {
        summary_.least = key_prefix(vector_.type(), least);
        summary_.greatest = key_prefix(vector_.type(), greatest);
    }

    template <class T>
    void set_range_of(std::span<const T> values) {
        const auto [least, greatest] =
            std::ranges::minmax(values, [](T a, T b) { return compare(a, b) < 0; });
        set_range(least, greatest);
    }

    void write_narrow(const std::int64_t* coefficients, std::uint8_t scale) {
        const IntegerRange range = write_stream(coefficients);
        header_.scale = scale;
        summary_.encodings |= bit_of(Encoding::kDecimal);
        set_range(Numeric{range.least, scale}, Numeric{range.greatest, scale});
    }

    void write_values(std::span<const std::int64_t> values) {
        const IntegerRange range = write_stream(values.data());
        set_range(range.least, range.greatest);
    }

    void write_values(std::span<const double> values) {
        const bool is_real = vector_.type().is(TypeId::kReal);
        Digits digits;
        header_.scale = find_digits(values, is_real, digits).value_or(PieceHeader::kNotDecimal);
        if (header_.scale == PieceHeader::kNotDecimal) {
            write_parts(values, std::bit_cast<std::int64_t, double>);
            return set_range_of(values);
        }
        const IntegerRange range = write_stream(digits.data());
        summary_.encodings |= bit_of(Encoding::kDecimal);
        const double divisor = kDecimalDivisors[header_.scale];
        set_range(decimal_float(range.least, divisor, is_real),
                  decimal_float(range.greatest, divisor, is_real));
    }

    void write_values(std::span<const Numeric> values) {
        if (std::ranges::all_of(
                values, [&](Numeric value) { return value.is_narrow() && value.scale == values[0].scale; })) {
            Digits digits;
            std::ranges::transform(values, digits.begin(), [](Numeric value) {
                return static_cast<std::int64_t>(value.coefficient);
            });
            return write_narrow(digits.data(), values[0].scale);
        }
        header_.scale = PieceHeader::kNotDecimal;
        write_parts(values, [](Numeric value) { return value.coefficient; });
        write_parts(values, [](Numeric value) { return value.coefficient >> 64; });
        write_parts(values, [](Numeric value) { return value.scale; });
        set_range_of(values);
    }

    void write_values(std::span<const Interval> values) {
        header_.scale = PieceHeader::kNotDecimal;
        write_parts(values, [](Interval value) { return value.microseconds; });
        write_parts(values, [](Interval value) { return value.days; });
        write_parts(values, [](Interval value) { return value.months; });
        set_range_of(values);
    }

    void write_values(std::span<const std::string_view> values) {
        header_.scale = PieceHeader::kNotDecimal;
        // A neighbour's text would take room, unless a dictionary has it. An empty one never does.
        std::array<std::string_view, kBatchRows> texts;
        for (std::size_t i = 0; i < values.size(); ++i)
            texts[i] = vector_.is_null(i) ? std::string_view() : values[i];
        const AppendedTexts appended = append_texts({texts.data(), values.size()}, symbols_, out_);
        summary_.encodings = appended.encodings;
        if (has_structure(vector_.type())) return std::swap(summary_.least, summary_.greatest);
        set_range(std::string(appended.least), std::string(appended.greatest));
    }

    const Vector& vector_;
    const SymbolCompressor* symbols_;
    Array<std::byte>& out_;
    PieceHeader header_;
    ColumnSummary summary_ = empty_summary();
};

}  // namespace

KeyPrefix key_prefix(Type type, const Value& value) {
    std::string key;
    append_key(key, type, {}, value);
    KeyPrefix prefix{};
    key.copy(reinterpret_cast<char*>(prefix.data()), prefix.size(), sizeof kValueMarker);
    return prefix;
}

ColumnSummary empty_summary() {
    ColumnSummary summary;
    summary.least.fill(0xFF);
    return summary;
}

ColumnSummary append_piece(const Vector& values, const SymbolCompressor* symbols, Array<std::byte>& out) {
    return PieceWriter(values, symbols, out).write();
}

}  // namespace sortie::engine
