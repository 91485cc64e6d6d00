// One column of one vector.
//
//   | header | if some values are NULL, a bit for each row | streams |
//
// Most values are one stream of integers in the same order as the values: a numeric as its coefficient where
// all share a scale, and a float as decimal digits where that gives back the same bits. Other floats are
// their bits, and other numerics and intervals take three streams. A NULL repeats a neighbour, so it costs no
// more.
#pragma once

#include "storage/columns/text_stream.hpp"

namespace sortie::engine {

struct PieceHeader {
    /// For `scale`: the streams are not the values' digits.
    static constexpr std::uint16_t kNotDecimal = 0xFFFF;

    std::uint16_t nulls = 0;
    /// How many of a numeric's or a float's digits follow the point.
    std::uint16_t scale = 0;
};

KeyPrefix key_prefix(Type type, const Value& value);
/// Has seen no value.
ColumnSummary empty_summary();

/// Returns what it adds to its column's summary. `symbols` may be null.
ColumnSummary append_piece(const Vector& values, const SymbolCompressor* symbols, Array<std::byte>& out);

class Piece {
public:
    Piece(GroupBytes& bytes, std::size_t offset, Type type, std::size_t rows);

    std::size_t nulls() const { return header_.nulls; }
    /// Makes `out` these rows. A text is left for the caller to read from texts(), unless all are NULL.
    void read(Selection rows, Vector& out) const;
    TextStream texts() const { return {bytes_, streams_offset_, rows_}; }

    /// Those of `rows` that may lie from `least` to `greatest`, either of which may be NULL for no bound. It
    /// compares integers as they are stored, and keeps every row if the values are not stored as such.
    Selection keep_between(const Value& least, const Value& greatest, Selection rows, RowIndex* out) const;

private:
    void read_nulls(Selection rows, Vector& out) const;
    void read_floats(Selection rows, double* out) const;
    template <class Assemble>
    void read_three_streams(Selection rows, Assemble assemble) const;
    IntegerStream first_stream() const { return {bytes_, streams_offset_, rows_}; }
    bool is_decimal() const { return header_.scale != PieceHeader::kNotDecimal; }

    GroupBytes& bytes_;
    Type type_;
    std::size_t rows_;
    PieceHeader header_;
    std::size_t nulls_offset_;
    std::size_t streams_offset_;
};

/// The powers of ten that a decimal float may be divided by.
inline constexpr std::array<double, 13> kDecimalDivisors{1e0, 1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                                         1e7, 1e8, 1e9, 1e10, 1e11, 1e12};

inline double decimal_float(std::int64_t digits, double divisor, bool is_real) {
    const double value = static_cast<double>(digits) / divisor;
    return is_real ? static_cast<float>(value) : value;
}

}  // namespace sortie::engine
