#pragma once

// Arrow's PyCapsule interface: the structs of its C interfaces, each in a capsule of a fixed name.

#include <cstdint>
#include <memory>

#include "interpreter.hpp"

// Arrow's specification fixes these layouts.
extern "C" {

struct ArrowSchema {
    const char* format;
    const char* name;
    const char* metadata;
    std::int64_t flags;
    std::int64_t n_children;
    ArrowSchema** children;
    ArrowSchema* dictionary;
    void (*release)(ArrowSchema*);
    void* private_data;
};

struct ArrowArray {
    std::int64_t length;
    std::int64_t null_count;
    std::int64_t offset;
    std::int64_t n_buffers;
    std::int64_t n_children;
    const void** buffers;
    ArrowArray** children;
    ArrowArray* dictionary;
    void (*release)(ArrowArray*);
    void* private_data;
};

struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
    int (*get_next)(ArrowArrayStream*, ArrowArray*);
    const char* (*get_last_error)(ArrowArrayStream*);
    void (*release)(ArrowArrayStream*);
    void* private_data;
};
}

namespace sortie::python {

template <class Struct>
inline constexpr const char* kCapsuleName = nullptr;
template <>
inline constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";
template <>
inline constexpr const char* kCapsuleName<ArrowArrayStream> = "arrow_array_stream";

/// A capsule, which owns its struct and releases what has not been moved out of it.
template <class Struct>
class Capsule {
public:
    /// A new and empty one.
    Capsule() : inside_(new Struct{}), object_(nb::capsule(inside_, kCapsuleName<Struct>, destroy)) {}
    /// Somebody else's.
    explicit Capsule(nb::object capsule)
        : inside_(static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>))),
          object_(std::move(capsule)) {
        if (inside_ == nullptr) throw nb::python_error();
    }

    Struct& inside() const { return *inside_; }
    const nb::object& object() const { return object_; }

    void move_to(Struct& taker) const {
        taker = *inside_;
        inside_->release = nullptr;
    }

private:
    static void destroy(void* pointer) noexcept {
        const std::unique_ptr<Struct> inside(static_cast<Struct*>(pointer));
        if (inside->release != nullptr) inside->release(inside.get());
    }

    Struct* inside_;
    nb::object object_;
};

/// A stream's capsule. `schema()` gives a schema's capsule, and the iterator `batches` those of arrays.
nb::object make_arrow_stream(nb::object schema, nb::object batches);

}  // namespace sortie::python
