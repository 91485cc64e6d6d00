// Makes one stream of a pipeline's morsels, in the order of their numbers.
//
// It works in rounds: the workers fill a buffer each, and then the buffers are read. So no thread runs while
// the host has control, and a result that is left unread needs no stopping. The first morsel is read directly
// and each round may take twice as many as the last, so a LIMIT wastes at most as much work as it uses. An
// error waits in its morsel's place, and is raised only if the reader gets that far.
#pragma once

#include "executor/pipeline/round.hpp"
#include "executor/pipeline/team.hpp"
#include "executor/runtime/worker_pool.hpp"

namespace sortie::engine {

class Gather final : public Operator {
public:
    /// Unless it `keeps_order`, it may interleave the rows of different morsels.
    Gather(StagePtr input, std::span<const ColumnId> columns, bool keeps_order, Environment& environment,
           WorkerPool& pool);
    /// For rows that are no node's.
    Gather(StagePtr input, std::span<const Type> types, bool keeps_order, Environment& environment,
           WorkerPool& pool)
        : Gather(std::move(input), std::span<const ColumnId>(), keeps_order, environment, pool) {
        types_ = types;
    }

    /// Says that so many rows will be enough, so that no morsel is begun that seems not to be needed.
    void expect_to_stop_after(std::size_t rows) { rows_wanted_ = rows; }

    Batch* next() override;

    /// Passes all the remaining rows to `consume`, on the calling thread, until it returns false. Meanwhile
    /// the other workers make the next ones.
    void for_each(const std::function<bool(Batch&)>& consume);

private:
    /// One step towards the next batch, which it may or may not have.
    Batch* advance();
    Batch* read_round();
    void begin_wave();
    bool has_morsels() const;
    std::ptrdiff_t morsels_needed() const;
    /// The calling thread does `first` before it joins in.
    void run_round(const std::function<void()>& first = nullptr);
    std::optional<std::size_t> take_morsel(std::size_t worker);
    void fill(Round& round, std::size_t worker);

    StagePtr input_;
    /// One of these is empty. Most runs need neither.
    std::span<const ColumnId> columns_;
    std::span<const Type> types_;
    bool keeps_order_;
    Environment& environment_;
    WorkerPool& pool_;

    std::optional<Team> team_;
    /// The lane whose morsel is being read directly.
    Operator* direct_ = nullptr;
    /// The morsel that each lane has taken and not finished.
    std::vector<std::optional<std::size_t>> unfinished_;
    std::atomic<bool> is_wave_taken_ = false;

    std::optional<std::size_t> rows_wanted_;
    std::size_t rows_given_ = 0;
    std::atomic<std::size_t> morsels_taken_ = 0;

    std::unique_ptr<Round> reading_;
    std::unique_ptr<Round> spare_;
    /// 0 until the first morsel has been read.
    std::ptrdiff_t morsels_per_round_ = 0;
    /// How many more morsels this round may begin.
    std::atomic<std::ptrdiff_t> morsels_left_ = 0;
};

}  // namespace sortie::engine
