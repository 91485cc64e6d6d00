// The input is a file. It must give rows, or an error that names it, inside a small memory limit.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <sortie/sortie.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static sortie::Database database(sortie::Options{.memory_limit = 32 << 20, .threads = 1});
    static sortie::Connection connection = database.connect();
    static sortie::Connection hurried = [] {
        sortie::Connection made = database.connect();
        made.execute("SET statement_timeout = 50");
        return made;
    }();
    static const int file = memfd_create("fuzzed.parquet", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
    const std::string path = fmt::format("/proc/self/fd/{}", file);

    // A few bytes can rightly stand for billions of rows. Printing shows that each value is one of its type.
    try {
        connection.execute(
            fmt::format("COPY (SELECT * FROM read_parquet('{}') LIMIT 3000) TO '/dev/null'", path));
    } catch (const sortie::Error& error) {
        const bool names_file = std::string_view(error.what()).find(path) != std::string_view::npos;
        if (!names_file && error.sqlstate() != "53200") std::abort();
    }
    // This consults the statistics, if the first column's type has such a value.
    try {
        hurried.execute(fmt::format("SELECT x FROM read_parquet('{}') AS f(x) WHERE x = '7' LIMIT 1", path));
    } catch (const sortie::Error&) {
    }

    return 0;
}
