#include "executor/pipeline/gather.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLargestRoundBytes =
    4 * kMiB;  // for each worker: long enough that waking it costs little
constexpr std::size_t kSmallestRoundBytes = 16 * kKiB;
constexpr std::size_t kRoundPartOfWorkspace = 10;
constexpr std::ptrdiff_t kMostMorselsPerRound =
    4096;  // the first rows of a slow query should not wait for more

}  // namespace

Gather::Gather(StagePtr input, std::span<const ColumnId> columns, bool keeps_order, Environment& environment,
               WorkerPool& pool)
    : input_(std::move(input)),
      columns_(columns),
      keeps_order_(keeps_order),
      environment_(environment),
      pool_(pool) {}

Batch* Gather::next() {
    while (input_) {
        if (Batch* batch = advance()) {
            rows_given_ += batch->size();
            return batch;
        }
    }
    return nullptr;
}

void Gather::for_each(const std::function<bool(Batch&)>& consume) {
    bool goes_on = true;
    const auto consume_round = [&] {
        while (goes_on && !reading_->is_read()) {
            if (Batch* batch = read_round()) goes_on = consume(*batch);
        }
    };
    while (input_ && goes_on) {
        // A lane that was cut short still has rows for the reader, and cannot run meanwhile.
        if (reading_ && !reading_->is_read() && !reading_->has_piece_cut_short() && has_morsels()) {
            run_round(consume_round);
        } else if (Batch* batch = advance()) {
            goes_on = consume(*batch);
        }
    }
}

Batch* Gather::advance() {
    if (direct_ != nullptr) {
        Batch* batch = direct_->next();
        assert(batch == nullptr || (batch->size() > 0 && batch->size() <= kBatchRows));
        if (batch == nullptr) direct_ = nullptr;
        return batch;
    }
    if (reading_ && !reading_->is_read()) return read_round();

    if (!has_morsels()) {
        begin_wave();
    } else if (team_->size() > 1 && morsels_per_round_ > 0 && (morsels_needed() > 1 || !keeps_order_)) {
        run_round();
    } else if (take_morsel(0)) {
        direct_ = (*team_)[0].top.get();
        morsels_per_round_ = std::max<std::ptrdiff_t>(morsels_per_round_, 1);
    }
    return nullptr;
}

Batch* Gather::read_round() {
    if (Batch* batch = reading_->next_rows()) return batch;
    const Round::Piece piece = reading_->pop_piece();
    if (piece.failure) std::rethrow_exception(piece.failure);
    if (piece.overflow != nullptr && keeps_order_) {
        direct_ = (*team_)[piece.worker].top.get();
        unfinished_[piece.worker].reset();
    }
    return piece.overflow;
}

bool Gather::has_morsels() const {
    return team_ &&
           (!is_wave_taken_ || std::ranges::any_of(unfinished_, &std::optional<std::size_t>::has_value));
}

/// Going by the rows that those so far have given.
std::ptrdiff_t Gather::morsels_needed() const {
    constexpr double kAny = 2 * kMostMorselsPerRound;
    if (!rows_wanted_ || rows_given_ == 0) return static_cast<std::ptrdiff_t>(kAny);
    const auto missing = static_cast<double>(*rows_wanted_ - std::min(*rows_wanted_, rows_given_));
    return static_cast<std::ptrdiff_t>(
        std::min(missing / static_cast<double>(rows_given_) * static_cast<double>(morsels_taken_), kAny));
}

std::optional<std::size_t> Gather::take_morsel(std::size_t worker) {
    const std::optional<std::size_t> morsel = (*team_)[worker].source->take_morsel();
    if (morsel) morsels_taken_.fetch_add(1, std::memory_order_relaxed);
    if (!morsel) is_wave_taken_ = true;
    return morsel;
}

void Gather::begin_wave() {
    team_.reset();
    is_wave_taken_ = false;
    if (const std::optional<Wave> wave = input_->next_wave()) {
        team_.emplace(*input_, wave->workers, environment_);
    } else {
        reading_.reset();
        spare_.reset();
        input_.reset();
    }
}

void Gather::run_round(const std::function<void()>& first) {
    const std::size_t workers = team_->size();
    std::unique_ptr<Round>& round = first ? spare_ : reading_;
    if (!round)
        round = std::make_unique<Round>(types_.empty() ? environment_.types_of(columns_) : types_,
                                        environment_.context);
    const std::size_t room = environment_.context.budget().fair_workspace() / kRoundPartOfWorkspace;
    round->start(workers,
                 std::clamp(room / (spare_ ? 2 : 1) / workers, kSmallestRoundBytes, kLargestRoundBytes));

    morsels_per_round_ = std::min(2 * morsels_per_round_, kMostMorselsPerRound);
    std::ptrdiff_t needed = std::max<std::ptrdiff_t>(morsels_needed(), 1);
    unfinished_.resize(workers);
    std::size_t busy = 1;
    for (std::size_t worker = first ? 1 : 0; worker < workers; ++worker) {
        std::optional<std::size_t>& morsel = unfinished_[worker];
        if (!morsel && !is_wave_taken_ && needed-- > 0) morsel = take_morsel(worker);
        if (morsel) busy = worker + 1;
    }
    morsels_left_ = std::min(morsels_per_round_, needed);

    pool_.run(busy, [&](std::size_t worker) {
        try {
            if (worker == 0 && first) first();
        } catch (...) {
            morsels_left_ = 0;
            throw;
        }
        fill(*round, worker);
    });
    round->finish();
    if (first) std::swap(reading_, spare_);
}

void Gather::fill(Round& round, std::size_t worker) {
    Lane& lane = (*team_)[worker];
    std::optional<std::size_t>& morsel = unfinished_[worker];
    while (morsel || morsels_left_.fetch_sub(1, std::memory_order_relaxed) > 0) {
        Round::Piece piece = round.begin_piece(worker);
        try {
            if (!morsel && !(morsel = take_morsel(worker))) return;
            piece.morsel = *morsel;
            Batch* batch = nullptr;
            while ((batch = lane.top->next()) != nullptr && round.add(piece, *batch)) continue;
            piece.overflow = batch;
        } catch (...) {
            piece.failure = std::current_exception();
        }

        const bool is_cut_short = piece.is_cut_short();
        round.end_piece(std::move(piece));
        if (is_cut_short || round.is_half_full(worker)) morsels_left_ = 0;
        if (is_cut_short) return;
        morsel.reset();
    }
}

}  // namespace sortie::engine
