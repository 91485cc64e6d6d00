#include "types/functions/overload.hpp"

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

void pass_first(const Invocation& call) { call.result.copy(*call.args[0], call.rows); }

char* allocate_text(const Invocation& call, Int128 size) {
    if (size > CallLimits::kLargeValue) [[unlikely]] {
        if (size >= kMaxRowBytes) fail(sqlstate::kProgramLimitExceeded, "requested length too large");
        call.limits.make_room(static_cast<std::size_t>(size));
    }
    return reinterpret_cast<char*>(
        call.arena.allocate_bytes(std::max<std::size_t>(static_cast<std::size_t>(size), 1)));
}

}  // namespace sortie::engine
