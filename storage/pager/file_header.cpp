#include "storage/pager/file_header.hpp"

#include <algorithm>

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

using Sector = std::array<std::byte, 512>;

std::uint64_t checksum_before(const FileHeader& header, std::size_t offset) {
    return checksum(std::as_bytes(std::span(&header, 1)).first(offset));
}

bool has_right_checksum(const FileHeader& header) {
    return header.checksum == checksum_before(header, offsetof(FileHeader, checksum));
}

bool is_sound(const FileHeader& header) {
    const bool ends_well =
        header.version == 1 ||
        (header.version == kFormatVersion &&
         header.whole_checksum == checksum_before(header, offsetof(FileHeader, whole_checksum)));
    return header.magic == FileHeader::kMagic && ends_well && has_right_checksum(header) &&
           header.file_pages >= kFirstPlace && header.file_pages <= kMaxPages &&
           is_well_formed(header.directory);
}

Sector sector_of(FileHeader header) {
    header.set_checksums();
    Sector sector{};
    store(sector.data(), header);
    return sector;
}

/// A crash during a file's very first write can leave any part of it.
bool is_part_of_first_header(const Sector& sector) {
    return std::ranges::equal(sector, sector_of({}), [](std::byte found, std::byte meant) {
        return found == meant || found == std::byte{};
    });
}

bool is_too_short(std::uint64_t size, const FileHeader& header) {
    return header.file_pages > kFirstPlace && size < header.file_pages * kPageBytes;
}

}  // namespace

void FileHeader::set_checksums() {
    checksum = checksum_before(*this, offsetof(FileHeader, checksum));
    whole_checksum = checksum_before(*this, offsetof(FileHeader, whole_checksum));
}

FoundHeader read_header(File& file, std::string_view path,
                        const std::function<bool(const FileHeader&)>& is_whole) {
    std::array<Sector, 2> sectors{};
    std::array<FileHeader, 2> slots;
    for (unsigned slot = 0; slot < 2; ++slot) {
        file.read(slot * kPageBytes, sectors[slot]);
        slots[slot] = load<FileHeader>(sectors[slot].data());
        if (slots[slot].version != 1) continue;
        slots[slot].synced_epoch = slots[slot].epoch;
        slots[slot].changes = {};
    }
    const std::uint64_t size = file.size();
    if (size == 0 || (size == sizeof(Sector) && is_part_of_first_header(sectors[0]))) return {{}, 1};

    const bool sound[] = {is_sound(slots[0]), is_sound(slots[1])};
    for (const FileHeader& header : slots) {
        // Beside a sound header, an odd version is more likely damage, unless its checksum vouches for it.
        const bool believable = (!sound[0] && !sound[1]) || has_right_checksum(header);
        if (header.magic == FileHeader::kMagic && header.version > kFormatVersion && believable) {
            fail(sqlstate::kFeatureNotSupported,
                 "\"{}\" has file format version {}, which is newer than this sortie's {}", path,
                 header.version, kFormatVersion);
        }
    }
    if (!sound[0] && !sound[1]) {
        if (slots[0].magic != FileHeader::kMagic && slots[1].magic != FileHeader::kMagic) {
            fail(sqlstate::kWrongObjectType, "\"{}\" is not a sortie database", path);
        }
        fail(sqlstate::kDataCorrupted, "\"{}\" is damaged: neither copy of its header is sound", path);
    }

    // A slot is written only while the other holds a synced commit. So a lone header needs no proof.
    unsigned best = !sound[0] || (sound[1] && slots[1].epoch > slots[0].epoch);
    const bool has_older = sound[0] && sound[1] && slots[0].epoch != slots[1].epoch;
    if (has_older && !slots[best].is_confirmed() &&
        (is_too_short(size, slots[best]) || !is_whole(slots[best])))
        best = 1 - best;
    if (is_too_short(size, slots[best])) {
        fail(sqlstate::kDataCorrupted, "\"{}\" is truncated: it has {} of its {} bytes", path, size,
             slots[best].file_pages * kPageBytes);
    }
    return {slots[best].confirmed(), best, has_older || !sound[1 - best]};
}

void write_header(File& file, FileHeader header, unsigned slot) {
    file.write(slot * kPageBytes, sector_of(header));
}

}  // namespace sortie::engine
