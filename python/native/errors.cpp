#include "errors.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

namespace sortie::python {
namespace {

nb::object errors_module() { return nb::module_::import_("sortie.errors"); }

/// A message may quote a file's name or contents, which need not be UTF-8.
nb::object lenient_text(std::string_view text) {
    return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void raise_in_python(const Error& error) {
    leave_if_exiting();  // the exit itself has cancelled the statement
    const auto* callback_error = dynamic_cast<const CallbackError*>(&error);
    const nb::object exception = errors_module().attr("_from_engine")(
        error.sqlstate(), lenient_text(error.what()), lenient_text(error.hint()), error.position(),
        callback_error != nullptr ? callback_error->take_cause() : nb::none());
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

}  // namespace

CallbackError CallbackError::from(const nb::python_error& raised) {
    const nb::object told = errors_module().attr("_for_engine")(raised.value());
    return {Error(nb::cast<std::string>(told[0]), nb::cast<std::string>(told[1]), {},
                  nb::cast<std::string>(told[2])),
            nb::borrow(raised.value())};
}

nb::object CallbackError::take_cause() const { return std::exchange(cause_->get(), nb::none()); }

void translate_errors() {
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            try {
                raise_in_python(error);
            } catch (nb::python_error& interruption) {
                interruption.restore();
            }
        }
    });
}

}  // namespace sortie::python
