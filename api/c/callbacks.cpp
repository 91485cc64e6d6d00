// The host's functions, sources and handlers, from C.

#include "api/c/handles.hpp"
#include "api/c/host_data.hpp"
#include "api/c/values.hpp"
#include "types/failure.hpp"

namespace sortie::c {
namespace {

SqlType type_from(sortie_type type) { return static_cast<SqlType>(type); }

std::vector<SqlType> types_from(const sortie_type* types, std::size_t count) {
    std::vector<SqlType> converted(count);
    std::ranges::transform(given(types, count), converted.begin(), type_from);
    return converted;
}

ScalarFunction function_from(const sortie_function& function, const HostData& data) {
    if (function.purity > SORTIE_PURE_AND_THREAD_SAFE)
        throw Error(engine::sqlstate::kInvalidParameterValue, "the function's purity is unknown");
    const auto body = [data, body = given(function.body)](const Row& row, RowWriter& result) {
        const sortie_row arguments{row};
        sortie_writer writer{result};
        raise(body(data.get(), &arguments, &writer));
    };
    return {types_from(function.parameters, function.parameter_count), type_from(function.result), body,
            static_cast<Purity>(function.purity)};
}

AggregateFunction aggregate_from(const sortie_aggregate& aggregate, const HostData& data) {
    AggregateFunction made{types_from(aggregate.parameters, aggregate.parameter_count),
                           type_from(aggregate.result), aggregate.state_bytes};
    made.add = [data, add = given(aggregate.add)](void* state, const Row& row) {
        const sortie_row arguments{row};
        raise(add(data.get(), state, &arguments));
    };
    made.finish = [data, finish = given(aggregate.finish)](const void* state, RowWriter& result) {
        sortie_writer writer{result};
        raise(finish(data.get(), state, &writer));
    };
    if (const auto combine = aggregate.combine)
        made.combine = [data, combine](void* state, const void* other) {
            raise(combine(data.get(), state, other));
        };
    if (const auto destroy = aggregate.destroy)
        made.destroy = [data, destroy](void* state) { destroy(data.get(), state); };
    return made;
}

TableSource source_from(const sortie_source& source, const HostData& data) {
    TableSource made{.estimated_rows = estimate_from(source.estimated_rows)};
    for (const sortie_column& column : given(source.columns, source.column_count))
        made.columns.push_back({given(column.name), type_from(column.type)});
    for (const sortie_order& key : given(source.order, source.order_count))
        made.order.push_back({given(key.column), key.descending, key.nulls_first});
    made.open = [data, open = given(source.open), next = given(source.next), close = source.close] {
        void* opened = nullptr;
        raise(open(data.get(), &opened));
        const HostData pass(opened, [data, close](void* ended) {
            if (close != nullptr) close(data.get(), ended);
        });
        return [data, next, pass](RowWriter& rows) {
            sortie_writer writer{rows};
            raise(next(data.get(), pass.get(), &writer));
            return writer.has_written;
        };
    };
    return made;
}

/// Sets a handler that calls `call` with the host's data first, or removes it if the host gave none.
template <class Signature, class Call>
sortie_error* set_handler(sortie_connection* connection, void (Connection::*set)(std::function<Signature>),
                          bool is_given, void* data, sortie_release release, Call call) {
    return registering(data, release, [&](const HostData& kept) {
        std::function<Signature> handler;
        if (is_given) handler = [kept, call](auto... values) { return call(kept.get(), values...); };
        (given(connection)->connection.*set)(std::move(handler));
    });
}

}  // namespace
}  // namespace sortie::c

namespace c = sortie::c;

sortie_error* sortie_argument(const sortie_row* arguments, size_t position, sortie_kind kind,
                              sortie_value* value) {
    return c::reporting([&] { *c::given(value) = c::value_from(c::given(arguments)->row, position, kind); });
}

sortie_error* sortie_write(sortie_writer* writer, const sortie_value* values, size_t count) {
    return c::reporting([&] {
        count == 1 ? c::given(writer)->writer.append(c::argument_from(*c::given(values)))
                   : c::given(writer)->writer.append_row(c::arguments_from(values, count));
        writer->has_written = true;
    });
}

sortie_error* sortie_create_function(sortie_connection* connection, const char* name,
                                     const sortie_function* function, void* data, sortie_release release) {
    return c::registering(data, release, [&](const c::HostData& kept) {
        c::given(connection)
            ->connection.create_function(c::given(name), c::function_from(*c::given(function), kept));
    });
}

sortie_error* sortie_create_aggregate(sortie_connection* connection, const char* name,
                                      const sortie_aggregate* aggregate, void* data, sortie_release release) {
    return c::registering(data, release, [&](const c::HostData& kept) {
        c::given(connection)
            ->connection.create_aggregate(c::given(name), c::aggregate_from(*c::given(aggregate), kept));
    });
}

sortie_error* sortie_create_source(sortie_connection* connection, const char* name,
                                   const sortie_source* source, void* data, sortie_release release) {
    return c::registering(data, release, [&](const c::HostData& kept) {
        c::given(connection)
            ->connection.create_source(c::given(name), c::source_from(*c::given(source), kept));
    });
}

sortie_error* sortie_drop_source(sortie_connection* connection, const char* name) {
    return c::reporting([&] { c::given(connection)->connection.drop_source(c::given(name)); });
}

sortie_error* sortie_require_partitionable(sortie_connection* connection, const char* sql, const char* source,
                                           const char* const* keys, size_t key_count) {
    return c::reporting([&] {
        std::vector<std::string> names;
        for (const char* key : c::given(keys, key_count)) names.emplace_back(c::given(key));
        c::given(connection)->connection.require_partitionable(c::given(sql), c::given(source), names);
    });
}

sortie_error* sortie_on_progress(sortie_connection* connection,
                                 sortie_error* (*handler)(void* data, double done), void* data,
                                 sortie_release release) {
    return c::set_handler(connection, &sortie::Connection::on_progress, handler != nullptr, data, release,
                          [handler](void* own, double done) { c::raise(handler(own, done)); });
}

sortie_error* sortie_on_notice(sortie_connection* connection,
                               sortie_error* (*handler)(void* data, const char* severity,
                                                        const char* message),
                               void* data, sortie_release release) {
    return c::set_handler(
        connection, &sortie::Connection::on_notice, handler != nullptr, data, release,
        [handler](void* own, std::string_view severity, std::string_view message) {
            c::raise(handler(own, std::string(severity).c_str(), std::string(message).c_str()));
        });
}

sortie_error* sortie_on_copy_input(sortie_connection* connection,
                                   sortie_error* (*handler)(void* data, char* buffer, size_t size,
                                                            size_t* filled),
                                   void* data, sortie_release release) {
    return c::set_handler(connection, &sortie::Connection::on_copy_input, handler != nullptr, data, release,
                          [handler](void* own, std::span<char> buffer) {
                              size_t filled = 0;
                              c::raise(handler(own, buffer.data(), buffer.size(), &filled));
                              return filled;
                          });
}

sortie_error* sortie_on_copy_output(sortie_connection* connection,
                                    sortie_error* (*handler)(void* data, const char* bytes, size_t size),
                                    void* data, sortie_release release) {
    return c::set_handler(
        connection, &sortie::Connection::on_copy_output, handler != nullptr, data, release,
        [handler](void* own, std::string_view bytes) { c::raise(handler(own, bytes.data(), bytes.size())); });
}
