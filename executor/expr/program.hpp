#pragma once

// Expressions made ready to run: each column is found, and each step is told where to work.

#include "executor/expr/environment.hpp"
#include "executor/expr/scratch.hpp"

namespace sortie::engine {

struct Step {
    enum class Source : std::uint8_t {
        kComputed,
        kLet,
        kInput,
        kBound,
        kKeptConstant,  // has a register of its own, which is filled once
        kConstant,
    };

    Source source = Source::kComputed;
    bool is_volatile = false;
    /// Its result holds no texts, so those in `arena` are freed when it is done.
    bool frees_texts = false;
    /// For a subquery's argument: the column that it passes in.
    ColumnId column = 0;
    /// Among the input's columns, or in Program::bound.
    std::size_t position = 0;
    const Expression* expression = nullptr;
    const Value* constant = nullptr;
    Register* place = nullptr;
    GenerationContext* arena = nullptr;
    /// For `= ANY` of an array that is the same for all rows: its values, once they have been sorted.
    bool has_fixed_array = false;
    std::unique_ptr<InList> list = {};
    /// See Invocation.
    std::shared_ptr<void> memo = {};
    /// For a subquery, the columns that it reads from here.
    std::vector<Step> args;
};

struct Program {
    Program(std::span<const Expression> expressions, std::span<const ColumnId> input,
            Environment& environment);

    Scratch scratch;
    /// For the steps and `outer_values`.
    Reservation memory;
    std::vector<Step> roots;
    /// What each Let in progress has bound.
    std::vector<const Vector*> bound;
    std::forward_list<Value> outer_values;
    bool makes_texts = false;
    bool has_volatile_call = false;
};

}  // namespace sortie::engine
