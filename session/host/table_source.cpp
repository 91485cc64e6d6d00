#include "session/host/table_source.hpp"

#include "executor/runtime/operator.hpp"
#include "session/host/arguments.hpp"
#include "session/host/column_writer.hpp"
#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

class HostStream final : public RowStream {
public:
    HostStream(const TableSource& source, std::span<const RowSource::Column> columns,
               std::span<const std::size_t> wanted, Context& context)
        : reader_(source.open()),
          expected_rows_(source.estimated_rows),
          wanted_(wanted.begin(), wanted.end()),
          arena_(&context, kArenaBlocks) {
        columns_.reserve(columns.size());
        for (const RowSource::Column& column : columns) columns_.emplace_back(column.type, context);
    }

    std::size_t next(std::span<Vector> out) override {
        ColumnWriter writer(columns_, arena_);
        writer.start_batch();
        while (reader_ && !writer.is_full()) {
            writer.aim_at(writer.rows());
            if (!reader_(writer)) reader_ = nullptr;
            writer.require_no_failure();
        }
        for (std::size_t i = 0; i < out.size(); ++i) std::swap(out[i], columns_[wanted_[i]]);
        rows_read_ += static_cast<double>(writer.rows());
        return writer.rows();
    }

    std::optional<double> progress() const override {
        if (!expected_rows_) return {};
        return std::min(rows_read_ / std::max(*expected_rows_, 1.0), 1.0);
    }

private:
    TableSource::Reader reader_;
    std::optional<double> expected_rows_;
    std::vector<std::size_t> wanted_;
    GenerationContext arena_;
    std::vector<Vector> columns_;
    double rows_read_ = 0;
};

class HostRows final : public RowSource {
public:
    HostRows(std::string_view name, TableSource source) : name_(name), source_(std::move(source)) {
        if (!source_.open || source_.columns.empty() || source_.columns.size() > kMaxColumns) {
            fail(sqlstate::kInvalidParameterValue, "source \"{}\" needs an open function and 1 to {} columns",
                 name, kMaxColumns);
        }
        if (!(source_.estimated_rows >= 0.0) || std::isinf(*source_.estimated_rows))
            source_.estimated_rows.reset();
        for (const sortie::Column& column : source_.columns)
            columns_.push_back({column.name, engine_type(column.type)});
        for (const TableSource::Order& key : source_.order) {
            const auto found = std::ranges::find(columns_, key.column, &Column::name);
            if (found == columns_.end())
                fail(sqlstate::kUndefinedColumn, "source \"{}\" has no column \"{}\" to be ordered by", name,
                     key.column);
            order_.push_back(
                {static_cast<std::size_t>(found - columns_.begin()), {key.descending, key.nulls_first}});
        }
    }

    std::string name() const override { return name_; }
    std::vector<Column> columns() const override { return columns_; }
    std::optional<double> estimate_rows(std::span<const Value>) const override {
        return source_.estimated_rows;
    }
    std::vector<OrderKey> order(std::span<const Value>) const override { return order_; }
    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context& context) const override {
        return std::make_unique<HostStream>(source_, columns_, wanted, context);
    }

private:
    std::string name_;
    TableSource source_;
    std::vector<Column> columns_;
    std::vector<OrderKey> order_;
};

}  // namespace

std::shared_ptr<const RowSource> to_row_source(std::string_view name, TableSource source) {
    return std::make_shared<HostRows>(name, std::move(source));
}

}  // namespace sortie::engine
