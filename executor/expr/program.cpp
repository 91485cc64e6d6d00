#include "executor/expr/program.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// Those beyond are written out again for each batch, into registers that they share.
constexpr std::size_t kMostKeptConstants = 32;
// A small program is part of the memory that every query is granted.
constexpr std::size_t kChargeStep = 8 * kKiB;

bool computes_text(const Expression& expression) {
    return expression.type.form() == Form::kBytes && !expression.as<ColumnRef>() &&
           !expression.as<Constant>() && !expression.as<Parameter>();
}

class Compiler {
public:
    Compiler(Program& program, std::span<const ColumnId> input, Environment& environment)
        : program_(program), scratch_(program.scratch), input_(input), environment_(environment) {}

    /// `level` is the arena for its texts. A root's result must survive every other root.
    Step compile(const Expression& expression, std::size_t level, bool is_root = false) {
        count(sizeof(Step));
        const Type type = expression.type;
        if (const auto* column = expression.as<ColumnRef>()) return column_step(column->id, type, is_root);
        if (const auto* constant = expression.as<Constant>())
            return constant_step(constant->value, type, is_root);
        if (const auto* parameter = expression.as<Parameter>())
            return constant_step(environment_.parameters[parameter->index], type, is_root);

        Step step{.expression = &expression};
        program_.makes_texts |= type.form() == Form::kBytes;
        step.frees_texts = type.form() != Form::kBytes && level + 1 < Scratch::kArenas &&
                           std::ranges::any_of(expression.args, computes_text);
        level += step.frees_texts;
        step.arena = &scratch_.arena(level);
        step.args.reserve(expression.args.size());
        if (expression.as<Let>()) {
            compile_let(step, level, is_root);
        } else if (expression.as<Subquery>()) {
            compile_subquery(step, is_root);
        } else if (expression.as<Call>() && !catches_errors(expression)) {
            step.is_volatile = expression.as<Call>()->function->volatility == Volatility::kVolatile;
            program_.has_volatile_call |= step.is_volatile;
            for (const Expression& arg : expression.args) step.args.push_back(compile(arg, level));
            step.has_fixed_array =
                meaning_of(expression) == Meaning::kEqualsAny && is_fixed(expression.args[1]);
            step.place = &register_for(type, is_root);
            for (const Step& arg : step.args) release(arg);
        } else {
            // These are done with each argument before they run the next.
            step.place = &register_for(type, is_root);
            for (const Expression& arg : expression.args)
                release(step.args.emplace_back(compile(arg, level)));
        }
        return step;
    }

private:
    bool is_fixed(const Expression& expression) const {
        const auto varies = [&](ColumnId id) {
            return contains(input_, id) || contains(lets_, id, &std::pair<ColumnId, std::size_t>::first);
        };
        return std::ranges::none_of(columns_read(expression), varies) && !is_volatile(expression);
    }

    void compile_let(Step& step, std::size_t level, bool is_root) {
        step.source = Step::Source::kLet;
        step.args.push_back(compile(step.expression->args[0], level, is_root));
        step.position = program_.bound.size();
        program_.bound.push_back(nullptr);
        lets_.emplace_back(step.expression->as<Let>()->id, step.position);
        step.args.push_back(compile(step.expression->args[1], level, is_root));
        lets_.pop_back();
    }

    void compile_subquery(Step& step, bool is_root) {
        step.place = &register_for(step.expression->type, is_root);
        for (const ColumnId id : columns_read(*step.expression)) {
            count(sizeof(Step));
            step.args.push_back(column_step(id, environment_.columns[id].type, false));
            step.args.back().column = id;
        }
        for (const Step& arg : step.args) release(arg);
        environment_.has_subquery_to_settle |= step.args.empty();
        step.is_volatile = !step.args.empty() && is_volatile(*step.expression);
    }

    Step column_step(ColumnId id, Type type, bool is_root) {
        if (const std::size_t position = position_of(input_, id); position < input_.size())
            return {.source = Step::Source::kInput, .position = position};
        for (std::size_t i = lets_.size(); i-- > 0;) {
            if (lets_[i].first == id) return {.source = Step::Source::kBound, .position = lets_[i].second};
        }
        const auto found = environment_.outer_values.find(id);
        if (found == environment_.outer_values.end())
            throw Error("XX000", "internal error: the plan reads a column that nothing supplies");
        const Value& outer = found->second;
        if (const auto* text = std::get_if<std::string>(&outer)) count(text->size());
        return constant_step(program_.outer_values.emplace_front(outer), type, is_root);
    }

    Step constant_step(const Value& value, Type type, bool is_root) {
        const bool is_kept = is_root || kept_constants_++ < kMostKeptConstants;
        return {.source = is_kept ? Step::Source::kKeptConstant : Step::Source::kConstant,
                .constant = &value,
                .place = &register_for(type, is_kept)};
    }

    Register& register_for(Type type, bool is_own) {
        return is_own ? scratch_.new_register(type) : scratch_.take_register(type);
    }

    /// Once nothing will read the step's result again.
    void release(const Step& step) {
        if (step.source == Step::Source::kLet) {
            for (const Step& arg : step.args) release(arg);
        } else if (step.place != nullptr && step.source != Step::Source::kKeptConstant) {
            scratch_.give_back(*step.place);
        }
    }

    void count(std::size_t bytes) {
        if ((uncharged_ += bytes) >= kChargeStep) program_.memory.grow(std::exchange(uncharged_, 0));
    }

    Program& program_;
    Scratch& scratch_;
    std::span<const ColumnId> input_;
    Environment& environment_;
    /// Those in scope, with their places in Program::bound.
    std::vector<std::pair<ColumnId, std::size_t>> lets_;
    std::size_t kept_constants_ = 0;
    std::size_t uncharged_ = 0;
};

}  // namespace

Program::Program(std::span<const Expression> expressions, std::span<const ColumnId> input,
                 Environment& environment)
    : scratch(environment.context), memory(environment.context.budget()) {
    Compiler compiler(*this, input, environment);
    roots.reserve(expressions.size());
    for (const Expression& expression : expressions) roots.push_back(compiler.compile(expression, 0, true));
}

}  // namespace sortie::engine
