#include "session/host/host_calls.hpp"

#include <cstring>

#include "session/host/access.hpp"
#include "session/host/arguments.hpp"
#include "session/host/column_writer.hpp"
#include "session/host/host_failure.hpp"
#include "session/host/row_reader.hpp"
#include "types/ascii.hpp"
#include "types/call_limits.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

std::vector<Type> engine_types(std::span<const SqlType> types) {
    std::vector<Type> converted(types.size());
    std::ranges::transform(types, converted.begin(), engine_type);
    return converted;
}

/// Sets out[row] to what `give` appends, or to NULL.
template <class Give>
void take_result(ColumnWriter& writer, Vector& out, std::size_t row, const Give& give) {
    writer.aim_at(row);
    with_errors_only(give);
    writer.require_no_failure();
    if (writer.rows() == row) out.set_null(row);
}

void call_host_function(const Invocation& call) {
    const ScalarFunction& host = static_cast<const HostCallable*>(call.function.state)->host;
    RowReader reader(call.arena, call.environment.zone);
    ColumnWriter result({&call.result, 1}, call.arena, call.environment.zone);
    for (const RowIndex row : call.rows) {
        reader.move_to(call.args, row);
        take_result(result, call.result, row, [&] { host.body(detail::Access::row(reader), result); });
    }
}

/// A state is a word that says whether the host has started it, and then the host's bytes. Starting late
/// means that making a state cannot fail.
class AggregateOfHost final : public HostAggregate {
public:
    AggregateOfHost(std::string_view given_name, AggregateFunction given) : host_(std::move(given)) {
        name = to_lower(given_name);
        parameters = engine_types(host_.parameters);
        result = engine_type(host_.result);
        state_bytes = kWord + (host_.state_bytes + kWord - 1) / kWord * kWord;
        can_combine = host_.combine != nullptr;
        of_no_rows = {.name = name,
                      .kernel = finish_empty_states,
                      .volatility = Volatility::kStable,
                      .state = this,
                      .is_thread_safe = can_combine};
    }

    void add(std::span<std::byte* const> states, std::size_t offset, Arguments args, Selection rows,
             Surroundings surroundings) const override {
        RowReader reader(surroundings.context, surroundings.zone);
        const Row arguments = detail::Access::row(reader);
        for (const RowIndex row : rows) {
            reader.move_to(args, row);
            host_.add(started(states[states.size() == 1 ? 0 : row] + offset), arguments);
        }
    }

    void combine(std::byte* state, const std::byte* other) const override {
        if (!is_started(other)) return;
        if (is_started(state)) return host_.combine(state + kWord, other + kWord);
        std::memcpy(state, other, state_bytes);
    }

    void finish(std::byte* state, Vector& out, std::size_t row, GenerationContext& arena,
                const TimeZone& zone) const override {
        ColumnWriter writer({&out, 1}, arena, zone);
        take_result(writer, out, row, [&] { host_.finish(started(state), writer); });
    }

    void destroy(std::byte* state) const noexcept override {
        if (host_.destroy && is_started(state)) host_.destroy(state + kWord);
    }

private:
    static constexpr std::size_t kWord = AggregateFunction::kStateAlignment;

    static bool is_started(const std::byte* state) { return *state != std::byte{0}; }

    void* started(std::byte* state) const {
        if (!is_started(state) && host_.start) host_.start(state + kWord);
        *state = std::byte{1};
        return state + kWord;
    }

    static void finish_empty_states(const Invocation& call) {
        const auto& self = *static_cast<const AggregateOfHost*>(call.function.state);
        std::pmr::vector<std::uint64_t> words(self.state_bytes / kWord, &call.arena);
        const auto destroy = [&](std::byte* state) { self.destroy(state); };
        const std::unique_ptr<std::byte, decltype(destroy)> state(reinterpret_cast<std::byte*>(words.data()),
                                                                  destroy);
        for (const RowIndex row : call.rows)
            self.finish(state.get(), call.result, row, call.arena, call.environment.zone);
    }

    AggregateFunction host_;
};

}  // namespace

HostCallable::HostCallable(std::string_view given_name, ScalarFunction given)
    : name(to_lower(given_name)),
      host(std::move(given)),
      function{.name = name,
               .kernel = call_host_function,
               .strict = false,
               .volatility = host.purity == Purity::kUnknown ? Volatility::kVolatile : Volatility::kImmutable,
               .state = this,
               .may_read_zone = true,
               .is_thread_safe = host.purity == Purity::kPureAndThreadSafe} {
    if (!host.body) fail(sqlstate::kInvalidParameterValue, "function {} has no body", name);
}

HostFunction HostCallable::declaration() const {
    return {&function, engine_types(host.parameters), engine_type(host.result)};
}

std::shared_ptr<const HostAggregate> to_host_aggregate(std::string_view name, AggregateFunction function) {
    if (!function.add || !function.finish)
        fail(sqlstate::kInvalidParameterValue, "aggregate {} needs both add and finish", name);
    if (function.combine && function.destroy)
        fail(sqlstate::kInvalidParameterValue,
             "aggregate {} has both combine and destroy, but states that combine are copied as bytes", name);
    if (function.state_bytes > AggregateFunction::kMostStateBytes)
        fail(sqlstate::kProgramLimitExceeded, "the state of aggregate {} has more than {} bytes", name,
             AggregateFunction::kMostStateBytes);
    return std::make_shared<AggregateOfHost>(name, std::move(function));
}

}  // namespace sortie::engine
