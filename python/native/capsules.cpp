#include "capsules.hpp"

#include <cerrno>

#include "errors.hpp"

namespace sortie::python {
namespace {

/// What stands behind a stream. Its reader may call from any thread, with or without the GIL.
struct Producer {
    Owned schema;
    Owned batches;
    std::string failure = {};
};

Producer& producer_of(ArrowArrayStream* stream) { return *static_cast<Producer*>(stream->private_data); }

template <class Work>
int as_errno(ArrowArrayStream* stream, const Work& work) {
    Producer& producer = producer_of(stream);
    // The iterator has ended by now, and a stream that failed must never look complete.
    if (!producer.failure.empty()) return EIO;
    const nb::gil_scoped_acquire held;
    try {
        work(producer);
        return 0;
    } catch (const nb::python_error& raised) {
        producer.failure = CallbackError::from(raised).what();
        // Only text passes through the reader, so Python must be told again.
        if (raised.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
        return EIO;
    }
}

int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
    return as_errno(
        stream, [&](Producer& producer) { Capsule<ArrowSchema>(producer.schema.get()()).move_to(*schema); });
}

int get_next(ArrowArrayStream* stream, ArrowArray* batch) {
    return as_errno(stream, [&](Producer& producer) {
        *batch = {};
        PyObject* next = PyIter_Next(producer.batches.get().ptr());
        if (next != nullptr || PyErr_Occurred() != nullptr)
            Capsule<ArrowArray>(checked(next)).move_to(*batch);
    });
}

const char* get_last_error(ArrowArrayStream* stream) { return producer_of(stream).failure.c_str(); }

void release(ArrowArrayStream* stream) {
    delete &producer_of(stream);
    stream->release = nullptr;
}

}  // namespace

nb::object make_arrow_stream(nb::object schema, nb::object batches) {
    const Capsule<ArrowArrayStream> stream;
    stream.inside() = {get_schema, get_next, get_last_error, release,
                       new Producer{Owned(std::move(schema)), Owned(std::move(batches))}};
    return stream.object();
}

}  // namespace sortie::python
