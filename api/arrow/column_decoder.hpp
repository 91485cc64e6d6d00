#pragma once

#include <functional>
#include <optional>

#include "api/arrow/abi.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Reads the Arrow arrays of one type.
struct ArrowColumnDecoder {
    /// Sets out[row] to the value at `index`, which counts the array's offset. Bytes point into the array.
    using Read =
        std::function<void(const ArrowArray& array, std::int64_t index, Vector& out, std::size_t row)>;

    /// Nothing if no SQL type stands for the schema's.
    static std::optional<ArrowColumnDecoder> of(const ArrowSchema& schema);

    /// As `read`, for a value that may be NULL, at a position that does not count the offset.
    void decode(const ArrowArray& array, std::int64_t position, Vector& out, std::size_t row) const;

    Type type;
    Read read;
};

}  // namespace sortie::engine
