#pragma once

// The one packed form of a row, the same in heap pages, sorts, hash tables and spill files, so that
// a row moves between them with memcpy.
//
//   | NULL bits | fixed-width values | end offsets of the Bytes values | their bytes |
//
// Every column is at a known offset, so reading one never walks over the others. Nothing is aligned
// or padded. The last end offset is the row's size, so a pointer is all that a row needs.
//
// A large sort may ask for *short* numerics: those whose precision allows it then take 5 or 9 bytes, not 17.
// They can be encoded and decoded, but have no reader, so they cannot be keys.

#include <cassert>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "types/vector.hpp"

namespace sortie::engine {

using RowPointer = const std::byte*;

/// For rows of one size that lie back to back.
template <class Byte>
void point_at_adjacent(std::span<Byte*> rows, std::type_identity_t<Byte*> first, std::size_t size) {
    for (Byte*& row : rows) row = std::exchange(first, first + size);
}

/// Offsets within a row are 32 bits; this leaves them room to spare.
inline constexpr std::size_t kMaxRowBytes = 1024 * kMiB;
/// Of a table or a result, as in PostgreSQL.
inline constexpr std::size_t kMaxColumns = 1600;

template <class T>
T load(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

/// Where one column lies in a row. A NULL is stored as zero or as no bytes.
struct Field {
    Type type;
    std::uint32_t index = 0;
    /// Of the value, or for Bytes of its end offset.
    std::uint32_t offset = 0;
    std::uint32_t width = 0;
    /// Where the first Bytes value starts. 0 for the later ones, which start at the previous end.
    std::uint32_t first_start = 0;

    bool is_null(RowPointer row) const {
        return (std::to_integer<unsigned>(row[index / 8]) >> (index % 8)) & 1;
    }

    bool is_short_numeric() const { return type.form() == Form::kNumeric && width < sizeof(Numeric); }

    std::string_view bytes(RowPointer row) const {
        const std::uint32_t start =
            first_start != 0 ? first_start : load<std::uint32_t>(row + offset - width);
        return {reinterpret_cast<const char*>(row) + start, load<std::uint32_t>(row + offset) - start};
    }

    /// Calls `visit` with a function that reads this field from a row, in the C++ type of its form.
    /// The choice is made once, outside the caller's loop.
    template <class Visit>
    decltype(auto) with_reader(Visit&& visit) const {
        assert(!is_short_numeric());
        switch (type.form()) {
            case Form::kInt:
                if (width == 8) return visit(Reader<std::int64_t, std::int64_t>{offset});
                if (width == 4) return visit(Reader<std::int32_t, std::int64_t>{offset});
                if (width == 2) return visit(Reader<std::int16_t, std::int64_t>{offset});
                return visit(Reader<std::int8_t, std::int64_t>{offset});
            case Form::kFloat:
                if (width == 8) return visit(Reader<double, double>{offset});
                return visit(Reader<float, double>{offset});
            case Form::kNumeric: return visit(Reader<Numeric, Numeric>{offset});
            case Form::kInterval: return visit(Reader<Interval, Interval>{offset});
            default: return visit([field = *this](RowPointer row) { return field.bytes(row); });
        }
    }

    /// Makes `out` this column of `rows`. Bytes values point into the rows.
    void decode(std::span<const RowPointer> rows, Vector& out) const;

private:
    template <class Stored, class Held>
    struct Reader {
        std::uint32_t offset;
        Held operator()(RowPointer row) const { return load<Stored>(row + offset); }
    };
};

class RowLayout {
public:
    RowLayout() = default;
    /// `may_be_short` lists positions among the types, in ascending order.
    explicit RowLayout(std::span<const Type> types, std::span<const std::size_t> may_be_short = {});

    const std::vector<Field>& fields() const { return fields_; }
    /// The size of a row whose Bytes values are all empty. At least 1.
    std::size_t fixed_bytes() const { return fixed_bytes_; }
    bool is_fixed() const { return size_offset_ == 0; }

    /// Where a row that is not fixed holds its size.
    std::size_t size_offset() const { return size_offset_; }
    std::size_t size_of(RowPointer row) const {
        return is_fixed() ? fixed_bytes_ : load<std::uint32_t>(row + size_offset_);
    }

    /// Packing has two steps, so that the caller can place each row: measure, then encode.
    /// `columns` has a vector for each field. Throws 54000 for a row above kMaxRowBytes.
    void measure(std::span<const Vector* const> columns, Selection rows, std::uint32_t* sizes) const;
    /// Writes rows[i] to targets[i].
    void encode(std::span<const Vector* const> columns, Selection rows, std::byte* const* targets) const;

private:
    std::vector<Field> fields_;
    std::uint32_t null_bytes_ = 1;
    std::uint32_t fixed_bytes_ = 1;
    std::uint32_t size_offset_ = 0;
};

}  // namespace sortie::engine
