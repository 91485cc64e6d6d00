// Spill transfers through the kernel's own ring. The durability tests use a simulated one.

#include "storage/spill/io_queue.hpp"

#include <random>

#include "memory/budget.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::engine {

TEST_CASE("small and large transfers come back whole, with more outstanding than the ring holds") {
    const testing::Scratch scratch;
    SpillSpace space(system_files(), {.directory = scratch / ""});
    SpillFile file(space);
    std::mt19937 random(1);
    std::vector<std::vector<std::byte>> written;
    std::vector<std::vector<std::byte>> read;
    for (int block = 0; block < 200; ++block) {
        written.emplace_back(1 + random() % (512 * kKiB), static_cast<std::byte>(block + 1));
        read.emplace_back(written.back().size());
    }

    IoQueue queue(space);
    std::vector<std::uint64_t> offsets;
    std::vector<IoQueue::Ticket> tickets(written.size());
    for (std::size_t i = 0; i < written.size(); ++i)
        tickets[i] = queue.write(file, offsets.emplace_back(file.reserve(written[i].size())), written[i]);
    std::ranges::shuffle(tickets, random);
    for (const IoQueue::Ticket ticket : tickets) queue.wait(ticket);
    for (std::size_t i = 0; i < read.size(); ++i) tickets[i] = queue.read(file, offsets[i], read[i]);
    for (const IoQueue::Ticket ticket : tickets) queue.wait(ticket);
    CHECK((read == written));
}

}  // namespace sortie::engine
