#include "executor/aggregate/host_accumulator.hpp"

#include <cstring>

namespace sortie::engine {
namespace {

class HostAccumulator final : public Accumulator {
public:
    HostAccumulator(const HostAggregate& host, const Environment& environment)
        : host_(host),
          context_(environment.context),
          zone_(environment.call.zone),
          interrupt_(environment.interrupt) {}

    std::size_t state_bytes() const override { return host_.state_bytes; }
    void start(std::byte* state, std::pmr::memory_resource&) const override {
        std::memset(state, 0, host_.state_bytes);
    }
    void destroy(std::byte* state) const override { host_.destroy(state); }

    void add(std::byte* state, Arguments args, Selection rows) const override {
        interrupt_.check();
        host_.add({&state, 1}, 0, args, rows, {context_, zone_});
    }
    void combine(std::byte* state, const std::byte* later) const override { host_.combine(state, later); }
    void finish(const std::byte* state, Vector& out, std::size_t row,
                GenerationContext& arena) const override {
        // The host's own start is put off until a state is first used.
        host_.finish(const_cast<std::byte*>(state), out, row, arena, zone_);
    }

    void start_each(std::span<std::byte* const> states, std::size_t offset,
                    std::pmr::memory_resource& memory) const override {
        for (std::byte* state : states) start(state + offset, memory);
    }
    void add_each(std::byte* const* states, std::size_t offset, Arguments args,
                  Selection rows) const override {
        host_.add({states, kBatchRows}, offset, args, rows, {context_, zone_});
    }
    void finish_each(std::span<std::byte* const> states, std::size_t offset, Vector& out,
                     GenerationContext& arena) const override {
        out.reset(states.size());
        for (std::size_t row = 0; row < states.size(); ++row) finish(states[row] + offset, out, row, arena);
    }

    void measure_each(std::byte* const*, std::size_t, std::size_t* sizes, Selection rows) const override {
        for (const RowIndex row : rows) sizes[row] += host_.state_bytes;
    }
    void save_each(std::byte* const* states, std::size_t offset, std::byte** targets,
                   Selection rows) const override {
        for (const RowIndex row : rows)
            targets[row] = std::copy_n(states[row] + offset, host_.state_bytes, targets[row]);
    }
    void merge_each(std::byte* const* states, std::size_t offset, const std::byte** saved,
                    Selection rows) const override {
        Array<std::uint64_t> aligned(context_);
        aligned.resize(host_.state_bytes / sizeof(std::uint64_t));
        for (const RowIndex row : rows) {
            std::memcpy(aligned.data(), std::exchange(saved[row], saved[row] + host_.state_bytes),
                        host_.state_bytes);
            host_.combine(states[row] + offset, reinterpret_cast<const std::byte*>(aligned.data()));
        }
    }

private:
    const HostAggregate& host_;
    Context& context_;
    TimeZone zone_;
    const Interrupt& interrupt_;
};

}  // namespace

std::unique_ptr<Accumulator> make_host_accumulator(const HostAggregate& host,
                                                   const Environment& environment) {
    return std::make_unique<HostAccumulator>(host, environment);
}

}  // namespace sortie::engine
