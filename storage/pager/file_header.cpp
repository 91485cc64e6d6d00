#include "storage/pager/file_header.hpp"

#include <algorithm>

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

using Sector = std::array<std::byte, 512>;

std::uint64_t header_checksum(const FileHeader& header) {
    return checksum(std::as_bytes(std::span(&header, 1)).first(offsetof(FileHeader, checksum)));
}

bool is_sound(const FileHeader& header) {
    return header.magic == FileHeader::kMagic && header.version == kFormatVersion &&
           header.checksum == header_checksum(header) && header.file_pages >= kFirstPlace &&
           header.file_pages <= kMaxPages && is_well_formed(header.directory);
}

}  // namespace

FoundHeader read_header(File& file, std::string_view path) {
    std::array<Sector, 2> sectors{};
    std::array<FileHeader, 2> copies;
    for (unsigned copy = 0; copy < 2; ++copy) {
        file.read(copy * kPageBytes, sectors[copy]);
        copies[copy] = load<FileHeader>(sectors[copy].data());
    }
    // A crash during the very first write can leave its length without its content.
    const std::uint64_t size = file.size();
    if (size == 0 || (size == sizeof(Sector) && sectors[0] == Sector{})) return {{}, 0};

    const bool sound[] = {is_sound(copies[0]), is_sound(copies[1])};
    for (const FileHeader& copy : copies) {
        // Beside a sound copy, an odd version is more likely damage, unless its checksum vouches for it.
        const bool believable = (!sound[0] && !sound[1]) || copy.checksum == header_checksum(copy);
        if (copy.magic == FileHeader::kMagic && copy.version > kFormatVersion && believable) {
            fail(sqlstate::kFeatureNotSupported,
                 "\"{}\" has file format version {}, which is newer than this sortie's {}", path,
                 copy.version, kFormatVersion);
        }
    }
    if (!sound[0] && !sound[1]) {
        if (copies[0].magic != FileHeader::kMagic && copies[1].magic != FileHeader::kMagic) {
            fail(sqlstate::kWrongObjectType, "\"{}\" is not a sortie database", path);
        }
        fail(sqlstate::kDataCorrupted, "\"{}\" is damaged: neither copy of its header is sound", path);
    }
    const unsigned best = !sound[0] || (sound[1] && copies[1].epoch > copies[0].epoch);
    const FileHeader& header = copies[best];
    if (header.file_pages > kFirstPlace && size < header.file_pages * kPageBytes) {
        fail(sqlstate::kDataCorrupted, "\"{}\" is truncated: it has {} of its {} bytes", path, size,
             header.file_pages * kPageBytes);
    }
    return {header, sectors[0] == sectors[1] ? std::nullopt : std::optional(1 - best)};
}

void write_header(File& file, FileHeader header, unsigned copy) {
    header.checksum = header_checksum(header);
    Sector sector{};
    store(sector.data(), header);
    file.write(copy * kPageBytes, sector);
}

}  // namespace sortie::engine
