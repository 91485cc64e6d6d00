#include "storage/btree/index_scan.hpp"

#include "storage/btree/index_key.hpp"
#include "storage/btree/tree_cursor.hpp"
#include "storage/heap/heap_window.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kFirstBatchRows = 32;
constexpr std::size_t kBatchGrowth = 4;
constexpr std::size_t kShortestRun = 3;  // fewer neighbouring pages are not worth reading together

}  // namespace

struct IndexScan::State {
    State(const Snapshot& snapshot, const Table& scanned, const Index& order, Context& context,
          bool wants_ids, const WantedFields& wanted)
        : table(scanned),
          index(order),
          with_ids(wants_ids),
          cursor(snapshot.reader(order.segment), order.segment),
          window(snapshot, scanned, wanted, context),
          ids(context),
          rows(context) {}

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

    /// False if the range has no more leaves.
    bool step_to_next_leaf() {
        has_more_leaves = has_more_leaves && cursor.step(backward);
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

    /// If the first rows lie on a run of neighbouring pages, loads it and returns its first page.
    std::optional<PageNumber> load_run() {
        PageNumber lowest = page_of(ids[0]);
        PageNumber highest = lowest;
        for (const RowId id : ids) {
            const PageNumber page = page_of(id);
            if (page >= lowest && page <= highest) continue;
            if (highest - lowest + 1 == HeapWindow::kLongestRun ||
                (page != highest + 1 && page != lowest - 1))
                break;
            (page > highest ? highest : lowest) = page;
        }
        if (highest - lowest + 1 < kShortestRun) return {};
        window.load_run(lowest, highest - lowest + 1);
        return lowest;
    }

    /// Finds the rows of as many ids as one window can hold.
    std::size_t fetch_rows(std::optional<PageNumber> run) {
        rows.resize(ids.size());
        const RowId* wanted = ids.data();
        RowPointer* out = rows.data();
        std::size_t count = 0;
        for (const std::size_t total = ids.size(); count < total;) {
            const PageNumber number = page_of(wanted[count]);
            if (run && number - *run >= window.size()) break;
            const std::optional<HeapPage> page = run ? window.page(number - *run) : window.add(number);
            if (!page) break;
            for (; count < total && page_of(wanted[count]) == number; ++count) {
                page->require(slot_of(wanted[count]));
                if ((out[count] = window.row(*page, slot_of(wanted[count]))) == nullptr) return count;
            }
        }
        return count;
    }

    const Table& table;
    const Index& index;
    bool with_ids;
    TreeCursor cursor;
    HeapWindow window;
    EntryBounds bounds;
    bool backward = false;
    /// The entries of the current leaf that are still to be read.
    std::size_t begin = 0;
    std::size_t end = 0;
    bool has_more_leaves = false;
    std::size_t batch_rows = 0;
    /// Read from the leaves. The first `yielded` were the last batch.
    Array<RowId> ids;
    std::size_t yielded = 0;
    Array<RowPointer> rows;
};

IndexScan::IndexScan(const Snapshot& snapshot, const Table& table, const Index& index, Context& context,
                     bool with_ids, const WantedFields& wanted)
    : state_(std::make_unique<State>(snapshot, table, index, context, with_ids, wanted)) {}

IndexScan::~IndexScan() = default;

void IndexScan::seek(const IndexRange& range) {
    State& scan = *state_;
    scan.ids.clear();
    scan.begin = scan.end = scan.yielded = 0;
    scan.has_more_leaves = false;
    scan.batch_rows = kFirstBatchRows;
    scan.backward = range.backward;
    if (!scan.bounds.assign(range, scan.table, scan.index)) return;
    if (scan.cursor.seek(range.backward ? scan.bounds.high : scan.bounds.low)) scan.enter_leaf(true);
}

void IndexScan::skip(std::size_t entries) {
    State& scan = *state_;
    while (entries > scan.end - scan.begin) {
        entries -= scan.end - std::exchange(scan.begin, scan.end);
        if (!scan.step_to_next_leaf()) return;
    }
    scan.begin += entries;
}

ScannedRows IndexScan::next() {
    State& scan = *state_;
    scan.window.clear();
    std::shift_left(scan.ids.begin(), scan.ids.end(), static_cast<std::ptrdiff_t>(scan.yielded));
    scan.ids.resize(scan.ids.size() - std::exchange(scan.yielded, 0));
    scan.read_ids();
    if (scan.ids.empty()) return {};
    const std::optional<PageNumber> run = scan.load_run();
    scan.yielded = scan.fetch_rows(run);
    if (scan.yielded == scan.batch_rows)
        scan.batch_rows = std::min(scan.batch_rows * kBatchGrowth, kBatchRows);
    return {{scan.rows.data(), scan.yielded},
            {scan.ids.data(), scan.with_ids ? scan.yielded : 0},
            run && scan.window.caches_runs()};
}

}  // namespace sortie::engine
