#include "api/arrow/exported.hpp"

namespace sortie::engine {
namespace {

/// `Part` is a schema's text or an array's buffer.
template <class Struct, class Part>
struct Exported {
    std::vector<ArrowOwner<Struct>> children;
    std::vector<Part> parts;
    std::vector<Struct*> child_list = {};
    std::vector<const void*> part_list = {};

    /// Makes `made` own them, and returns where the parts' bytes are.
    static const void** attach(Struct& made, std::vector<ArrowOwner<Struct>> children,
                               std::vector<Part> parts) {
        auto held = std::make_unique<Exported>(Exported{std::move(children), std::move(parts)});
        for (Struct& child : held->children) held->child_list.push_back(&child);
        for (const Part& part : held->parts) held->part_list.push_back(part.data());
        made.n_children = std::ssize(held->children);
        made.children = held->child_list.data();
        made.release = [](Struct* released) {
            delete static_cast<Exported*>(released->private_data);
            released->release = nullptr;
        };
        const void** listed = held->part_list.data();
        made.private_data = held.release();
        return listed;
    }
};

}  // namespace

void ArrowBuffer::reserve(std::size_t bytes) {
    if (bytes < capacity_) return;
    std::byte* old = bytes_.release();
    void* grown = std::realloc(old, bytes + 1);  // never 0, so that data() is not null
    bytes_.reset(grown != nullptr ? static_cast<std::byte*>(grown) : old);
    if (grown == nullptr) throw std::bad_alloc();
    capacity_ = bytes + 1;
}

ArrowOwner<ArrowSchema> make_arrow_schema(std::string format, std::string name,
                                          std::vector<ArrowOwner<ArrowSchema>> children) {
    ArrowOwner<ArrowSchema> made;
    const void** texts = Exported<ArrowSchema, std::string>::attach(made, std::move(children),
                                                                    {std::move(format), std::move(name)});
    made.format = static_cast<const char*>(texts[0]);
    made.name = static_cast<const char*>(texts[1]);
    made.flags = kArrowNullable;
    return made;
}

ArrowOwner<ArrowArray> make_arrow_array(std::size_t length, std::size_t nulls,
                                        std::vector<ArrowBuffer> buffers,
                                        std::vector<ArrowOwner<ArrowArray>> children) {
    ArrowOwner<ArrowArray> made;
    made.length = static_cast<std::int64_t>(length);
    made.null_count = static_cast<std::int64_t>(nulls);
    made.n_buffers = std::ssize(buffers);
    made.buffers = Exported<ArrowArray, ArrowBuffer>::attach(made, std::move(children), std::move(buffers));
    return made;
}

}  // namespace sortie::engine
