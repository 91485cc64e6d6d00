#include "formats/parquet/parquet_table.hpp"

#include "formats/parquet/column_reader.hpp"
#include "formats/parquet/skipping.hpp"
#include "types/batch_size.hpp"
#include "types/utf8.hpp"

namespace sortie::engine::parquet {
namespace {

constexpr double kWorkPerStoredByte = 3;  // about what compression saves

/// What the streams of one pass share.
struct FilePass {
    FilePass(const Footer& described, File& opened, const ReadRequest& asked)
        : footer(described), file(opened), request(asked) {
        for (const std::size_t column : request.wanted) consulted.push_back(footer.columns()[column]);
        for (const ColumnBounds& bounds : request.bounds)
            consulted.push_back(footer.columns()[bounds.column]);
        std::ranges::sort(consulted);
    }

    const Footer& footer;
    File& file;
    ReadRequest request;
    /// The columns that are read or tested.
    std::vector<const SchemaNode*> consulted;
    std::atomic<std::size_t> groups_taken = 0;
    std::atomic<std::uint64_t> rows_passed = 0;
};

class RowGroupStream final : public RowStream {
public:
    explicit RowGroupStream(std::shared_ptr<FilePass> pass)
        : pass_(std::move(pass)),
          space_(pass_->file, pass_->footer.offset(), pass_->request.context),
          chunks_(space_.context) {}

    std::unique_ptr<RowStream> share() override { return std::make_unique<RowGroupStream>(pass_); }

    std::optional<double> progress() const override {
        return static_cast<double>(pass_->rows_passed) /
               static_cast<double>(std::max<std::uint64_t>(pass_->footer.rows(), 1));
    }

    std::optional<std::size_t> take_morsel(std::size_t /*rows*/) override {
        const std::size_t number = pass_->groups_taken++;
        if (number >= pass_->footer.row_groups().size()) return {};
        unopened_ = &pass_->footer.row_groups()[number];
        return number;
    }

    std::size_t next(std::span<Vector> columns) override {
        if (unopened_ != nullptr && !open(*std::exchange(unopened_, nullptr))) return 0;
        std::size_t rows = std::min(rows_left_, rows_per_batch(columns.size()));
        for_each_column([&](std::size_t i) {
            const std::size_t ready = readers_[i]->ready();
            require_intact((ready == 0) == (rows_left_ == 0), "it has more or fewer rows than its row group");
            rows = std::min(rows, ready);
        });
        if (rows == 0) return 0;
        for_each_column([&](std::size_t i) { readers_[i]->read(rows, columns[i]); });
        rows_left_ -= rows;
        pass_->rows_passed.fetch_add(rows, std::memory_order_relaxed);
        return rows;
    }

private:
    /// False if it is passed over.
    bool open(const Footer::RowGroup& group) {
        const Footer& footer = pass_->footer;
        footer.read_chunks(group, pass_->consulted, chunks_);
        const bool is_wanted = std::ranges::all_of(pass_->request.bounds, [&](const ColumnBounds& bounds) {
            return may_match(bounds, footer, chunks_.span(), space_.context);
        });
        if (!is_wanted) {
            pass_->rows_passed += group.rows;
            return false;
        }
        rows_left_ = group.rows;
        for_each_column([&](std::size_t i) {
            if (i == readers_.size()) readers_.push_back(make_column_reader(column_at(i), space_));
            readers_[i]->start(chunks_.span());
        });
        return true;
    }

    const SchemaNode& column_at(std::size_t i) const {
        return *pass_->footer.columns()[pass_->request.wanted[i]];
    }

    /// An error gets the name of the column.
    void for_each_column(const auto& visit) {
        std::size_t i = 0;
        try {
            for (; i < pass_->request.wanted.size(); ++i) visit(i);
        } catch (const Error& error) {
            throw Error(error.sqlstate(),
                        fmt::format("column \"{}\": {}", column_at(i).element->name, error.what()), {},
                        error.hint());
        }
    }

    std::shared_ptr<FilePass> pass_;
    ReadingSpace space_;
    Array<ChunkMetadata> chunks_;
    std::vector<std::unique_ptr<ColumnReader>> readers_;
    const Footer::RowGroup* unopened_ = nullptr;
    std::uint64_t rows_left_ = 0;
};

/// The size of a chunk that has a dictionary says little, but its extremes are two of its values.
std::optional<double> average_length(const ChunkMetadata& chunk) {
    const double stored =
        static_cast<double>(chunk.bytes) / static_cast<double>(std::max<std::uint64_t>(chunk.entries, 1));
    const auto& [least, greatest, is_legacy, nulls] = chunk.statistics;
    if (least && greatest) return std::max(stored, static_cast<double>(least->size() + greatest->size()) / 2);
    return chunk.dictionary_offset == 0 ? std::optional(stored) : std::nullopt;
}

class ParquetTable final : public FileTable {
public:
    explicit ParquetTable(const DescribeRequest& request)
        : input_(request.input), footer_(input_->file(), request.context) {
        for (const SchemaNode* column : footer_.columns()) {
            require_utf8(column->element->name);
            // One that we cannot read has to have some type, so that the others can be.
            columns.push_back(
                {std::string(column->element->name), sql_type_of(*column).value_or(TypeId::kText)});
            if (column->shape == SchemaNode::Shape::kLeaf &&
                column->element->logical.kind == Logical::Kind::kNull)
                columns.back().type = Type();
        }
        estimated_rows = static_cast<double>(footer_.rows());
        work_bytes = std::max(static_cast<double>(input_->size()) * kWorkPerStoredByte, estimated_rows);
        if (!footer_.row_groups().empty()) estimate_lengths(request.context);
    }

    std::unique_ptr<RowStream> open(const ReadRequest& request) const override {
        return std::make_unique<RowGroupStream>(std::make_shared<FilePass>(footer_, input_->file(), request));
    }

private:
    void estimate_lengths(Context& context) {
        Array<ChunkMetadata> chunks(context);
        footer_.read_chunks(footer_.row_groups()[0], footer_.columns(), chunks);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const SchemaNode& column = *footer_.columns()[i];
            if (column.shape == SchemaNode::Shape::kLeaf && columns[i].type.form() == Form::kBytes)
                columns[i].average_length = average_length(chunks[column.first_leaf]);
        }
    }

    std::shared_ptr<InputFile> input_;
    Footer footer_;
};

}  // namespace

std::unique_ptr<FileTable> describe_file(const DescribeRequest& request) {
    if (request.input->size() == 0 || request.input->is_compressed())
        fail(sqlstate::kFeatureNotSupported,
             "Parquet is read from its end, so it cannot come through a pipe, gzip or zstd");
    return std::make_unique<ParquetTable>(request);
}

}  // namespace sortie::engine::parquet
