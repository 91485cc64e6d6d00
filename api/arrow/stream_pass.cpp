#include "api/arrow/stream_pass.hpp"

#include <atomic>
#include <system_error>

#include "executor/runtime/operator.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

// The batches are the host's memory, outside the limit, so few are held at once.
constexpr std::size_t kMostWaveBytes = 8 * kMiB;
constexpr std::size_t kMostWaveBatches = 1024;

void require_arrow_success(int status, ArrowArrayStream& stream) {
    if (status == 0) return;
    const char* message = stream.get_last_error(&stream);
    fail(sqlstate::kExternalRoutineException, "could not read the Arrow stream: {}",
         message != nullptr ? message : std::generic_category().message(status));
}

/// What the readers share.
class ArrowPass {
public:
    ArrowPass(ArrowInput input, std::span<const std::size_t> wanted, std::optional<double> estimated_rows)
        : input_(std::move(input)), wanted_(wanted.begin(), wanted.end()), estimated_rows_(estimated_rows) {}

    /// The first wave is one batch, and each takes twice as many as the last, so that a LIMIT draws few.
    /// A failure waits until the rows before it have been read.
    std::int64_t fetch_wave() {
        const std::size_t most_batches = std::clamp<std::size_t>(2 * batches_.size(), 1, kMostWaveBatches);
        rows_before_ += wave_rows();
        batches_.clear();
        ends_.clear();
        next_morsel_ = 0;
        try {
            for (std::size_t bytes = 0;
                 batches_.size() < most_batches && bytes < kMostWaveBytes && fetch_batch();)
                bytes += estimate_bytes(batches_.back());
        } catch (const Error&) {
            failure_ = std::current_exception();
        }
        if (failure_ && batches_.empty()) std::rethrow_exception(failure_);
        return wave_rows();
    }

    std::int64_t wave_rows() const { return ends_.empty() ? 0 : ends_.back(); }
    std::size_t take_morsel() { return next_morsel_.fetch_add(1, std::memory_order_relaxed); }

    /// Converts some of the wave's rows from `begin` on, and returns how many.
    std::size_t convert(std::int64_t begin, std::int64_t end, std::span<Vector> out,
                        GenerationContext& arena) const {
        const auto which = static_cast<std::size_t>(std::ranges::upper_bound(ends_, begin) - ends_.begin());
        const ArrowArray& batch = batches_[which];
        const std::int64_t index = batch.offset + batch.length - (ends_[which] - begin);
        std::int64_t count = std::min(
            {end - begin, ends_[which] - begin, static_cast<std::int64_t>(rows_per_batch(out.size()))});
        while (count > 1 && bytes_of(batch, wanted_, index, count) > kBytesPerBatch) count /= 2;

        const auto rows = static_cast<std::size_t>(count);
        for (std::size_t i = 0; i < out.size(); ++i) {
            const ArrowArray& child = *batch.children[wanted_[i]];
            out[i].reset(rows);
            copy_nulls({batch, index, rows, out[i], 0, arena});
            input_.decoders[wanted_[i]]->decode({child, child.offset + index, rows, out[i], 0, arena});
        }
        return rows;
    }

    std::optional<double> progress(std::int64_t position) const {
        if (!estimated_rows_) return {};
        return std::min(static_cast<double>(rows_before_ + position) / std::max(*estimated_rows_, 1.0), 1.0);
    }

private:
    bool fetch_batch() {
        while (!failure_ && !has_ended_) {
            ArrowOwner<ArrowArray> batch;
            require_arrow_success(input_.stream.get_next(&input_.stream, &batch), input_.stream);
            has_ended_ = batch.release == nullptr;
            if (has_ended_ || batch.length == 0) continue;
            if (batch.n_children != input_.schema.n_children)
                fail(sqlstate::kDataException, "an Arrow batch does not have the columns of its stream");
            ends_.push_back(wave_rows() + batch.length);
            batches_.push_back(std::move(batch));
            return true;
        }
        return false;
    }

    std::size_t bytes_of(const ArrowArray& batch, std::span<const std::size_t> columns, std::int64_t index,
                         std::int64_t count) const {
        std::size_t bytes = 0;
        for (const std::size_t column : columns) {
            const std::optional<ArrowColumnDecoder>& decoder = input_.decoders[column];
            const ArrowArray& child = *batch.children[column];
            if (decoder && decoder->bytes) bytes += decoder->bytes(child, child.offset + index, count);
        }
        return bytes;
    }

