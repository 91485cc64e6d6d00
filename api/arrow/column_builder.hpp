#pragma once

#include "api/arrow/arrow_type.hpp"
#include "api/arrow/exported.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Makes one Arrow array of one column.
class ArrowColumnBuilder {
public:
    /// The name must outlive it.
    ArrowColumnBuilder(std::string_view name, Type type, const ArrowType& arrow);

    ArrowOwner<ArrowSchema> schema(std::string_view name) const;
    void append(const Vector& column, std::size_t first_row, std::size_t end_row);
    /// Makes room for so many times what it holds.
    void expect(std::size_t times);
    std::size_t bytes() const;
    ArrowOwner<ArrowArray> finish() &&;

private:
    /// `nulls` may be null.
    template <class T>
    struct Values {
        std::span<const T> all;
        const bool* nulls;

        bool is_null(std::size_t i) const { return nulls != nullptr && nulls[i]; }
    };

    void add(Values<std::int64_t> values);
    void add(Values<double> values);
    void add(Values<Numeric> values);
    void add(Values<Interval> values);
    void add(Values<std::string_view> values);
    template <class T>
    void add_with_validity(Values<T> values);
    template <class T, class Convert>
    void add_fixed(Values<T> values, const Convert& convert);
    /// `write` appends a value's bytes or elements.
    template <class T, class Write>
    void add_varying(Values<T> values, const Write& write);
    void add_bytes(std::string_view bytes);
    void add_elements(std::string_view array);

    std::int64_t extreme(std::int64_t value) const;
    Int128 to_decimal(Numeric value) const;
    [[noreturn]] void fail_to_hold(Numeric value, std::string_view arrow_type) const;

    std::string_view name_;
    Type type_;
    ArrowType arrow_;
    std::size_t length_ = 0;
    std::size_t nulls_ = 0;
    ArrowBuffer validity_;
    /// Empty unless the values vary in length.
    ArrowBuffer offsets_;
    ArrowBuffer data_;
    /// For an array type.
    std::unique_ptr<ArrowColumnBuilder> elements_;
};

}  // namespace sortie::engine
