#pragma once

#include <array>
#include <optional>

#include "storage/pager/segment.hpp"

namespace sortie::engine {

inline constexpr std::uint32_t kFormatVersion = 1;

/// What a commit writes last. There is a copy at the start of each of the first two pages.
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
    std::uint64_t checksum = 0;
};
static_assert(std::has_unique_object_representations_v<FileHeader>);

struct FoundHeader {
    FileHeader header;
    /// A crash, or damage, can leave one copy missing or behind. This is the one to write first.
    std::optional<unsigned> stale_copy;
};

/// The newest sound copy; for an empty file, that of an empty database. Throws for a file that is
/// foreign, newer, truncated or damaged.
FoundHeader read_header(File& file, std::string_view path);
/// `copy` is 0 or 1.
void write_header(File& file, FileHeader header, unsigned copy);

}  // namespace sortie::engine
