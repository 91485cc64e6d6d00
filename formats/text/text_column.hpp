// The one decoder of values, for every format of text whose types are worked out.
#pragma once

#include <string>

#include "formats/text/plain_digits.hpp"
#include "memory/generation_context.hpp"
#include "types/failure.hpp"
#include "types/time_reader.hpp"
#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// A value that a larger sample might have made room for.
struct Misfit : Error {
    using Error::Error;
};

struct TextColumn {
    /// A short cut for values that can be read in only one way. The text is a part of a Chunk.
    bool read_plain(std::string_view text, Vector& out, std::size_t row) const {
        if (is_declared) return false;
        switch (type.id) {
            case TypeId::kBigint: return read_plain_integer(text, out.data<std::int64_t>()[row]);
            case TypeId::kNumeric:
                return decimal_mark && read_plain_decimal(text, *decimal_mark, out.data<Numeric>()[row]);
            case TypeId::kDate: return read_plain_date(text, out.data<std::int64_t>()[row]);
            case TypeId::kTimestamp: return read_plain_timestamp(text, out.data<std::int64_t>()[row]);
            default: return false;
        }
    }
    /// Sets out[row] from trimmed text, and returns whether it fits. Throws a Misfit if it can be read in two
    /// ways.
    bool read(std::string_view text, Vector& out, std::size_t row) const;
    /// For text that does not fit. A declared type takes whatever PostgreSQL would; any other throws a
    /// Misfit, which names `function`.
    void read_misfit(std::string_view text, Vector& out, std::size_t row, GenerationContext& arena,
                     std::string_view function) const;
    /// Throws the error again, saying where it arose.
    [[noreturn]] void fail_on_line(const Error& error, std::uint64_t line) const;

    std::string name;
    /// kUnknown while no value has shown it.
    Type type = {};
    bool is_declared = false;
    /// It is text only because its sample is empty.
    bool is_open = false;
    /// Absent if nothing has settled them. Then only values that read alike either way are taken.
    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
    bool is_year_first = false;
    /// Of its values in the sample.
    std::uint64_t bytes = 0;
    /// One of them is a whole number that a double would round.
    bool has_long_integer = false;
    TimeZone zone;
};

}  // namespace sortie::engine
