#pragma once

#include <array>

#include "storage/pager/segment.hpp"

namespace sortie::engine {

inline constexpr std::uint32_t kFormatVersion = 2;

/// The records that differ from those in the directory's pages. A small commit changes so few that it need
/// not write those.
struct DirectoryChanges {
    static constexpr std::size_t kMost = 6;  // with them a header still fits one sector

    std::uint64_t count = 0;
    std::array<SegmentId, kMost> ids{};
    std::array<Segment, kMost> records{};
};

/// What a commit writes last. There is a slot for one at the start of each of the first two pages.
struct FileHeader {
    /// The line ends and the high byte show up a transfer that took the file for text.
    static constexpr std::array<char, 12> kMagic = {'\x89', 's',  'o',  'r',    't',  'i',
                                                    'e',    '\r', '\n', '\x1A', '\n', '\0'};

    std::array<char, 12> magic = kMagic;
    std::uint32_t version = kFormatVersion;
    Epoch epoch = 0;
    /// The file is at least this long, unless it has only headers.
    Place file_pages = kFirstPlace;
    std::uint32_t page_bytes = kPageBytes;
    Segment directory{.kind = SegmentKind::kDirectory};
    /// Of the bytes before it. Every version keeps it here, so that an older one believes `version`.
    std::uint64_t checksum = 0;

    /// The newest commit that was known to be on disk when this was written.
    Epoch synced_epoch = 0;
    /// The sum of the checksums of the pages that it reaches, and that commit does not.
    std::uint64_t unsynced_sum = 0;
    DirectoryChanges changes = {};
    std::uint64_t whole_checksum = 0;

    bool is_confirmed() const { return synced_epoch == epoch; }
    FileHeader confirmed() const {
        return {magic, version, epoch, file_pages, page_bytes, directory, 0, epoch, 0, changes};
    }
    void set_checksums();
};
static_assert(std::has_unique_object_representations_v<FileHeader> && sizeof(FileHeader) <= 512);

struct FoundHeader {
    FileHeader header;
    unsigned slot = 0;
    /// A crash, or damage, can leave the other slot with no header or with another commit's.
    bool is_other_stale = true;
};

/// The newest sound header; for an empty file, that of an empty database. One that is not confirmed yields to
/// the one before it unless `is_whole` says that its pages are there. Throws for a file that is foreign,
/// newer, truncated or damaged.
FoundHeader read_header(File& file, std::string_view path,
                        const std::function<bool(const FileHeader&)>& is_whole);
/// `slot` is 0 or 1.
void write_header(File& file, FileHeader header, unsigned slot);

}  // namespace sortie::engine
