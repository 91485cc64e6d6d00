#include "executor/aggregate/accumulator.hpp"

#include <cassert>
#include <new>

#include "executor/aggregate/aggregate_states.hpp"
#include "executor/aggregate/host_accumulator.hpp"
#include "executor/aggregate/pair_states.hpp"
#include "executor/aggregate/saved_states.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

/// Removes and returns the rows before `end`.
Selection take_before(Selection& rows, RowIndex end) {
    std::size_t count = 0;
    while (count < rows.size() && rows[count] < end) ++count;
    return std::exchange(rows, rows.subspan(count)).first(count);
}

void add_coefficients(states::DecimalSum& state, const Vector& narrow, Selection rows) {
    Int128 total = 0;
    std::uint64_t count = 0;
    const bool* nulls = narrow.nulls();
    for (const std::int64_t* coefficients = narrow.coefficients(); const RowIndex row : rows) {
        const bool counts = nulls == nullptr || !nulls[row];
        total += coefficients[row] & -std::int64_t{counts};
        count += counts;
    }
    if (count > 0) state.add_total(count, Numeric{total, narrow.scale()});
}

/// Gives a state of aggregate_states.hpp its loops.
template <class State>
class AccumulatorOf final : public Accumulator {
    static_assert(alignof(State) <= kStateAlignment);

public:
    explicit AccumulatorOf(states::Signature call) : call_(call) {}

    std::size_t state_bytes() const override {
        return (sizeof(State) + kStateAlignment - 1) / kStateAlignment * kStateAlignment;
    }
    void start(std::byte* state, [[maybe_unused]] std::pmr::memory_resource& memory) const override {
        if constexpr (std::is_aggregate_v<State>) {
            new (state) State{};
        } else {
            new (state) State(&memory);
        }
    }
    void destroy(std::byte* state) const override { std::destroy_at(&at(state)); }

    void add(std::byte* state, Arguments args, Selection rows) const override {
        if constexpr (std::is_same_v<State, states::Count>) {
            if (args.empty() || !args[0]->may_have_nulls())
                return at(state).combine({std::ssize(rows)}, call_);
        }
        if constexpr (std::is_same_v<State, states::Concatenation>)
            return at(state).add_rows(args, rows, call_);
        if constexpr (std::is_same_v<State, states::DecimalSum>) {
            if (args[0]->is_narrow()) return add_coefficients(at(state), *args[0], rows);
        }
        if constexpr (std::is_trivially_copyable_v<State>) {
            State local = at(state);  // so that it can live in registers
            add_to([&](RowIndex) -> State& { return local; }, args, rows);
            at(state) = local;
        } else {
            add_to([&](RowIndex) -> State& { return at(state); }, args, rows);
        }
    }
    void add_each(std::byte* const* states, std::size_t offset, Arguments args,
                  Selection rows) const override {
        add_to([&](RowIndex row) -> State& { return at(states[row] + offset); }, args, rows);
    }
    void combine([[maybe_unused]] std::byte* state, [[maybe_unused]] const std::byte* later) const override {
        if constexpr (requires { &State::combine; }) {
            at(state).combine(*reinterpret_cast<const State*>(later), call_);
        } else {
            assert(false && "this aggregate cannot be combined");
        }
    }

    void finish(const std::byte* state, Vector& out, std::size_t row,
                GenerationContext& arena) const override {
        set_result(*reinterpret_cast<const State*>(state), out, row);
        if (out.type().form() == Form::kBytes && !out.is_null(row))
            out.data<std::string_view>()[row] = copy_to(arena, out.data<std::string_view>()[row]);
    }

    void add_and_finish(std::byte* state, Arguments args, Selection rows, Selection ends, Vector& out,
                        std::size_t row, GenerationContext& arena) const override {
        // Only where a state is so small that the calls would take longer than its arithmetic.
        if constexpr (std::is_trivially_copyable_v<State> && sizeof(State) <= 2 * sizeof(Int128) &&
                      requires { &State::add; }) {
            State local = at(state);
            const auto* values = args[0]->data<typename State::Input>();
            const bool* nulls = args[0]->nulls();
            const states::Signature call = call_;
            auto* results = out.data<typename decltype(local.result(call))::value_type>();
            const RowIndex* next = rows.data();
            for (const RowIndex end : ends) {
                for (; next != rows.data() + rows.size() && *next < end; ++next) {
                    if (nulls == nullptr || !nulls[*next]) local.add(values[*next], call);
                }
                if (const auto result = local.result(call)) {
                    results[row++] = *result;
                } else {
                    out.set_null(row++);
                }
            }
            at(state) = local;
        } else {
            Accumulator::add_and_finish(state, args, rows, ends, out, row, arena);
        }
    }

