#pragma once

// Python's functions, aggregates and tables, as SQL sees them. Each callable is held as a Callback.

#include "session.hpp"

namespace sortie::python {

struct Signature {
    std::vector<Column> parameters;
    /// For each parameter, whether a NULL is passed as None. If not, the call is left out.
    std::vector<bool> takes_null;
    SqlType result;
};

void create_function(Session& session, std::string_view name, const Signature& signature, nb::handle function,
                     bool is_pure);
/// `start()` gives a group's state, which has the methods step() and finalize().
void create_aggregate(Session& session, std::string_view name, const Signature& signature, nb::handle start);
/// `open()` gives the capsule of a new Arrow stream.
void create_source(Session& session, std::string_view name, nb::handle open, std::optional<double> rows);
void drop_source(Session& session, std::string_view name);

}  // namespace sortie::python
