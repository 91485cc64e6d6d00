#include "storage/buffer/page_file.hpp"

#include <xxhash.h>
#include <array>
#ifdef SORTIE_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>  // makes XXH3_64bits choose the processor's widest instructions
#endif

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

std::uint64_t page_checksum(const std::byte* page, Place place) {
    return checksum(ConstBytes(page, kPageBytes).subspan(sizeof(PageStamp::checksum))) + place;
}

bool is_as_written(const std::byte* page, PageRef ref) {
    const auto stamp = load<PageStamp>(page);
    return stamp.epoch == ref.epoch && stamp.checksum == page_checksum(page, ref.place);
}

void fail_damaged(std::string_view what) {
    fail(sqlstate::kDataCorrupted, "the database file is damaged: {}", what);
}

std::uint64_t checksum(ConstBytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void PageFile::set_directory(std::string directory) {
    const std::lock_guard lock(mutex_);
    directory_ = std::move(directory);
}

File& PageFile::file() {
    if (!is_temporary()) return *file_;
    const std::lock_guard lock(mutex_);
    if (!file_) file_ = files_->open(directory_, OpenMode::kTemporary);
    return *file_;
}

bool PageFile::is_reached_by(const std::string& path) {
    const std::lock_guard lock(mutex_);
    return file_ && file_->is_reached_by(path);
}

void PageFile::close_inherited() noexcept {
    if (!is_temporary()) file_->close_inherited();
}

void PageFile::read(std::span<const PageRef> pages, std::byte* into) {
    const std::size_t bytes = pages.size() * kPageBytes;
    if (file().read(pages[0].place * kPageBytes, {into, bytes}) < bytes) {
        fail_damaged(fmt::format("it ends before page {}", pages.back().place));
    }
    for (const PageRef& page : pages) {
        if (!is_as_written(into, page)) {
            const bool is_whole = load<PageStamp>(into).checksum == page_checksum(into, page.place);
            fail_damaged(is_whole ? fmt::format("a write of page {} was lost", page.place)
                                  : fmt::format("page {} has a wrong checksum", page.place));
        }
        into += kPageBytes;
    }
}

void PageFile::write(Place first, std::span<std::byte* const> pages) {
    std::array<ConstBytes, kLongestRun> pieces;
    for (Place i = 0; i < pages.size(); ++i) {
        store(pages[i], page_checksum(pages[i], first + i));
        pieces[i] = {pages[i], kPageBytes};
    }
    file().write(first * kPageBytes, std::span(pieces).first(pages.size()));
}

}  // namespace sortie::engine