    std::size_t estimate_bytes(const ArrowArray& batch) const {
        const std::int64_t sampled = std::min<std::int64_t>(batch.length, 64);
        const std::size_t columns = input_.decoders.size();
        const std::size_t width = bytes_of(batch, first_positions(columns), batch.offset, sampled) /
                                  static_cast<std::size_t>(sampled);
        return (width + columns * sizeof(std::int64_t)) * static_cast<std::size_t>(batch.length);
    }

    ArrowInput input_;
    std::vector<std::size_t> wanted_;
    std::optional<double> estimated_rows_;
    bool has_ended_ = false;
    std::exception_ptr failure_;

    std::vector<ArrowOwner<ArrowArray>> batches_;
    /// Where each ends among the wave's rows.
    std::vector<std::int64_t> ends_;
    std::int64_t rows_before_ = 0;
    std::atomic<std::size_t> next_morsel_ = 0;
};

class ArrowRows final : public RowStream {
public:
    ArrowRows(std::shared_ptr<ArrowPass> pass, Context& context)
        : pass_(std::move(pass)), context_(context), arena_(&context, kArenaBlocks) {}

    std::optional<double> fetch() override {
        position_ = end_ = 0;
        const std::int64_t rows = pass_->fetch_wave();
        return rows > 0 ? std::optional(static_cast<double>(rows) * kArrowRowWork) : std::nullopt;
    }

    std::unique_ptr<RowStream> share() override { return std::make_unique<ArrowRows>(pass_, context_); }

    std::optional<std::size_t> take_morsel(std::size_t rows) override {
        const std::size_t morsel = pass_->take_morsel();
        position_ = std::min(static_cast<std::int64_t>(morsel * rows), pass_->wave_rows());
        end_ = std::min(position_ + static_cast<std::int64_t>(rows), pass_->wave_rows());
        return position_ < end_ ? std::optional(morsel) : std::nullopt;
    }

    std::size_t next(std::span<Vector> out) override {
        if (position_ == end_) return 0;
        arena_.reset();
        const std::size_t rows = pass_->convert(position_, end_, out, arena_);
        position_ += static_cast<std::int64_t>(rows);
        return rows;
    }

    std::optional<double> progress() const override { return pass_->progress(position_); }

private:
    std::shared_ptr<ArrowPass> pass_;
    Context& context_;
    GenerationContext arena_;
    /// Among the wave's rows.
    std::int64_t position_ = 0;
    std::int64_t end_ = 0;
};

}  // namespace

ArrowInput::ArrowInput(ArrowOwner<ArrowArrayStream> taken) : stream(std::move(taken)) {
    if (stream.release == nullptr)
        fail(sqlstate::kInvalidParameterValue, "the Arrow stream was already released");
    require_arrow_success(stream.get_schema(&stream, &schema), stream);
    if (std::string_view(schema.format) != "+s" || std::cmp_greater(schema.n_children, kMaxColumns))
        fail(sqlstate::kInvalidParameterValue,
             "an Arrow stream must give record batches of at most {} columns", kMaxColumns);
    for (const ArrowSchema* child : std::span(schema.children, static_cast<std::size_t>(schema.n_children)))
        decoders.push_back(ArrowColumnDecoder::of(*child));
}

std::vector<RowSource::Column> ArrowInput::columns() const {
    std::vector<RowSource::Column> listed;
    listed.reserve(decoders.size());
    for (const std::optional<ArrowColumnDecoder>& decoder : decoders) {
        const char* name = schema.children[listed.size()]->name;
        listed.push_back({name != nullptr ? name : "", decoder ? decoder->type : TypeId::kText});
    }
    return listed;
}

std::unique_ptr<RowStream> read_arrow_input(ArrowInput input, std::span<const std::size_t> wanted,
                                            std::optional<double> estimated_rows, Context& context) {
    return std::make_unique<ArrowRows>(std::make_shared<ArrowPass>(std::move(input), wanted, estimated_rows),
                                       context);
}

}  // namespace sortie::engine
