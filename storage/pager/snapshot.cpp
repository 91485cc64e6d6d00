#include "storage/pager/snapshot.hpp"

#include "storage/pager/blob_reader.hpp"
#include "storage/pager/file_header.hpp"

namespace sortie::engine {

void Snapshot::read_directory(const FileHeader& header) {
    epoch = header.epoch;
    directory = header.directory;
    BlobReader records({*pool, directory});
    segments.resize(records.remaining() / sizeof(Segment));
    records.read(std::as_writable_bytes(segments.span()));
    const auto& [count, ids, changed] = header.changes;
    for (std::size_t i = 0; i < count; ++i) {
        if (i == ids.size() || ids[i] >= segments.size()) fail_damaged("its header is malformed");
        segments[ids[i]] = changed[i];
    }
    if (!std::ranges::all_of(segments, [](const Segment& own) { return is_well_formed(own); }))
        fail_damaged("its directory is malformed");
}

}  // namespace sortie::engine
