#include "types/functions/overload.hpp"

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

char* allocate_text(const Invocation& call, Int128 size) {
    if (size >= kMaxRowBytes) fail(sqlstate::kProgramLimitExceeded, "requested length too large");
    return reinterpret_cast<char*>(
        call.arena.allocate_bytes(std::max<std::size_t>(static_cast<std::size_t>(size), 1)));
}

Int checked_integer(Int128 value, TypeId type) {
    const Int128 end = Int128{1} << (type == TypeId::kSmallint ? 15 : type == TypeId::kInteger ? 31 : 63);
    if (value < -end || value >= end)
        fail(sqlstate::kNumericValueOutOfRange, "{} out of range", type_name(type));
    return static_cast<Int>(value);
}

}  // namespace sortie::engine
