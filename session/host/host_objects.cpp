#include "session/host/host_objects.hpp"

#include "types/ascii.hpp"

namespace sortie::engine {

void HostObjects::add_function(std::string_view name, ScalarFunction function) {
    const auto callable = std::make_shared<const HostCallable>(name, std::move(function));
    HostFunction added = callable->declaration();
    std::size_t i = 0;
    while (i < functions_.size() &&
           (callables_[i]->name != callable->name || functions_[i].arguments != added.arguments))
        ++i;
    functions_.resize(std::max(functions_.size(), i + 1));
    callables_.resize(functions_.size());
    functions_[i] = std::move(added);
    callables_[i] = callable;
}

void HostObjects::add_aggregate(std::string_view name, AggregateFunction function) {
    std::shared_ptr<const HostAggregate> added = to_host_aggregate(name, std::move(function));
    std::erase_if(aggregates_, [&](const auto& other) {
        return other->name == added->name && other->parameters == added->parameters;
    });
    aggregates_.push_back(std::move(added));
}

void HostObjects::add_source(std::string_view name, std::shared_ptr<const RowSource> source) {
    drop_source(name);
    sources_.push_back({to_lower(name), std::move(source)});
}

void HostObjects::drop_source(std::string_view name) {
    std::erase_if(sources_, [&](const HostSource& source) { return equal_ignoring_case(source.name, name); });
}

}  // namespace sortie::engine
