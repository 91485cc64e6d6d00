#pragma once

// The layouts that Apache Arrow's C data interface and C stream interface fix.

#include <cstdint>
#include <utility>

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

namespace sortie::engine {

inline constexpr std::int64_t kArrowNullable = 2;

/// Arrow's interval of months, days and nanoseconds.
struct ArrowInterval {
    std::int32_t months;
    std::int32_t days;
    std::int64_t nanoseconds;
};

/// Owns one of the three structs. A null `release` marks one that is empty or was moved away.
template <class Struct>
struct ArrowOwner : Struct {
    ArrowOwner() : Struct{} {}
    explicit ArrowOwner(Struct& taken) : Struct(taken) { taken.release = nullptr; }
    ArrowOwner(ArrowOwner&& other) noexcept : ArrowOwner(static_cast<Struct&>(other)) {}
    ~ArrowOwner() { reset(); }

    void reset() {
        if (this->release != nullptr) this->release(this);
    }
    void move_to(Struct& out) { out = std::exchange(static_cast<Struct&>(*this), {}); }
};

}  // namespace sortie::engine
