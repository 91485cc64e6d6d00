#pragma once

// Values between Python and the engine. The common types are converted here. The others travel in their
// text forms, which sortie/_values.py writes and reads.

#include <sortie/result.hpp>

#include "interpreter.hpp"

namespace sortie::python {

/// Called once, on import.
void prepare_values();

/// Python's values on their way in. It keeps alive what they borrow, so values() can be read without the GIL.
class Arguments {
public:
    void add(nb::handle value);
    /// Adds each value of a sequence, and returns how many there were.
    std::size_t add_all(nb::handle sequence);
    void clear();

    std::span<const Argument> values() const { return values_; }
    /// Of the texts and bytes among them.
    std::size_t bytes() const { return bytes_; }

private:
    Argument convert(nb::handle value);
    void keep(Argument value);

    std::vector<Argument> values_;
    std::vector<nb::object> lenders_;
    std::size_t bytes_ = 0;
};

/// Makes tuples of the rows of one result, or of the arguments of one function.
class TupleMaker {
public:
    explicit TupleMaker(const std::vector<Column>& columns);

    nb::object operator()(const Row& row) const;

private:
    struct Field {
        SqlType type;
        /// Of the text form, or None. Parsers live as long as their module.
        nb::handle parser;
    };

    static nb::object value_of(const Row& row, std::size_t column, const Field& field);

    std::vector<Field> fields_;
    bool has_containers_ = false;
};

}  // namespace sortie::python
