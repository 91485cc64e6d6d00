#include "types/functions/held_errors.hpp"

#include "types/ascii.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kStateLength = 5;

void give_nulls(const Invocation& call) {
    for (const RowIndex row : call.rows) call.result.set_null(row);
}

void raise_held(const Invocation& call) {
    const std::string_view held = call.args[0]->data<std::string_view>()[call.rows.front()];
    throw Error(held.substr(0, kStateLength), std::string(held.substr(kStateLength)));
}

constexpr Function kAttempt{"attempt", pass_first, false, Meaning::kAttempt};
constexpr Function kErrorOf{"error_of", give_nulls, false, Meaning::kErrorOf};
constexpr Function kRaise{"raise", raise_held};

}  // namespace

const Function& attempt_function() { return kAttempt; }
const Function& error_of_function() { return kErrorOf; }
const Function& raise_function() { return kRaise; }

bool can_be_held(const Error& error) {
    return is_among(std::string_view(error.sqlstate()).substr(0, 2), "0A 22 54");
}

std::string held_form(const Error& error) { return std::string(error.sqlstate()) + error.what(); }

}  // namespace sortie::engine
