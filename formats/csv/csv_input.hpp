#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/csv/csv_reader.hpp"
#include "storage/io/file.hpp"

namespace sortie::engine {

/// A file whose start is read several times, to work out its shape, before it is read through.
/// A pipe cannot go back, so what has been sampled of one is kept. Outlives the sources it gives.
class CsvInput {
public:
    CsvInput(std::string path, Context& context);

    const std::string& path() const { return path_; }
    /// 0 for a pipe.
    std::uint64_t size() const { return size_; }

    /// Both start from the beginning. After a pipe has been read through, they throw 55000.
    ByteSource sample() { return from_start(true); }
    ByteSource read_through() { return from_start(false); }

private:
    ByteSource from_start(bool keeps);

    std::string path_;
    Context& context_;
    std::unique_ptr<File> file_;
    std::uint64_t size_;
    std::vector<Array<char>> kept_;
    bool has_lost_start_ = false;
};

}  // namespace sortie::engine
