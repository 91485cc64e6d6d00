#pragma once

#include <mutex>

#include "storage/buffer/page.hpp"
#include "storage/io/file.hpp"

namespace sortie::engine {

std::uint64_t checksum(ConstBytes bytes);
/// What belongs in the stamp of a page that lies at `place`.
std::uint64_t page_checksum(const std::byte* page, Place place);

/// Whether its stamp is right.
bool is_as_written(const std::byte* page, PageRef ref);

/// A file of pages that are sealed with a checksum on the way out, and verified on the way in.
/// Thread-safe.
class PageFile {
public:
    /// The most pages that one write takes.
    static constexpr std::size_t kLongestRun = 32;

    explicit PageFile(std::unique_ptr<File> file) : file_(std::move(file)) {}
    /// A temporary file, which is created when it is first written.
    PageFile(FileSystem& files, std::string directory) : files_(&files), directory_(std::move(directory)) {}

    bool is_temporary() const { return files_ != nullptr; }
    /// Has no effect once the file exists.
    void set_directory(std::string directory);
    File& file();
    /// Whether `path` leads to the file.
    bool is_reached_by(const std::string& path);
    void close_inherited() noexcept;

    /// The pages lie next to each other in the file. Throws XX001 for one that is not as it was written.
    void read(std::span<const PageRef> pages, std::byte* into);
    void write(Place first, std::span<std::byte* const> pages);

private:
    FileSystem* files_ = nullptr;
    std::mutex mutex_;
    std::string directory_;
    std::unique_ptr<File> file_;
};

}  // namespace sortie::engine
