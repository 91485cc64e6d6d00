#include "executor/pipeline/drain.hpp"

#include <exception>

#include "executor/pipeline/team.hpp"

namespace sortie::engine {
namespace {

constexpr int kMorselBits = 40;  // the wave's number goes above them

class WaveDrain {
public:
    WaveDrain(Team& team, Sink& sink, std::size_t wave)
        : team_(team), sink_(sink), first_morsel_(wave << kMorselBits) {}

    void run(WorkerPool& pool) {
        if (team_.size() == 1 || team_.has_subquery_to_settle()) {
            while (const std::optional<std::size_t> morsel = team_[0].source->take_morsel()) {
                drain_morsel(0, *morsel);
                if (team_.size() > 1) break;
            }
            if (team_.size() == 1) return;
        }

        // Each starts with a morsel of its own, so how many have rows does not depend on who wakes first.
        std::vector<std::size_t> firsts;
        while (firsts.size() < team_.size()) {
            const std::optional<std::size_t> morsel = team_[firsts.size()].source->take_morsel();
            if (!morsel) break;
            firsts.push_back(*morsel);
        }
        pool.run(firsts.size(), [&](std::size_t worker) { work(worker, firsts[worker]); });
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    void work(std::size_t worker, std::size_t morsel) {
        try {
            for (std::optional next = morsel; next && *next < failed_morsel_;
                 next = team_[worker].source->take_morsel())
                drain_morsel(worker, morsel = *next);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (morsel >= failed_morsel_) return;
            failed_morsel_ = morsel;
            failure_ = std::current_exception();
        }
    }

    void drain_morsel(std::size_t worker, std::size_t morsel) {
        Operator& top = *team_[worker].top;
        while (morsel < failed_morsel_.load(std::memory_order_relaxed)) {
            Batch* batch = top.next();
            if (batch == nullptr) return;
            assert(batch->size() > 0 && batch->size() <= kBatchRows);
            sink_.add(*batch, worker, first_morsel_ + morsel);
        }
        // The lane is left in the middle of its morsel, and any later one is not wanted either.
        std::rethrow_exception(first_failure());
    }

    std::exception_ptr first_failure() {
        const std::lock_guard lock(mutex_);
        return failure_;
    }

    Team& team_;
    Sink& sink_;
    std::size_t first_morsel_;
    std::mutex mutex_;
    std::atomic<std::size_t> failed_morsel_ = SIZE_MAX;
    std::exception_ptr failure_;
};

}  // namespace

void drain(StagePtr input, Sink& sink, Environment& environment, WorkerPool& pool) {
    std::optional<Wave> wave = input->next_wave();
    const std::size_t parts = wave ? std::max(wave->workers, wave->later_workers) : 1;
    sink.prepare(parts);
    for (std::size_t number = 0; wave; wave = input->next_wave()) {
        Team team(*input, std::min(wave->workers, parts), environment);
        WaveDrain(team, sink, number++).run(pool);
    }
}

}  // namespace sortie::engine
