#include "storage/io/process_bound.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <new>

#include "memory/mapping.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

using Generation = std::atomic<std::uint32_t>;

/// A word that reads as 0 after a fork.
Generation& generation_word() {
    static Generation* const word = [] {
        std::byte* page = map_memory(system_page_bytes());
        if (page == nullptr) fail_refused(system_page_bytes());
        // Emulators refuse the advice. A handler is second best, since a bare clone() passes it by.
        if (madvise(page, system_page_bytes(), MADV_WIPEONFORK) != 0)
            pthread_atfork(nullptr, nullptr, [] { generation_word() = 0; });
        return new (page) Generation(0);
    }();
    return *word;
}

std::uint32_t current_generation() {
    static Generation last_given = 0;  // a child inherits this one
    Generation& word = generation_word();
    if (std::uint32_t unset = 0; word == unset) word.compare_exchange_strong(unset, ++last_given);
    return word;
}

}  // namespace

ProcessBound::ProcessBound() : current_(&generation_word()), generation_(current_generation()) {}

void ProcessBound::fail_inherited() {
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                "the database was opened before fork(), and cannot be used in the child process", {},
                "Open a new Database in the child.");
}

}  // namespace sortie::engine
