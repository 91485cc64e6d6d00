#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "formats/bytes/byte_stream.hpp"
#include "memory/array.hpp"
#include "storage/io/file.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// A file whose start is read several times, to work out its shape, before it is read through.
/// A pipe cannot go back, so what has been sampled of one is kept.
class InputFile {
public:
    /// The bytes from the start, with gzip or zstd undone.
    struct Reading {
        ByteSource source;
        /// How many of the file's own bytes that has taken so far.
        std::shared_ptr<const std::atomic<std::uint64_t>> position;
    };

    /// '-' is standard input.
    InputFile(std::string path, FileSystem& files, Context& context, const Interrupt& interrupt);

    const std::string& path() const { return path_; }
    /// 0 for a pipe.
    std::uint64_t size() const { return size_; }
    /// For reading at any offset, which a pipe does not allow.
    File& file() const { return *file_; }
    bool is_compressed() const { return is_compressed_; }
    /// The first bytes of a Reading, enough to tell the format.
    std::string_view head() const { return head_; }

    /// The file and the arguments outlive the Reading. After a pipe has been read through, both throw 55000.
    Reading sample(Context& context, const Interrupt& interrupt);
    Reading read_through(Context& context, const Interrupt& interrupt);

private:
    Reading start_reading(bool keeps, Context& context, const Interrupt& interrupt);
    ByteSource stored_bytes(bool keeps);

    std::string path_;
    Context& context_;
    std::unique_ptr<File> file_;
    std::uint64_t size_;
    bool is_compressed_ = false;
    std::string head_;
    std::vector<Array<char>> kept_;
    bool has_lost_start_ = false;
};

/// Throws the error again, with the path before it if the fault is in the file's content.
[[noreturn]] void fail_in_file(const Error& error, std::string_view path);

}  // namespace sortie::engine
