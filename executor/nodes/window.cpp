// Computes window functions over input that is sorted by partition and order.
//
// Whole partitions are put into a RowStore, which spills if it must, each row with a mark that says
// whether it begins a partition or a group of peers. The functions then read the store by position.

#include <deque>

#include "executor/nodes/stages.hpp"
#include "executor/sort/group_chunker.hpp"
#include "executor/window/window_function.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

enum Mark : std::int8_t { kContinues, kBeginsPeers, kBeginsPartition };

std::vector<Type> with_mark(std::vector<Type> types) {
    types.emplace_back(TypeId::kSmallint);
    return types;
}

class WindowOperator final : public Operator {
public:
    WindowOperator(const Site& site, OperatorPtr input, const Worker& worker)
        : WindowOperator(site, *site.plan.as<Window>(), site.plan.inputs[0].output, site.share / worker.count,
                         std::move(input), worker.environment) {}

    Batch* next() override {
        interrupt_.check();
        if (position_ == store_.size() && !read_partitions()) return nullptr;

        const std::size_t begin = current_cursor_.seek(position_);
        Batch& page = current_cursor_.page();
        current_.select(page, all_rows(std::min(page.size(), begin + rows_that_fit())).subspan(begin));
        places_.resize(current_.size());
        for (RowPlace& place : places_) place = advance();

        arena_.reset();
        output_.set_size(current_.size());
        for (std::size_t i = 0; i < mark_column_; ++i) output_.lend(i, current_.column(i));
        for (std::size_t column = mark_column_; WindowFunction & function : functions_) {
            function.compute(current_, places_.span(), output_.fill(column++), arena_);
        }
        batch_rows_ =
            std::min(arena_.bytes() == 0 ? kBatchRows : next_batch_rows(current_.size(), arena_.bytes()),
                     rows_per_batch(output_.column_count()));
        return &output_;
    }

    void report(MemoryReport& report) const override { store_.report(report); }

private:
    WindowOperator(const Site& site, const Window& window, std::span<const ColumnId> columns,
                   std::size_t share, OperatorPtr input, Environment& environment)
        : interrupt_(environment.interrupt),
          mark_column_(columns.size()),
          fewest_rows_(static_cast<std::size_t>(std::clamp(
              static_cast<double>(share) / 8 / site.plan.estimate.width, 1.0, double{kBatchRows}))),
          chunker_(std::move(input), positions_of(columns, window.partition)),
          peers_(positions_of(columns, columns_of(window.order))),
          marked_(with_mark(environment.types_of(columns)), environment.context),
          store_(with_mark(environment.types_of(columns)), share, site.workspace),
          current_cursor_(store_),
          partition_cursor_(store_),
          peer_cursor_(store_),
          current_(with_mark(environment.types_of(columns)), environment.context),
          places_(environment.context),
          arena_(&environment.context, kArenaBlocks),
          output_(site.output_types(), environment.context) {
        for (const WindowCall& call : window.calls) {
            functions_.emplace_back(window, call, columns, store_, environment);
            makes_texts_ |= call.call.result.form() == Form::kBytes;
        }
    }

    /// Any row's result may be a copy of the widest value.
    std::size_t rows_that_fit() const {
        return makes_texts_ ? std::min(batch_rows_, kBytesPerBatch / store_.largest_row() + 1) : batch_rows_;
    }

    bool read_partitions() {
        store_.clear();
        position_ = 0;
        place_ = {};
        for (RowStore::Cursor* cursor : {&current_cursor_, &partition_cursor_, &peer_cursor_})
            cursor->forget();
        for (WindowFunction& function : functions_) function.restart();
        return 0 < chunker_.next_chunk(fewest_rows_, [&](Batch& batch, Selection rows) {
            if (rows.front() == 0) mark(batch);
            store_.add(marked_, rows);
        });
    }

    void mark(Batch& batch) {
        marked_.set_size(batch.size());
        for (std::size_t i = 0; i < mark_column_; ++i) marked_.lend(i, batch.column(i));
        Vector& marks = marked_.fill(mark_column_);
        marks.reset(batch.size());
        std::fill_n(marks.data<std::int64_t>(), batch.size(), kContinues);
        for (const RowIndex row : peers_.starts(batch)) marks.data<std::int64_t>()[row] = kBeginsPeers;
        for (const RowIndex row : chunker_.starts()) marks.data<std::int64_t>()[row] = kBeginsPartition;
    }

    /// The place of the next row.
    const RowPlace& advance() {
        place_.position = position_++;
        if (place_.position == place_.partition.end) {
            place_.partition = {place_.position, next_marked(partition_cursor_, kBeginsPartition)};
            place_.dense_rank = 0;
        }
        if (place_.position == place_.peers.end) {
            place_.peers = {place_.position, next_marked(peer_cursor_, kBeginsPeers)};
            ++place_.dense_rank;
        }
        return place_;
    }

    /// The first row from position_ on with at least this mark.
    std::size_t next_marked(RowStore::Cursor& cursor, Mark mark) const {
        for (std::size_t position = position_; position < store_.size(); interrupt_.check()) {
            const std::size_t start = cursor.seek(position);
            const auto* marks = cursor.page().column(mark_column_).data<std::int64_t>();
            for (std::size_t at = start; at < cursor.page().size(); ++at, ++position) {
                if (marks[at] >= mark) return position;
            }
        }
        return store_.size();
    }

    const Interrupt& interrupt_;
    std::size_t mark_column_;
    std::size_t fewest_rows_;
    GroupChunker chunker_;
    GroupBoundaries peers_;
    Batch marked_;
    RowStore store_;
    RowStore::Cursor current_cursor_;
    RowStore::Cursor partition_cursor_;
    RowStore::Cursor peer_cursor_;
    std::deque<WindowFunction> functions_;

    std::size_t position_ = 0;
    RowPlace place_;
    bool makes_texts_ = false;
    std::size_t batch_rows_ = kFirstBatchRows;
    Batch current_;
    Array<RowPlace> places_;
    GenerationContext arena_;
    Batch output_;
};

}  // namespace

StagePtr make_window(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<WindowOperator>(site, std::move(rows), worker);
    });
}

}  // namespace sortie::engine
