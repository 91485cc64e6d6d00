#include "execute_many.hpp"

#include "values.hpp"

namespace sortie::python {
namespace {

// Enough that letting go of the GIL costs nothing, and few enough to stay in the cache.
constexpr std::size_t kRowsPerChunk = 1024;
constexpr std::size_t kBytesPerChunk = std::size_t{1} << 20;

/// Returns the number of rows: 0 at the end.
std::size_t read_chunk(nb::handle iterator, std::size_t width, Arguments& chunk) {
    chunk.clear();
    for (std::size_t count = 0; count < kRowsPerChunk; ++count) {
        if (chunk.bytes() >= kBytesPerChunk) return count;
        PyObject* row = PyIter_Next(iterator.ptr());
        if (row == nullptr && PyErr_Occurred() == nullptr) return count;
        if (const std::size_t given = chunk.add_all(checked(row)); given != width) {
            throw Error(kUndefinedParameter, "the statement has " + std::to_string(width) +
                                                 " parameters, but " + std::to_string(given) +
                                                 " values were given");
        }
    }
    return kRowsPerChunk;
}

}  // namespace

std::uint64_t execute_many(Session& session, std::string_view sql, nb::handle rows,
                           const std::optional<std::string>& table) {
    const nb::object iterator = nb::iter(rows);
    const Session::Hold hold(session);
    // Each step is a turn of its own, because the iterator may be reading from this same connection.
    const auto step = [&](const auto& work) {
        const Session::Turn turn(session);
        return turn.compute([&] { return work(turn.connection()); });
    };

    // Prepared even for the appender, which would not refuse all that INSERT does.
    Statement statement = step([&](Connection& connection) { return connection.prepare(sql); });
    std::optional<Appender> appender;
    if (table) step([&](Connection& connection) { appender.emplace(connection.appender(*table)); });

    const std::size_t width = statement.parameter_count();
    std::uint64_t total = 0;
    Arguments chunk;
    while (const std::size_t count = read_chunk(iterator, width, chunk)) {
        step([&](Connection&) {
            for (std::size_t row = 0; row < count; ++row) {
                session.require_not_cancelled();
                const std::span<const Argument> values = chunk.values().subspan(row * width, width);
                if (appender) {
                    appender->append_row(values);
                } else {
                    total += statement.run(values).finish();
                }
            }
        });
    }
    return appender ? step([&](Connection&) { return appender->finish(); }) : total;
}

}  // namespace sortie::python
