#pragma once

// Exceptions on their way from Python through the engine, and from the engine into Python.

#include <memory>
#include <sortie/error.hpp>

#include "interpreter.hpp"

namespace sortie::python {

inline constexpr std::string_view kClosed = "08003";
inline constexpr std::string_view kDatetimeOverflow = "22008";
inline constexpr std::string_view kInvalidCursorState = "24000";
inline constexpr std::string_view kDatatypeMismatch = "42804";
inline constexpr std::string_view kUndefinedParameter = "42P02";
inline constexpr std::string_view kInherited = "55000";
inline constexpr std::string_view kInUse = "55006";
inline constexpr std::string_view kCanceled = "57014";

/// Fails a statement with what a callback raised.
class CallbackError : public Error {
public:
    static CallbackError from(const nb::python_error& raised);

    /// Gives it only once. A failed result keeps its error, and a traceback leads back to the result.
    nb::object take_cause() const;

private:
    CallbackError(const Error& error, nb::object cause)
        : Error(error), cause_(std::make_shared<Owned>(std::move(cause))) {}

    std::shared_ptr<Owned> cause_;
};

/// Makes an Error reach Python as the class that sortie.errors has for its SQLSTATE.
void translate_errors();

}  // namespace sortie::python
