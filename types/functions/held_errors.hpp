#pragma once

// An error held as a value. A plan that computes something ahead of time, for rows that may turn out not
// to be needed, carries each row's error beside it and raises it only where the row is used.

#include <string>

#include "sortie/error.hpp"
#include "types/function.hpp"

namespace sortie::engine {

/// Those of Meaning::kAttempt and Meaning::kErrorOf. Their kernels are for an argument that did not fail;
/// the evaluator does the rest.
const Function& attempt_function();
const Function& error_of_function();
/// Throws the error that its text argument holds. It serves any result type, and gives NULL for NULL.
const Function& raise_function();

/// Whether the values of a row are to blame, and not the machine or a cancel.
bool can_be_held(const Error& error);
std::string held_form(const Error& error);

}  // namespace sortie::engine
