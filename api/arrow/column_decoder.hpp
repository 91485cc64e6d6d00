#pragma once

#include <functional>
#include <optional>

#include "api/arrow/abi.hpp"
#include "memory/generation_context.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Reads the Arrow arrays of one type. Thread-safe.
struct ArrowColumnDecoder {
    /// Values of an array, and where in a vector they go.
    struct Run {
        const ArrowArray& array;
        /// It counts the array's offset.
        std::int64_t index;
        std::size_t count;
        Vector& out;
        std::size_t row;
        /// For bytes that do not point into the array.
        GenerationContext& arena;
    };

    /// Nothing if no SQL type stands for the schema's.
    static std::optional<ArrowColumnDecoder> of(const ArrowSchema& schema);

    /// Passes over the rows that are NULL already.
    void decode(const Run& run) const;

    Type type;
    /// The same, once the array's own NULLs are set.
    std::function<void(const Run&)> read;
    /// About how many bytes some values have outside a vector. Empty for a type of fixed size.
    std::function<std::size_t(const ArrowArray& array, std::int64_t index, std::int64_t count)> bytes = {};
};

/// Sets those of the run's rows NULL that the array's bitmap says are.
void copy_nulls(const ArrowColumnDecoder::Run& run);

}  // namespace sortie::engine
