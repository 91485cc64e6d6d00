#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/arrow/abi.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Makes an Arrow array of one column. Its memory goes to the host, so it is not the budget's.
class ArrowColumnBuilder {
public:
    explicit ArrowColumnBuilder(Type type);

    ArrowOwner<ArrowSchema> schema(const std::string& name) const;
    void append(const Vector& column, std::size_t first_row, std::size_t end_row);
    std::size_t bytes() const;
    /// Hands over what was appended, and starts again.
    ArrowOwner<ArrowArray> finish();

private:
    template <class T>
    void add_fixed(T value);
    void add(std::int64_t value);
    void add(double value);
    void add(Numeric value);
    void add(Interval value);
    void add(std::string_view value);
    /// Follows each add().
    void end_value(bool is_null);

    Type type_;
    bool has_offsets_;
    std::int64_t length_ = 0;
    std::int64_t nulls_ = 0;
    std::pmr::string validity_;
    std::pmr::string offsets_;
    std::pmr::string data_;
    /// For an array type.
    std::unique_ptr<ArrowColumnBuilder> elements_;
};

/// A record batch is a struct of its columns.
ArrowOwner<ArrowSchema> arrow_struct_schema(std::vector<ArrowOwner<ArrowSchema>> columns);
ArrowOwner<ArrowArray> arrow_struct_array(std::int64_t rows, std::vector<ArrowOwner<ArrowArray>> columns);

}  // namespace sortie::engine
