#include "host_objects.hpp"

#include <algorithm>

#include "capsules.hpp"
#include "values.hpp"

namespace sortie::python {
namespace {

/// Passes a row to a Python callable.
class Caller {
public:
    explicit Caller(const Signature& signature)
        : make_tuple_(signature.parameters), takes_null_(signature.takes_null) {}

    bool accepts(const Row& row) const {
        for (std::size_t i = 0; i < takes_null_.size(); ++i)
            if (!takes_null_[i] && row.is_null(i)) return false;
        return true;
    }
    nb::object call(nb::handle callable, const Row& row) const {
        return checked(PyObject_CallObject(callable.ptr(), make_tuple_(row).ptr()));
    }

private:
    TupleMaker make_tuple_;
    std::vector<bool> takes_null_;
};

std::vector<SqlType> parameter_types(const Signature& signature) {
    std::vector<SqlType> types(signature.parameters.size());
    std::ranges::transform(signature.parameters, types.begin(), &Column::type);
    return types;
}

void give(nb::handle value, SqlType type, RowWriter& result) {
    // Arguments are read by json.loads, so a str here is a JSON string, and not JSON's text.
    const bool is_json = (type == SqlType::kJson || type == SqlType::kJsonb) && !value.is_none();
    Arguments converted;
    converted.add(is_json ? nb::module_::import_("json").attr("dumps")(value, nb::arg("ensure_ascii") = false)
                          : nb::borrow(value));
    result.append_row(converted.values());
}

/// An aggregate's state is one reference, which is null until the group has begun.
PyObject*& object_in(void* state) { return *static_cast<PyObject**>(state); }
PyObject* object_in(const void* state) { return *static_cast<PyObject* const*>(state); }

}  // namespace

void create_function(Session& session, std::string_view name, const Signature& signature, nb::handle function,
                     bool is_pure) {
    const auto body = [callback = Callback(session, function), caller = Caller(signature),
                       type = signature.result](const Row& row, RowWriter& result) {
        if (!caller.accepts(row)) return;
        callback.with([&](nb::handle callable) { give(caller.call(callable, row), type, result); });
    };
    // Never on the workers, which would only queue for the GIL.
    const Purity purity = is_pure ? Purity::kPure : Purity::kUnknown;
    Session::Turn(session).connection().create_function(
        name, ScalarFunction{parameter_types(signature), signature.result, body, purity});
}

void create_aggregate(Session& session, std::string_view name, const Signature& signature, nb::handle start) {
    AggregateFunction made{parameter_types(signature), signature.result, sizeof(PyObject*)};
    made.start = [callback = Callback(session, start)](void* state) {
        callback.with([&](nb::handle callable) { object_in(state) = callable().release().ptr(); });
    };
    made.add = [&session, caller = Caller(signature)](void* state, const Row& row) {
        if (!caller.accepts(row)) return;
        Callback::in_python(session, [&] { caller.call(nb::getattr(object_in(state), "step"), row); });
    };
    made.finish = [&session, type = signature.result](const void* state, RowWriter& result) {
        Callback::in_python(session,
                            [&] { give(nb::getattr(object_in(state), "finalize")(), type, result); });
    };
    made.destroy = [](void* state) { const Owned dropped(nb::steal(object_in(state))); };
    Session::Turn(session).connection().create_aggregate(name, std::move(made));
}

void create_source(Session& session, std::string_view name, nb::handle open, std::optional<double> rows) {
    const auto open_stream = [callback = Callback(session, open)](ArrowArrayStream& stream) {
        callback.with([&](nb::handle callable) { Capsule<ArrowArrayStream>(callable()).move_to(stream); });
    };
    const Session::Turn turn(session);
    turn.compute([&] { turn.connection().create_arrow_source(name, {open_stream, rows}); });
}

void drop_source(Session& session, std::string_view name) {
    const Session::Turn turn(session);
    const WithoutGil released;  // releasing a stream may wait for threads that need the GIL
    turn.connection().drop_source(name);
}

}  // namespace sortie::python
