#include "executor/join/key_filter.hpp"

#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {
namespace {

constexpr double kTestedPerKey = 6;  // filling it takes one thread, so it must save several times that work
constexpr std::size_t kBitsPerKey = 16;
constexpr std::size_t kFreeBits = 2 * kMiB;  // so many stay in cache, and are cleared in a moment
constexpr std::array<std::size_t, 1> kOnlyColumn{0};

std::uint64_t bits_of(std::uint64_t hash) {
    constexpr std::uint64_t kOne = 1;
    return kOne << (hash >> 58) | kOne << (hash >> 52 & 63) | kOne << (hash >> 46 & 63);
}

std::uint64_t span_of(std::int64_t from, std::int64_t to) {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

}  // namespace

KeyFilter::KeyFilter(const JoinKey& key, std::span<const ScannedColumn> sources, Context& context)
    : matches_null_(key.nulls_match),
      is_integer_(key.right.type.form() == Form::kInt),
      bounds_(std::make_shared<LearnedBounds>(key.left.type, key.nulls_match)),
      words_(context) {
    for (const ScannedColumn& column : sources) {
        if (column.has_work_above) tested_rows_ = std::max(tested_rows_, column.source->estimate.rows);
    }
}

void KeyFilter::learn(JoinRows& right, const JoinShape& join, std::size_t key, const Workspace& workspace) {
    PartitionedRows& rows = right.rows();
    const std::size_t count = rows.totals(rows.all()).rows;
    const auto for_each_batch = [&](const std::function<void(Batch&)>& visit) {
        PieceCursor cursor(rows, rows.all(), workspace.settings);
        PartitionReader reader(std::array{join.key_fields[key].type}, {join.right_keys[key]},
                               rows.shape().share, workspace.context, workspace);
        reader.read_from(cursor);
        while (Batch* batch = reader.next_of_any_piece()) visit(*batch);
    };
    const bool pays = !rows.is_spilled() && (static_cast<double>(count) * kTestedPerKey <= tested_rows_ ||
                                             (workspace.settings.force_parallel && tested_rows_ > 0));
    has_range_ = join.has_integer_key || (is_integer_ && pays);
    if (join.has_integer_key) {
        lowest_ = right.facts().lowest;
        highest_ = right.facts().highest;
    } else if (has_range_) {
        for_each_batch([&](Batch& batch) {
            const Vector& values = batch.column(0);
            for (std::size_t row = 0; row < batch.size(); ++row) {
                if (values.is_null(row)) continue;
                lowest_ = std::min(lowest_, values.data<std::int64_t>()[row]);
                highest_ = std::max(highest_, values.data<std::int64_t>()[row]);
            }
        });
    }
    has_range_ = has_range_ && lowest_ <= highest_;
    if (has_range_) bounds_->narrow({lowest_, highest_});
    if (!pays) return;

    const std::size_t bloom_bits = std::bit_ceil(std::max<std::size_t>(count * kBitsPerKey, 64));
    is_exact_ = has_range_ &&
                span_of(lowest_, highest_) <
                    std::max(4 * bloom_bits, std::min(kFreeBits, static_cast<std::size_t>(tested_rows_)));
    const std::size_t words = is_exact_ ? span_of(lowest_, highest_) / 64 + 1 : bloom_bits / 64;
    if (!rows.reserve(words * sizeof(std::uint64_t))) return;
    words_.assign(words, 0);
    for_each_batch([&](Batch& batch) { add(batch); });
}

void KeyFilter::add(Batch& keys) {
    const Vector& values = keys.column(0);
    if (is_exact_) {
        for (std::size_t row = 0; row < keys.size(); ++row) {
            if (values.is_null(row)) continue;
            const std::uint64_t bit = span_of(lowest_, values.data<std::int64_t>()[row]);
            words_[bit / 64] |= std::uint64_t{1} << bit % 64;
        }
        return;
    }
    HashedKeys hashed;
    hashed.assign(keys, kOnlyColumn, all_rows(keys.size()), 0);
    for (const std::uint64_t hash : std::span(hashed.hashes(), keys.size()))
        words_[hash & (words_.size() - 1)] |= bits_of(hash);
}

Selection KeyFilter::keep_integers(const Vector& values, Selection rows, RowIndex* out) const {
    const auto* numbers = values.data<std::int64_t>();
    const std::uint64_t span = span_of(lowest_, highest_);
    const std::uint64_t* words = is_exact_ && !words_.empty() ? words_.data() : nullptr;
    const bool has_nulls = values.may_have_nulls();
    RowIndex* kept = out;
    for (const std::int64_t lowest = lowest_; const RowIndex row : rows) {
        const std::uint64_t bit = span_of(lowest, numbers[row]);
        const bool is_key =
            (bit <= span) & (words == nullptr || (words[std::min(bit, span) / 64] >> bit % 64 & 1) != 0);
        *kept = row;
        kept += has_nulls && values.is_null(row) ? matches_null_ : is_key;
    }
    return {out, kept};
}

Selection KeyFilter::keep(Batch& batch, std::size_t column, Selection rows, RowIndex* out) const {
    if (has_range_) rows = keep_integers(batch.column(column), rows, out);
    if (is_exact_ || words_.empty()) return rows;
    HashedKeys hashed;
    hashed.assign(batch, std::array{column}, rows, 0);
    RowIndex* kept = out;
    for (const RowIndex row : rows) {
        const std::uint64_t hash = hashed.hashes()[row];
        *kept = row;
        kept += (bits_of(hash) & ~words_[hash & (words_.size() - 1)]) == 0;
    }
    return {out, kept};
}

}  // namespace sortie::engine
