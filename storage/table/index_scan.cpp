#include "storage/table/index_scan.hpp"

#include "storage/btree/index_key.hpp"
#include "storage/btree/tree_cursor.hpp"
#include "storage/table/row_fetcher.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kFirstBatchRows = 32;
constexpr std::size_t kBatchGrowth = 4;

}  // namespace

struct IndexScan::State {
    State(const Snapshot& snapshot, const Table& scanned, const Index& order, Context& context,
          bool wants_ids, const WantedFields& wanted, SpillSpace& io)
        : table(scanned),
          index(order),
          with_ids(wants_ids),
          cursor(snapshot.reader(order.segment), order.segment),
          loader(*snapshot.pool, io, context),
          fetcher(snapshot, scanned, wanted, context, &loader),
          ids(context) {}

    /// Finds which of the cursor's leaf lies in the range.
    void enter_leaf(bool is_first) {
        const TreeNode leaf = cursor.leaf();
        const auto& [low, high] = bounds;
        begin = is_first || (backward && leaf.entry(0) < low) ? leaf.lower_bound(low) : 0;
        end = is_first || (!backward && leaf.entry(leaf.size() - 1) >= high)
                  ? leaf.lower_bound_near(begin, high)
                  : leaf.size();
        has_more_leaves = backward ? begin == 0 : end == leaf.size();
    }

    /// Keys that are sought in turn often lie close together.
    bool is_on_leaf_of(std::string_view key) const {
        return is_on_leaf && cursor.leaf().size() > 0 && cursor.leaf().entry(0) < key &&
               key <= cursor.leaf().entry(cursor.leaf().size() - 1);
    }

    /// False if the range has no more leaves.
    bool step_to_next_leaf() {
        if (!has_more_leaves) return false;
        is_on_leaf = false;  // should stepping fail
        has_more_leaves = is_on_leaf = cursor.step(backward);
        if (!has_more_leaves) return false;
        enter_leaf(false);
        return true;
    }

    /// Tops `ids` up to the size of a batch.
    void read_ids() {
        while (ids.size() < batch_rows) {
            if (begin == end && !step_to_next_leaf()) return;
            const TreeNode leaf = cursor.leaf();
            const std::size_t count = std::min(end - begin, batch_rows - ids.size());
            ids.resize(ids.size() + count);
            RowId* out = ids.end() - count;
            if (backward) {
                for (std::size_t i = 0, at = end - 1; i < count; ++i) out[i] = row_id_of(leaf.entry(at - i));
                end -= count;
            } else {
                for (std::size_t i = 0, at = begin; i < count; ++i) out[i] = row_id_of(leaf.entry(at + i));
                begin += count;
            }
        }
    }

    const Table& table;
    const Index& index;
    bool with_ids;
    TreeCursor cursor;
    PageLoader loader;
    RowFetcher fetcher;
    EntryBounds bounds;
    bool backward = false;
    bool is_on_leaf = false;
    /// The entries of the current leaf that are still to be read.
    std::size_t begin = 0;
    std::size_t end = 0;
    bool has_more_leaves = false;
    std::size_t batch_rows = 0;
    /// Read from the leaves. The first `yielded` were the last batch.
    Array<RowId> ids;
    std::size_t yielded = 0;
};

IndexScan::IndexScan(const Snapshot& snapshot, const Table& table, const Index& index, Context& context,
                     bool with_ids, const WantedFields& wanted, SpillSpace& io)
    : state_(std::make_unique<State>(snapshot, table, index, context, with_ids, wanted, io)) {}

IndexScan::~IndexScan() = default;

void IndexScan::seek(const IndexRange& range) {
    State& scan = *state_;
    scan.ids.clear();
    scan.begin = scan.end = scan.yielded = 0;
    scan.has_more_leaves = false;
    // Who goes on after an earlier stretch wants more than the first rows.
    scan.batch_rows = range.after ? kBatchRows : kFirstBatchRows;
    scan.backward = range.backward;
    if (!scan.bounds.assign(range, scan.table, scan.index)) return;
    const std::string& start = range.backward ? scan.bounds.high : scan.bounds.low;
    if (!scan.is_on_leaf_of(start)) {
        scan.is_on_leaf = false;  // should seeking fail
        scan.is_on_leaf = scan.cursor.seek(start);
    }
    if (scan.is_on_leaf) scan.enter_leaf(true);
}

void IndexScan::skip(std::size_t entries) {
    State& scan = *state_;
    scan.batch_rows = 1;
    while (entries > scan.end - scan.begin) {
        entries -= scan.end - std::exchange(scan.begin, scan.end);
        if (!scan.step_to_next_leaf()) return;
    }
    scan.begin += entries;
}

void IndexScan::drop_rows() { state_->fetcher.clear(); }

ScannedRows IndexScan::next() {
    State& scan = *state_;
    scan.fetcher.clear();
    std::shift_left(scan.ids.begin(), scan.ids.end(), static_cast<std::ptrdiff_t>(scan.yielded));
    scan.ids.resize(scan.ids.size() - std::exchange(scan.yielded, 0));
    scan.read_ids();
    if (scan.ids.empty()) return {};
    ScannedRows fetched = scan.fetcher.fetch(scan.ids.span());
    scan.yielded = fetched.size();
    if (scan.yielded == scan.batch_rows)
        scan.batch_rows = std::min(scan.batch_rows * kBatchGrowth, kBatchRows);
    if (!scan.with_ids) fetched.ids = {};
    return fetched;
}

}  // namespace sortie::engine