    void start_each(std::span<std::byte* const> states, std::size_t offset,
                    std::pmr::memory_resource& memory) const override {
        for (std::byte* state : states) start(state + offset, memory);
    }

    void finish_each(std::span<std::byte* const> states, std::size_t offset, Vector& out,
                     GenerationContext&) const override {
        out.reset(states.size());
        for (std::size_t row = 0; row < states.size(); ++row) set_result(at(states[row] + offset), out, row);
    }

    void measure_each(std::byte* const* states, std::size_t offset, std::size_t* sizes,
                      Selection rows) const override {
        for (const RowIndex row : rows) sizes[row] += states::Saved<State>::size(at(states[row] + offset));
    }

    void save_each(std::byte* const* states, std::size_t offset, std::byte** targets,
                   Selection rows) const override {
        for (const RowIndex row : rows) states::Saved<State>::write(at(states[row] + offset), targets[row]);
    }

    void merge_each(std::byte* const* states, std::size_t offset, const std::byte** saved,
                    Selection rows) const override {
        for (const RowIndex row : rows)
            states::Saved<State>::merge(at(states[row] + offset), saved[row], call_);
    }

private:
    static State& at(std::byte* state) { return *reinterpret_cast<State*>(state); }

    void set_result(const State& state, Vector& out, std::size_t row) const {
        if constexpr (requires { &State::set_result; }) {
            state.set_result(out, row, call_);
        } else if (const auto result = state.result(call_)) {
            out.data<typename decltype(result)::value_type>()[row] = *result;
        } else {
            out.set_null(row);
        }
    }

    template <class StateFor>
    void add_to(StateFor state_for, Arguments args, Selection rows) const {
        const states::Signature call = call_;
        if constexpr (std::is_same_v<State, states::Count>) {
            const bool counts_all = args.empty() || !args[0]->may_have_nulls();
            for (const RowIndex row : rows) state_for(row).count += counts_all || !args[0]->is_null(row);
        } else if constexpr (std::is_same_v<State, states::Concatenation>) {
            for (const RowIndex row : rows) state_for(row).add_rows(args, {&row, 1}, call);
        } else if constexpr (requires { &State::add_pair; }) {
            for (const RowIndex row : rows) {
                if (!args[0]->is_null(row) && !args[1]->is_null(row))
                    state_for(row).add_pair(args, row, call);
            }
        } else {
            const auto add_present = [&](const auto& add) {
                const bool adds_all = !args[0]->may_have_nulls();
                for (const RowIndex row : rows) {
                    if (adds_all || !args[0]->is_null(row)) add(state_for(row), row);
                }
            };
            if constexpr (std::is_same_v<State, states::DecimalSum>) {
                if (args[0]->is_narrow()) {
                    return add_present([values = args[0]->coefficients(), scale = args[0]->scale()](
                                           State& state, RowIndex row) {
                        state.add_total(1, NarrowNumeric{values[row], scale});
                    });
                }
            }
            add_present([&, values = args[0]->data<typename State::Input>()](State& state, RowIndex row) {
                state.add(values[row], call);
            });
        }
    }

    states::Signature call_;
};

template <class State>
std::unique_ptr<Accumulator> accumulator_of(states::Signature call) {
    return std::make_unique<AccumulatorOf<State>>(call);
}

std::unique_ptr<Accumulator> sum_accumulator(states::Signature call, Type result) {
    if (call.argument.form() == Form::kNumeric) return accumulator_of<states::DecimalSum>(call);
    switch (result.id) {
        case TypeId::kBigint: return accumulator_of<states::IntegerSum<std::int64_t>>(call);
        case TypeId::kNumeric: return accumulator_of<states::IntegerSum<Numeric>>(call);
        case TypeId::kReal: return accumulator_of<states::FloatSum<float>>(call);
        case TypeId::kDouble: return accumulator_of<states::FloatSum<double>>(call);
        default: return accumulator_of<states::IntervalSum>(call);
    }
}

}  // namespace

