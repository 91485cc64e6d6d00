// Arrow streams, from C.

#include "api/arrow/stream_source.hpp"
#include "api/c/handles.hpp"
#include "api/c/host_data.hpp"
#include "session/host/access.hpp"
#include "session/session.hpp"
#include "types/failure.hpp"

namespace c = sortie::c;

sortie_error* sortie_export_arrow(sortie_result* result, ArrowArrayStream* stream) {
    return sortie_export_arrow_as(result, SORTIE_ARROW_LOSSLESS, stream);
}

sortie_error* sortie_export_arrow_as(sortie_result* result, sortie_arrow_types types,
                                     ArrowArrayStream* stream) {
    const std::unique_ptr<sortie_result> owned(result);
    return c::reporting([&] {
        if (types > SORTIE_ARROW_FLOATS)
            throw sortie::Error(sortie::engine::sqlstate::kInvalidParameterValue,
                                "the Arrow types are unknown");
        std::move(c::given(result)->result)
            .export_arrow(*c::given(stream), static_cast<sortie::ArrowTypes>(types));
    });
}

sortie_error* sortie_import_arrow(sortie_connection* connection, const char* name, ArrowArrayStream* stream,
                                  uint64_t estimated_rows) {
    return c::reporting([&] {
        sortie::engine::ArrowOwner<ArrowArrayStream> owned(*c::given(stream));
        sortie::detail::Access::session(c::given(connection)->connection)
            .change_host([&](sortie::engine::HostObjects& host) {
                host.add_source(c::given(name),
                                sortie::engine::import_arrow_stream(c::given(name), std::move(owned),
                                                                    c::estimate_from(estimated_rows)));
            });
    });
}

sortie_error* sortie_create_arrow_source(sortie_connection* connection, const char* name,
                                         sortie_error* (*open)(void* data, ArrowArrayStream* stream),
                                         uint64_t estimated_rows, void* data, sortie_release release) {
    return c::registering(data, release, [&](const c::HostData& kept) {
        const auto open_stream = [kept, open = c::given(open)](ArrowArrayStream& stream) {
            c::raise(open(kept.get(), &stream));
        };
        c::given(connection)
            ->connection.create_arrow_source(c::given(name), {open_stream, c::estimate_from(estimated_rows)});
    });
}
