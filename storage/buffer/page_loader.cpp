#include "storage/buffer/page_loader.hpp"

#include <boost/container/static_vector.hpp>

namespace sortie::engine {
namespace {

constexpr std::size_t kMostLoadedPages = 64;
constexpr std::size_t kLoadedPartOfLimit = 256;  // the pool never shrinks below eight times this
constexpr std::size_t kLongestRead = 8;  // longer ones would leave the disk too few to work on at once

}  // namespace

PageLoader::PageLoader(BufferPool& pool, SpillSpace& space, Context& context)
    : pool_(pool),
      capacity_(std::min(context.budget().limit() / kLoadedPartOfLimit / kPageBytes, kMostLoadedPages)),
      wanted_(context),
      buffer_(context),
      queue_(space) {}

bool PageLoader::want(PageRef page) {
    if (page.place == 0 || pool_.find(page.place) ||
        std::ranges::count(wanted_, page.place, &PageRef::place) > 0)
        return true;
    if (wanted_.size() == capacity_) return false;
    wanted_.push_back(page);
    return true;
}

void PageLoader::load() {
    const std::span<PageRef> pages = wanted_.span();
    wanted_.clear();
    if (pages.size() < 2) return;
    std::ranges::sort(pages, {}, &PageRef::place);
    buffer_.clear();
    buffer_.resize(pages.size() * kPageBytes);

    struct Read {
        std::size_t first;
        std::size_t end;
        IoQueue::Ticket ticket;
    };
    boost::container::static_vector<Read, kMostLoadedPages> reads;
    for (std::size_t first = 0, end = 0; first < pages.size(); first = end) {
        do ++end;
        while (end < pages.size() && end - first < kLongestRead &&
               pages[end].place == pages[end - 1].place + 1);
        const std::span<std::byte> into =
            buffer_.span().subspan(first * kPageBytes, (end - first) * kPageBytes);
        reads.push_back(
            {first, end, queue_.read(pool_.file().file(), pages[first].place * kPageBytes, into)});
    }
    for (const Read& read : reads) {
        if (!queue_.try_wait(read.ticket)) continue;  // whoever fetches them will find that the file ends
        for (std::size_t i = read.first; i < read.end; ++i) {
            // A bad page must trouble only a reader that needs it.
            if (const std::byte* page = &buffer_[i * kPageBytes]; is_as_written(page, pages[i]))
                pool_.admit(pages[i].place, page);
        }
    }
}

}  // namespace sortie::engine
