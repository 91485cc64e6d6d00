#pragma once

// The memory in which expressions are evaluated. It follows their depth, not their size: a step's vector
// serves other steps once its parent has read it, and a text is freed once a number or a truth value has
// been made of it. So a CASE of a thousand arms holds no more than one of two.

#include <array>
#include <forward_list>
#include <memory>
#include <vector>

#include "memory/generation_context.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// Where one step at a time works.
struct Register {
    Register(Type type, Context& context) : result(type, context), pending(context), chosen(context) {}

    Vector result;
    Array<RowIndex> pending;
    Array<RowIndex> chosen;
};

class Scratch {
public:
    /// Steps nested deeper than this share the last arena.
    static constexpr std::size_t kArenas = 4;

    explicit Scratch(Context& context) : context_(context), texts_(&context) {}

    // While the steps are compiled, in the order in which they will run.

    /// One that no step has had yet.
    Register& new_register(Type type);
    Register& take_register(Type type);
    void give_back(Register& taken) { free_.push_back(&taken); }
    /// The texts of results go to arena 0, those that are only looked at to arena 1, and so on.
    GenerationContext& arena(std::size_t level);

    // While they run.

    void free_texts(GenerationContext& arena);
    void free_texts_from(std::size_t level);
    /// All the arenas.
    const Context& texts() const { return texts_; }
    /// The most that one arena has held since forget_peak().
    std::size_t peak_text_bytes() const;
    void forget_peak() { peak_text_bytes_ = 0; }
    /// What all the registers take for each row of a batch.
    std::size_t bytes_per_row() const { return bytes_per_row_; }

private:
    Context& context_;
    std::forward_list<Register> registers_;
    std::vector<Register*> free_;
    std::size_t bytes_per_row_ = 0;
    Context texts_;
    std::array<std::unique_ptr<GenerationContext>, kArenas> arenas_;
    std::size_t peak_text_bytes_ = 0;
};

}  // namespace sortie::engine
