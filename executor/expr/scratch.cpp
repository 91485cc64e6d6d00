#include "executor/expr/scratch.hpp"

#include "executor/runtime/operator.hpp"

namespace sortie::engine {

Register& Scratch::new_register(Type type) {
    bytes_per_row_ += with_form(type.form(), [](auto value) { return sizeof value; }) + sizeof(bool);
    return registers_.emplace_front(type, context_);
}

Register& Scratch::take_register(Type type) {
    constexpr std::size_t kMostSearched = 32;  // a call of thousands of arguments frees as many
    for (std::size_t i = free_.size(); i-- > 0 && i + kMostSearched >= free_.size();) {
        if (free_[i]->result.type() != type) continue;
        Register& found = *std::exchange(free_[i], free_.back());
        free_.pop_back();
        return found;
    }
    return new_register(type);
}

GenerationContext& Scratch::arena(std::size_t level) {
    if (!arenas_[level]) arenas_[level] = std::make_unique<GenerationContext>(&texts_, kArenaBlocks);
    return *arenas_[level];
}

void Scratch::free_texts(GenerationContext& arena) {
    peak_text_bytes_ = std::max(peak_text_bytes_, arena.bytes());
    arena.reset();
}

void Scratch::free_texts_from(std::size_t level) {
    for (const auto& arena : std::span(arenas_).subspan(level)) {
        if (arena) free_texts(*arena);
    }
}

std::size_t Scratch::peak_text_bytes() const {
    return std::max(peak_text_bytes_, arenas_[0] ? arenas_[0]->bytes() : 0);
}

}  // namespace sortie::engine
