#include "storage/columns/group_builder.hpp"

#include "storage/columns/piece.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSymbolSampleBytes = 12 * kKiB;
constexpr std::size_t kLongestSampledText = 512;
constexpr std::size_t kFewestBytesForSymbols =
    32 * kKiB;  // less would not pay for their table and its training

constexpr std::size_t kForcedVectors = 3;
constexpr std::size_t kForcedGroups = 2;

}  // namespace

GroupBuilder::GroupBuilder(WriteTransaction& transaction, const Table& table, const SealingMeans& means,
                           std::size_t rows, std::size_t bytes)
    : transaction_(transaction),
      table_(table),
      means_(means),
      list_(transaction, table.sealed->groups),
      pages_(transaction, table.sealed->columns),
      rows_per_vector_(means.is_forced ? std::min(rows / kForcedVectors / kForcedGroups + 2, kBatchRows)
                                       : kBatchRows),
      most_vectors_(means.is_forced ? kForcedVectors : kMostVectors),
      rows_(means.memory),
      id_runs_(means.memory) {
    // Where the rows need several groups, they are shared out evenly.
    const std::size_t groups = bytes / most_group_bytes(means.memory) + 1;
    rows_.reserve(bytes / groups + kLongestWidenedRow);
}

void GroupBuilder::add(RowId id, RowPointer row) {
    const auto size = static_cast<std::uint32_t>(table_.layout.size_of(row));
    require_sound_group(size <= kLongestWidenedRow);
    if (rows_.size() + size > rows_.capacity()) write_group();
    if (vectors_.empty() || vectors_.back().rows == rows_per_vector_ ||
        vectors_.back().row_bytes + size > kMostVectorBytes) {
        if (vectors_.size() == most_vectors_) write_group();
        vectors_.push_back({.first_id = id});
    }

    VectorEntry& vector = vectors_.back();
    if (vector.rows == 0 || id != last_id_ + 1) {
        id_runs_.push_back(static_cast<std::uint64_t>(id) << 16 | vector.rows);
        ++vector.id_runs;
    }
    last_id_ = id;
    ++vector.rows;
    vector.row_bytes += size;
    vector.longest_row = std::max(vector.longest_row, size);
    rows_.append({row, size});
}

void GroupBuilder::finish() {
    if (!vectors_.empty()) write_group();
}

void GroupBuilder::choose_symbols(const Field& field, std::span<const RowPointer> first_rows,
                                  EncodedGroup& encoded) const {
    // The first rows of every vector make the sample.
    JoinedTexts sample(means_.memory);
    std::size_t column_bytes = 0;
    for (std::size_t vector = 0; vector < vectors_.size(); ++vector) {
        std::size_t rows = 0;
        std::size_t bytes = 0;
        std::size_t sampled = 0;
        for (RowPointer row = first_rows[vector];
             rows < vectors_[vector].rows && sampled <= kSymbolSampleBytes / vectors_.size();
             row += table_.layout.size_of(row), ++rows) {
            const std::string_view text = field.bytes(row);
            sample.add(text.substr(0, kLongestSampledText));
            bytes += text.size();
            sampled += std::min(text.size(), kLongestSampledText) + 1;
        }
        column_bytes += bytes * vectors_[vector].rows / std::max<std::size_t>(rows, 1);
    }
    if (column_bytes >= kFewestBytesForSymbols) encoded.add_symbols(field.index).train(sample);
}

void GroupBuilder::write_group() {
    const RowLayout& layout = table_.layout;
    GroupRecord group{.first_id = vectors_[0].first_id,
                      .last_id = last_id_,
                      .vectors = static_cast<std::uint16_t>(vectors_.size()),
                      .layout = table_.added_columns};
    std::array<RowPointer, kMostVectors> first_rows{};
    for (std::size_t vector = 0; vector < vectors_.size(); ++vector) {
        first_rows[vector] = rows_.data() + group.row_bytes;
        group.rows += vectors_[vector].rows;
        group.row_bytes += vectors_[vector].row_bytes;
    }

    EncodedGroup encoded(vectors_.size(), layout.fields().size(), means_.memory);
    std::vector<Field> texts;
    std::ranges::copy_if(layout.fields(), std::back_inserter(texts),
                         [](const Field& field) { return field.type.form() == Form::kBytes; });
    means_.run_tasks(texts.size(), [&](std::size_t i) { choose_symbols(texts[i], first_rows, encoded); });
    means_.run_tasks(vectors_.size(), [&](std::size_t vector) {
        std::array<RowPointer, kBatchRows> pointers;
        const std::span rows(pointers.data(), vectors_[vector].rows);
        read_into_cache(first_rows[vector], vectors_[vector].row_bytes);
        for (RowPointer next = first_rows[vector]; RowPointer & row : rows)
            next += layout.size_of(row = next);
        encoded.set_vector(vector, [&](std::size_t column, Array<std::byte>& out) {
            Vector values(layout.fields()[column].type, means_.memory);
            layout.fields()[column].decode(rows, values);
            return append_piece(values, encoded.symbols(column), out);
        });
    });
    encoded.write(vectors_, id_runs_.span(), pages_, group);
    list_.insert(group);
    if (group.pages() >= PageFile::kLongestRun)
        transaction_.write_early(pages_.id(), group.first_page, group.pages());

    rows_.clear();
    vectors_.clear();
    id_runs_.clear();
}

}  // namespace sortie::engine
