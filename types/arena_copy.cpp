#include "types/arena_copy.hpp"

#include "types/short_copy.hpp"

namespace sortie::engine {

std::string_view copy_to(GenerationContext& arena, std::string_view bytes) {
    if (bytes.empty()) return "";
    char* copy = reinterpret_cast<char*>(arena.allocate_bytes(bytes.size()));
    copy_short(copy, bytes.data(), bytes.size());
    return {copy, bytes.size()};
}

void set_copy(Vector& out, std::size_t row, const Value& value, GenerationContext& arena) {
    if (const auto* bytes = std::get_if<std::string>(&value)) {
        out.data<std::string_view>()[row] = copy_to(arena, *bytes);
    } else {
        out.set(row, value);
    }
}

void set_copy(Vector& out, std::size_t row, const Vector& source, std::size_t source_row,
              GenerationContext& arena) {
    out.set(row, source, source_row);
    if (out.type().form() != Form::kBytes || out.is_null(row)) return;
    std::string_view& bytes = out.data<std::string_view>()[row];
    bytes = copy_to(arena, bytes);
}

}  // namespace sortie::engine
