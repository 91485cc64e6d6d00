#pragma once

#include "session.hpp"

namespace sortie::python {

/// Runs the statement for each sequence of values that `rows` gives, and returns the sum of its row counts.
/// With `table`, the caller vouches that it only adds its values to that table, and an appender stands in.
/// The caller has begun a transaction.
std::uint64_t execute_many(Session& session, std::string_view sql, nb::handle rows,
                           const std::optional<std::string>& table);

}  // namespace sortie::python
