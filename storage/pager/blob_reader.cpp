#include "storage/pager/blob_reader.hpp"

#include <algorithm>

namespace sortie::engine {

BlobReader::BlobReader(SegmentReader pages) : pages_(std::move(pages)) {
    for (PageNumber page = 0; page * kPageBodyBytes < remaining(); ++page) pages_.require(page);
}

void BlobReader::read(std::span<std::byte> into) {
    while (!into.empty()) {
        const std::size_t offset = position_ % kPageBodyBytes;
        if (offset == 0) page_ = pages_.fetch(static_cast<PageNumber>(position_ / kPageBodyBytes));
        const std::size_t count = std::min(into.size(), kPageBodyBytes - offset);
        std::copy_n(page_.body() + offset, count, into.data());
        into = into.subspan(count);
        position_ += count;
    }
}

}  // namespace sortie::engine
