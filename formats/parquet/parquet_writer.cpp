#include "formats/parquet/parquet_writer.hpp"

#include <numeric>
#include <set>

#include "formats/parquet/footer_builder.hpp"
#include "types/arena_copy.hpp"
#include "types/batch_size.hpp"

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kUsualGroupRows =
    128 * kKiB;  // fine enough to skip and to share, coarse enough for dictionaries
constexpr std::size_t kLargestGroupBytes = 128 * kMiB;

// The writer cannot spill, so it keeps to the part of the limit that sorts and joins leave free.
constexpr std::size_t kGroupPartOfLimit = 16;
constexpr std::size_t kLimitPerEncoder = 32 * kMiB;

Codec codec_named(const std::string& name) {
    const std::optional<Codec> codec = name.empty() ? default_codec() : find_codec(name);
    if (!codec) {
        throw Error(sqlstate::kInvalidParameterValue, fmt::format("Parquet has no compression \"{}\"", name),
                    {}, "The choices are snappy, gzip, zstd, lz4 and none.");
    }
    require_codec(*codec);
    return *codec;
}

class ParquetWriter final : public FileWriter {
public:
    explicit ParquetWriter(const WriteRequest& request)
        : request_(request),
          codec_(codec_named(request.options.compression)),
          group_rows_(request.options.row_group_size.value_or(kUsualGroupRows)),
          group_bytes_(std::min(request.context.budget().limit() / kGroupPartOfLimit, kLargestGroupBytes)),
          columns_(request.names.size()),
          arena_(&request.context, {.maximum = BlockCache::round_down(group_bytes_ / 4)}) {
        if (columns_.empty())
            fail(sqlstate::kFeatureNotSupported, "a Parquet file needs at least one column");
        std::set<std::string_view> names;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            WrittenColumn& column = columns_[i];
            column.name = request.names[i];
            column.type = request.types[i];
            column.leaf = leaf_for(element_of(column.type));
            if (!names.insert(column.name).second)
                fail(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", column.name);
            segments_.emplace_back(request.context);
            chunks_.push_back({ByteBuffer(request.context)});
        }
    }

    std::unique_ptr<PieceEncoder> make_encoder(Context& context) const override {
        return make_piece_encoder(columns_, group_rows_, context);
    }

    void begin(ByteSink out) override {
        out_ = std::move(out);
        footer_.emplace(columns_, request_.context);
        out_(kMagic);
    }

    void write(std::string_view piece) override {
        ByteReader kept(copy_to(arena_, piece));
        rows_ += kept.varint();
        for (Array<Segment>& segments : segments_) segments.push_back(take_segment(kept));
        bytes_ += piece.size() + segments_.size() * sizeof(Segment);
        if (rows_ >= group_rows_ || bytes_ >= group_bytes_) write_row_group();
    }

    void end() override {
        if (rows_ > 0) write_row_group();
        footer_->finish(out_);
        for (const WrittenColumn& column : columns_) {
            if (!column.was_rounded || std::exchange(has_told_of_rounding_, true)) continue;
            request_.notice(
                fmt::format("values of column \"{}\" were rounded to {} places; cast it to numeric(p,s) to "
                            "choose how many",
                            column.name, kDefaultScale));
        }
    }

private:
    void write_row_group() {
        encode_chunks();
        for (const EncodedChunk& chunk : chunks_) out_(chunk.pages.view());
        footer_->add_row_group(chunks_, std::exchange(rows_, 0));
        for (Array<Segment>& segments : segments_) segments.clear();
        arena_.reset();
        bytes_ = 0;
    }

    void encode_chunks() {
        // The largest first, so that the workers end together.
        std::vector<std::size_t> order(columns_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, std::greater(), [&](std::size_t i) { return segments_[i][0].plain.size(); });
        const std::size_t affordable =
            std::min(request_.context.budget().limit() / kLimitPerEncoder, bytes_ / kBytesPerBatch);
        std::atomic<std::size_t> taken = 0;
        request_.run_tasks(std::clamp<std::size_t>(affordable, 1, order.size()), [&](std::size_t) {
            ChunkEncoder encoder(codec_, request_.context, request_.interrupt);
            for (std::size_t next = taken++; next < order.size(); next = taken++)
                encoder.encode(columns_[order[next]], segments_[order[next]].span(), chunks_[order[next]]);
        });
    }

    WriteRequest request_;
    Codec codec_;
    std::size_t group_rows_;
    std::size_t group_bytes_;
    std::vector<WrittenColumn> columns_;
    bool has_told_of_rounding_ = false;
    ByteSink out_;
    std::optional<FooterBuilder> footer_;

    // The row group so far.
    GenerationContext arena_;
    std::vector<Array<Segment>> segments_;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
    std::vector<EncodedChunk> chunks_;
};

}  // namespace

std::unique_ptr<FileWriter> make_writer(const WriteRequest& request) {
    return std::make_unique<ParquetWriter>(request);
}

}  // namespace sortie::engine::parquet
