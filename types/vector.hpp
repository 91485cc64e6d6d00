#pragma once

#include <cstdint>
#include <span>

#include "memory/array.hpp"
#include "types/value.hpp"

namespace sortie::engine {

/// Enough to hide the cost of a virtual call; few enough for a dozen columns to stay in cache.
inline constexpr std::size_t kBatchRows = 1024;

/// Positions within a batch, ascending unless stated otherwise.
using RowIndex = std::uint16_t;
using Selection = std::span<const RowIndex>;

/// 0, 1, ... count - 1.
Selection all_rows(std::size_t count);

/// One column of a batch. Bytes values are views: whoever filled the vector keeps them alive.
/// The value at a NULL position is unspecified.
///
/// Numerics that share a scale and fit 64 bits may be held *narrow*, as their coefficients alone. Only a
/// kernel that can gain by it need know: data() widens them first.
///
/// Texts that were read through a dictionary come with *codes*: rows with the same code have the same value,
/// or are both NULL. Work that depends only on the value can then be done once for each code.
class Vector {
public:
    Vector(Type type, Context& context) : type_(type), storage_(context), words_(context) {}

    /// Makes room for `rows` unset values, none of them NULL.
    void reset(std::size_t rows);

    Type type() const { return type_; }
    std::size_t size() const { return size_; }

    /// T is the C++ type of the vector's form.
    template <class T>
    T* data() {
        if constexpr (std::is_same_v<T, Numeric>) {
            if (needs_widening_) widen();
            is_narrow_ = false;
        }
        code_count_ = 0;
        return reinterpret_cast<T*>(storage_.data());
    }
    template <class T>
    const T* data() const {
        if constexpr (std::is_same_v<T, Numeric>) {
            if (needs_widening_) widen();
        }
        return reinterpret_cast<const T*>(storage_.data());
    }

    bool is_narrow() const { return is_narrow_; }
    const std::int64_t* coefficients() const { return words_.data(); }
    std::uint8_t scale() const { return scale_; }
    /// After reset(): the values will be these coefficients. Writing through data() instead undoes it.
    std::int64_t* make_narrow(std::uint8_t scale);
    /// For a writer that has found a value that does not fit, and will start again through data().
    void give_up_narrow() { is_narrow_ = needs_widening_ = false; }

    /// The codes are below this. 0 if there are none.
    std::size_t code_count() const { return code_count_; }
    const std::int64_t* codes() const { return words_.data(); }
    /// After the last call of data() and set_null(): the values will have these codes.
    std::int64_t* make_coded(std::size_t count);

    /// False promises that there are none.
    bool may_have_nulls() const { return nulls_ != nullptr; }
    bool is_null(std::size_t row) const { return nulls_ != nullptr && nulls_[row]; }
    /// Null if there are none.
    const bool* nulls() const { return nulls_; }
    /// For booleans. A NULL is not true.
    bool is_true(std::size_t row) const { return !is_null(row) && data<std::int64_t>()[row] != 0; }
    void set_null(std::size_t row) {
        if (nulls_ == nullptr) start_nulls();
        nulls_[row] = true;
    }
    /// For a writer that sets the flag of every row.
    bool* null_flags() { return nulls_ = reinterpret_cast<bool*>(storage_.end() - size_); }

    Value get(std::size_t row) const;
    /// These set a position once after reset(). Bytes are not copied.
    void set(std::size_t row, const Value& value);
    void set(std::size_t row, Value&&) = delete;
    void set(std::size_t row, const Vector& source, std::size_t source_row);

    /// Becomes source[rows[0]], source[rows[1]], ...; the rows may be in any order.
    void gather(const Vector& source, Selection rows);
    /// Sets each of `rows` to the source's value at the same position.
    void copy(const Vector& source, Selection rows);
    /// Sets each of `rows` to its own value at sources[row], which is its own source.
    void repeat(const RowIndex* sources, Selection rows);
    /// Becomes `rows` copies of `value`.
    void fill(const Value& value, std::size_t rows);

private:
    void start_nulls();
    void widen() const;

    Type type_;
    std::size_t size_ = 0;
    Array<std::byte> storage_;  // the values, then a flag for each
    bool* nulls_ = nullptr;

    Array<std::int64_t> words_;  // coefficients or codes
    std::size_t code_count_ = 0;
    std::uint8_t scale_ = 0;
    bool is_narrow_ = false;
    mutable bool needs_widening_ = false;
};

}  // namespace sortie::engine
