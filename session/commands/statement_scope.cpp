#include "session/commands/statement_scope.hpp"

#include "executor/runtime/crew.hpp"
#include "formats/files/statement_files.hpp"
#include "storage/columns/group_builder.hpp"

namespace sortie::engine {

void StatementScope::keep_sampled_types() {
    if (sampled_files == nullptr) return;
    if (sampled_files->has_doubts())
        fail(sqlstate::kDataException, "a file's sample has misled about its types");
    std::exchange(sampled_files, nullptr)->set_on_trial(false);
}

SealingMeans StatementScope::sealing() {
    const auto run_tasks = [this](std::size_t count, const std::function<void(std::size_t)>& task) {
        constexpr std::size_t kLimitPerSealingThread = 8 * kMiB;  // one holds about a sixteenth of this
        const std::size_t affordable = memory.budget().limit() / kLimitPerSealingThread;
        const Crew crew{workers, interrupt,
                        settings.force_parallel ? settings.most_workers()
                                                : std::clamp<std::size_t>(affordable, 1, settings.threads)};
        if (count > 0) crew.for_each(count, task);
    };
    return {memory, interrupt, run_tasks, settings.force_seal};
}

}  // namespace sortie::engine
