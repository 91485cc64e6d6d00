// The one way to go parallel.
//
// A running node is a Stage, which its workers share, and an Operator for each of them. One worker's
// operators, from a pipeline's source to its top, are a *lane*. The lane takes a numbered *morsel* of the
// source, and its top is pulled until it says that the morsel is done. No operator knows about threads.
//
//   while (wave = stage.next_wave())       on the calling thread
//       open a lane for each worker        on the calling thread
//       while (source.take_morsel())       on every worker
//           while (top.next()) ...
//       destroy the lanes                  on the calling thread
//
// Most pipelines have one *wave*. Another is needed when morsels can be had only once the last ones are
// done: the next input of an Append, the next round of a merge, the next partition of a join.
#pragma once

#include <atomic>
#include <optional>

#include "executor/expr/environment.hpp"
#include "executor/runtime/operator.hpp"

namespace sortie::engine {

struct Wave {
    /// How many workers its morsels are worth. It may be given fewer.
    std::size_t workers = 1;
    /// The same for the waves to come, so that a sink can make room.
    std::size_t later_workers = 1;
};

/// The first operator of a lane.
class Source : public Operator {
public:
    /// Moves to a morsel that no other lane has, and returns its number; nothing once the wave has no more.
    /// Numbers rise in the order of the rows. It only claims: reading, and failing, are for next().
    virtual std::optional<std::size_t> take_morsel() = 0;
};

/// A source that cannot be divided.
class OneMorselSource : public Source {
public:
    std::optional<std::size_t> take_morsel() final {
        return std::exchange(is_taken_, true) ? std::nullopt : std::optional<std::size_t>(0);
    }

private:
    bool is_taken_ = false;
};

struct Lane {
    /// Owned by `top`, or is it.
    Source* source = nullptr;
    OperatorPtr top;
};

struct Worker {
    Environment& environment;
    /// How many lanes its wave has.
    std::size_t count = 1;
};

class Stage {
public:
    virtual ~Stage() = default;

    /// Does whatever must precede more morsels, such as running the pipelines below. Nothing at the end, and
    /// then it is not called again. The last wave's lanes are gone.
    virtual std::optional<Wave> next_wave() = 0;
    virtual Lane open(const Worker& worker) = 0;

    /// Adds the figures of what its workers share.
    virtual void report(MemoryReport& /*report*/) const {}
};

using StagePtr = std::unique_ptr<Stage>;

/// A source that has all its morsels at once.
class SingleWaveStage : public Stage {
public:
    std::optional<Wave> next_wave() final {
        return std::exchange(has_started_, true) ? std::nullopt : std::optional(Wave{start()});
    }

private:
    /// Returns how many workers it is worth.
    virtual std::size_t start() = 0;

    bool has_started_ = false;
};

/// Hands out the numbers from 0 up to a count. Thread-safe.
class MorselCounter {
public:
    void restart(std::size_t count) {
        next_ = 0;
        count_ = count;
    }

    std::optional<std::size_t> take() {
        const std::size_t number = next_.fetch_add(1, std::memory_order_relaxed);
        return number < count_ ? std::optional(number) : std::nullopt;
    }

    /// The part handed out so far, from 0 to 1.
    double progress() const {
        const std::size_t taken = next_.load(std::memory_order_relaxed);
        return taken >= count_ ? 1 : static_cast<double>(taken) / static_cast<double>(count_);
    }

private:
    std::atomic<std::size_t> next_ = 0;
    std::size_t count_ = 0;
};

/// A lane that so far is only its source.
template <class Reader, class... Arguments>
Lane lane_of(Arguments&&... arguments) {
    auto reader = std::make_unique<Reader>(std::forward<Arguments>(arguments)...);
    Source* source = reader.get();
    return {source, std::move(reader)};
}

/// The stage of a step whose workers share nothing. make(input, worker) gives each its operator.
template <class Make>
StagePtr make_step(StagePtr input, Make make) {
    class Step final : public Stage {
    public:
        Step(StagePtr input, Make make) : input_(std::move(input)), make_(std::move(make)) {}

        std::optional<Wave> next_wave() override { return input_->next_wave(); }

        Lane open(const Worker& worker) override {
            Lane lane = input_->open(worker);
            return {lane.source, make_(std::move(lane.top), worker)};
        }

    private:
        StagePtr input_;
        Make make_;
    };
    return std::make_unique<Step>(std::move(input), std::move(make));
}

}  // namespace sortie::engine
