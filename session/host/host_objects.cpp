#include "session/host/host_objects.hpp"

#include "session/host/access.hpp"
#include "session/host/arguments.hpp"
#include "session/host/column_writer.hpp"
#include "session/host/row_reader.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {

struct HostObjects::Callable {
    std::string name;
    ScalarFunction host;
    /// Volatile, because nothing is known about it: it is called for every row, and never while planning.
    Function function{name, kernel, false, Meaning::kOpaque, Volatility::kVolatile, this};

    static void kernel(const Invocation& call) {
        const auto& callable = *static_cast<const Callable*>(call.function.state);
        std::vector<Type> types;
        types.reserve(call.args.size());
        for (const Vector* argument : call.args) types.push_back(argument->type());
        Batch arguments(types, call.arena);
        for (std::size_t i = 0; i < types.size(); ++i) arguments.lend(i, *call.args[i]);

        RowReader reader(call.arena, call.environment.zone);
        ColumnWriter result({&call.result, 1}, call.arena, call.environment.zone);
        for (const RowIndex row : call.rows) {
            reader.move_to(&arguments, row);
            result.aim_at(row);
            callable.host.body(detail::Access::row(reader), result);
            result.require_no_failure();
            if (result.rows() == row) call.result.set_null(row);
        }
    }
};

void HostObjects::add_function(std::string_view name, ScalarFunction function) {
    if (!function.body) fail(sqlstate::kInvalidParameterValue, "function {} has no body", name);
    const std::shared_ptr<const Callable> callable(new Callable{to_lower(name), std::move(function)});
    HostFunction added{&callable->function, {}, engine_type(callable->host.result)};
    for (const SqlType type : callable->host.parameters) added.arguments.push_back(engine_type(type));

    std::size_t i = 0;
    while (i < functions_.size() &&
           (callables_[i]->name != callable->name || functions_[i].arguments != added.arguments))
        ++i;
    functions_.resize(std::max(functions_.size(), i + 1));
    callables_.resize(functions_.size());
    functions_[i] = std::move(added);
    callables_[i] = callable;
}

void HostObjects::add_source(std::string_view name, std::shared_ptr<const RowSource> source) {
    drop_source(name);
    sources_.push_back({to_lower(name), std::move(source)});
}

void HostObjects::drop_source(std::string_view name) {
    std::erase_if(sources_, [&](const HostSource& source) { return equal_ignoring_case(source.name, name); });
}

}  // namespace sortie::engine
