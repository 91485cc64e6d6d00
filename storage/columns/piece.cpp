#include "storage/columns/piece.hpp"

#include "types/numeric_check.hpp"

namespace sortie::engine {
namespace {

/// The digits that `bound` would have at this scale, or a little beyond them in `direction`, which is 1 or
/// -1. Nothing if it bounds nothing.
std::optional<std::int64_t> digits_of(const Value& bound, int scale, int direction) {
    constexpr std::int64_t kFarthest = std::int64_t{1} << 62;
    if (const auto* integer = std::get_if<std::int64_t>(&bound)) return *integer;
    if (const auto* number = std::get_if<double>(&bound)) {
        constexpr double kRoundingOfReal = 1e-6;
        const double scaled = *number * kDecimalDivisors[static_cast<std::size_t>(scale)];
        if (!(std::abs(scaled) < static_cast<double>(kFarthest))) return {};
        return static_cast<std::int64_t>(scaled + direction * (std::abs(scaled) * kRoundingOfReal + 1));
    }
    const auto* number = std::get_if<Numeric>(&bound);
    if (number == nullptr || !number->is_narrow() || std::abs(scale - number->scale) > kNarrowDigits)
        return {};
    if (scale < number->scale)
        return static_cast<std::int64_t>(number->coefficient / power_of_ten(number->scale - scale));
    const Int128 digits = number->coefficient * power_of_ten(scale - number->scale);
    return static_cast<std::int64_t>(std::clamp<Int128>(digits, INT64_MIN, INT64_MAX));
}

}  // namespace

Piece::Piece(GroupBytes& bytes, std::size_t offset, Type type, std::size_t rows)
    : bytes_(bytes),
      type_(type),
      rows_(rows),
      header_(bytes.get<PieceHeader>(offset)),
      nulls_offset_(offset + sizeof(PieceHeader)),
      streams_offset_(nulls_offset_ + (header_.nulls > 0 ? (rows + 7) / 8 : 0)) {
    const std::size_t scales = type.form() == Form::kFloat ? kDecimalDivisors.size() : kMaxNumericScale + 1;
    require_sound_group(header_.nulls <= rows && (!is_decimal() || header_.scale < scales));
}

void Piece::read(Selection rows, Vector& out) const {
    out.reset(rows.size());
    if (header_.nulls == rows_) {
        for (std::size_t i = 0; i < rows.size(); ++i) out.set_null(i);
        return;
    }
    if (header_.nulls > 0) read_nulls(rows, out);

    switch (type_.form()) {
        case Form::kInt: return first_stream().read(rows, out.data<std::int64_t>());
        case Form::kFloat: return read_floats(rows, out.data<double>());
        case Form::kNumeric:
            if (is_decimal())
                return first_stream().read(rows, out.make_narrow(static_cast<std::uint8_t>(header_.scale)));
            return read_three_streams(
                rows, [to = out.data<Numeric>()](std::size_t i, auto low, auto high, auto scale) {
                    to[i] = {Int128{high} << 64 | static_cast<std::uint64_t>(low),
                             static_cast<std::uint8_t>(scale)};
                    require_sound_group(is_well_formed(to[i]));
                });
        case Form::kInterval:
            return read_three_streams(
                rows, [to = out.data<Interval>()](std::size_t i, auto micros, auto days, auto months) {
                    to[i] = {micros, static_cast<std::int32_t>(days), static_cast<std::int32_t>(months)};
                });
        case Form::kBytes: return;
    }
}

void Piece::read_nulls(Selection rows, Vector& out) const {
    const std::byte* bits = bytes_.view(nulls_offset_, streams_offset_ - nulls_offset_);
    bool* nulls = out.null_flags();
    for (const RowIndex row : rows) *nulls++ = (std::to_integer<unsigned>(bits[row / 8]) >> row % 8 & 1) != 0;
}

void Piece::read_floats(Selection rows, double* out) const {
    std::array<std::int64_t, kBatchRows> stored;
    first_stream().read(rows, stored.data());
    if (!is_decimal())
        return static_cast<void>(std::memcpy(out, stored.data(), rows.size() * sizeof(double)));
    const double divisor = kDecimalDivisors[header_.scale];
    const bool is_real = type_.is(TypeId::kReal);
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = decimal_float(stored[i], divisor, is_real);
}

template <class Assemble>
void Piece::read_three_streams(Selection rows, Assemble assemble) const {
    std::array<std::array<std::int64_t, kBatchRows>, 3> parts;
    for (std::size_t offset = streams_offset_; auto& part : parts) {
        const IntegerStream stream(bytes_, offset, rows_);
        stream.read(rows, part.data());
        offset = stream.end();
    }
    for (std::size_t i = 0; i < rows.size(); ++i) assemble(i, parts[0][i], parts[1][i], parts[2][i]);
}

Selection Piece::keep_between(const Value& least, const Value& greatest, Selection rows,
                              RowIndex* out) const {
    if (header_.nulls == rows_) return {};
    if (!is_decimal()) return rows;
    const IntegerRange wanted{digits_of(least, header_.scale, -1).value_or(INT64_MIN),
                              digits_of(greatest, header_.scale, 1).value_or(INT64_MAX)};
    return first_stream().keep_within(wanted, rows, out);
}

}  // namespace sortie::engine