void Accumulator::add_and_finish(std::byte* state, Arguments args, Selection rows, Selection ends,
                                 Vector& out, std::size_t row, GenerationContext& arena) const {
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (i > 0 && ends[i] == ends[i - 1]) {
            out.set(row + i, out, row + i - 1);
            continue;
        }
        add(state, args, take_before(rows, ends[i]));
        finish(state, out, row + i, arena);
    }
}

std::unique_ptr<Accumulator> make_accumulator(const AggregateCall& call, const Environment& environment) {
    const ColumnList& columns = environment.columns;
    const Type argument = call.args.empty() ? Type() : columns[call.args[0]].type;
    const states::Signature signature{
        call.kind, argument, call.args.size() > 1 ? columns[call.args[1]].type : Type(), call.separator};
    const Form form = argument.form();
    switch (call.kind) {
        case AggregateKind::kCount: return accumulator_of<states::Count>(signature);
        case AggregateKind::kSum:
        case AggregateKind::kAvg: return sum_accumulator(signature, call.result);
        case AggregateKind::kMin:
        case AggregateKind::kBoolAnd:
            return with_form(
                form, [&]<class T>(T) { return accumulator_of<states::Extreme<T, false>>(signature); });
        case AggregateKind::kMax:
        case AggregateKind::kBoolOr:
            return with_form(form,
                             [&]<class T>(T) { return accumulator_of<states::Extreme<T, true>>(signature); });
        case AggregateKind::kAnyValue:
            return with_form(form, [&]<class T>(T) { return accumulator_of<states::First<T>>(signature); });
        case AggregateKind::kMode:
            return with_form(form, [&]<class T>(T) { return accumulator_of<states::Mode<T>>(signature); });
        case AggregateKind::kStringAgg:
        case AggregateKind::kArrayAgg: return accumulator_of<states::Concatenation>(signature);
        case AggregateKind::kVarPop:
        case AggregateKind::kVarSamp:
        case AggregateKind::kStddevPop:
        case AggregateKind::kStddevSamp:
            return form == Form::kFloat ? accumulator_of<states::FloatVariance>(signature)
                                        : accumulator_of<states::DecimalVariance>(signature);
        case AggregateKind::kArgMin:
        case AggregateKind::kArgMax: return accumulator_of<states::AtExtreme>(signature);
        case AggregateKind::kBitAnd:
        case AggregateKind::kBitOr:
        case AggregateKind::kBitXor: return accumulator_of<states::Bits>(signature);
        case AggregateKind::kCorr:
        case AggregateKind::kCovarPop:
        case AggregateKind::kCovarSamp:
        case AggregateKind::kRegrCount:
        case AggregateKind::kRegrAvgX:
        case AggregateKind::kRegrAvgY:
        case AggregateKind::kRegrSxx:
        case AggregateKind::kRegrSyy:
        case AggregateKind::kRegrSxy:
        case AggregateKind::kRegrSlope:
        case AggregateKind::kRegrIntercept:
        case AggregateKind::kRegrR2: return accumulator_of<states::Regression>(signature);
        case AggregateKind::kHost:
        case AggregateKind::kCombiningHost: return make_host_accumulator(*call.host, environment);
        case AggregateKind::kPercentileCont:
        case AggregateKind::kPercentileDisc: break;
    }
    assert(false && "a percentile reads its sorted group, and has no state");
    return nullptr;
}

AggregateState::AggregateState(const Accumulator& accumulator, std::pmr::memory_resource& memory)
    : accumulator_(accumulator),
      memory_(memory),
      bytes_(
          static_cast<std::byte*>(memory.allocate(accumulator.state_bytes(), Accumulator::kStateAlignment))) {
    accumulator_.start(bytes_, memory_);
}

AggregateState::AggregateState(AggregateState&& other) noexcept
    : accumulator_(other.accumulator_),
      memory_(other.memory_),
      bytes_(std::exchange(other.bytes_, nullptr)) {}

AggregateState::~AggregateState() {
    if (bytes_ == nullptr) return;
    accumulator_.destroy(bytes_);
    memory_.deallocate(bytes_, accumulator_.state_bytes(), Accumulator::kStateAlignment);
}

void AggregateState::restart() {
    accumulator_.destroy(bytes_);
    accumulator_.start(bytes_, memory_);
}

}  // namespace sortie::engine
