// An index is not checked by looking up each row. The entries that the table's rows should have are hashed
// and summed, and so are those in the tree. So each is read once, in its own order.

#include "storage/table/integrity.hpp"

#include "storage/btree/index_key.hpp"
#include "storage/btree/tree_cursor.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/heap/overflow.hpp"
#include "storage/heap/page_layouts.hpp"
#include "storage/table/group_check.hpp"
#include "storage/table/row_fetcher.hpp"
#include "storage/table/table_scan.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

/// Enough to tell two sets of index entries apart, whatever their order.
struct EntryDigest {
    std::uint64_t count = 0;
    std::uint64_t sum = 0;

    void add(std::string_view entry) {
        ++count;
        sum += checksum(std::as_bytes(std::span(entry)));
    }
    bool operator==(const EntryDigest&) const = default;
};

class Checker {
public:
    Checker(const Snapshot& snapshot, Context& context, const Interrupt& interrupt)
        : snapshot_(snapshot), context_(context), interrupt_(interrupt), page_(context, kPageBytes) {}

    /// Returns whether the step found nothing wrong.
    bool attempt(std::string_view subject, const std::function<void()>& step) {
        try {
            step();
            return true;
        } catch (const Error& error) {
            if (error.sqlstate() != sqlstate::kDataCorrupted) throw;
            faults.push_back(fmt::format("{}: {}", subject, error.what()));
            return false;
        }
    }

    /// Returns how many of the segment's page numbers are in use.
    std::size_t check_pages(const Segment& segment) {
        BufferPool& pool = *snapshot_.pool;
        for_each_page(pool, segment, [&](PageRef page) {
            interrupt_.check();
            // A sound copy in the pool says nothing about the file.
            const Pin pin = pool.find(page.place);
            if (!pin || !pin.is_dirty()) pool.file().read({&page, 1}, page_.data());
        });
        SegmentReader reader(pool, segment);
        std::size_t used = 0;
        for (PageNumber page = 0; (page = reader.next_used(page)) < segment.pages; ++page) ++used;
        if (segment.is_sparse()) {
            if (used != segment.pages_in_use()) fail_damaged("the count of released pages is wrong");
            return used;
        }
        std::size_t listed = used;
        for (PageNumber page = segment.first_released; page != kNoPage && listed <= segment.pages; ++listed) {
            if (reader.locate(page).place != 0) fail_damaged("a page is both used and released");
            page = reader.locate(page).note;
        }
        if (listed != segment.pages) fail_damaged("the list of released pages is wrong");
        return used;
    }

    void check_table(const Table& table) {
        std::vector<EntryDigest> digests(table.indexes.size());
        const bool rows_are_sound = attempt(fmt::format("table \"{}\"", table.name), [&] {
            if (check_heap(table, table.heap) != check_pages(snapshot_.segments[table.overflow]))
                fail_damaged("pages of long rows are lost");
            if (table.sealed) {
                for (const SegmentId id :
                     {table.sealed->groups, table.sealed->columns, table.sealed->forwardings})
                    check_pages(snapshot_.segments[id]);
                check_heap(table, table.sealed->revisions);
                check_groups(snapshot_, table, context_, interrupt_);
            }
            check_rows(table, digests);
        });
        for (std::size_t i = 0; i < digests.size(); ++i) {
            attempt(fmt::format("index \"{}\"", table.indexes[i].name), [&] {
                if (check_index(table, table.indexes[i]) != digests[i] && rows_are_sound) {
                    fail_damaged("its entries do not match the table's rows");
                }
            });
        }
    }

    std::vector<std::string> faults;

private:
    /// Returns how many pages its long rows take.
    std::size_t check_heap(const Table& table, SegmentId id) {
        SegmentReader heap = snapshot_.reader(id);
        check_pages(heap.segment());
        SegmentReader overflow = snapshot_.reader(table.overflow);
        PageLayouts layouts(table);
        std::size_t overflow_pages = 0;
        std::uint64_t bytes = 0;
        for (PageNumber number = 0; (number = heap.next_used(number)) < heap.segment().pages; ++number) {
            interrupt_.check();
            const Pin pin = heap.fetch(number);
            const HeapPage page(pin.data());
            const RowLayout& layout = layouts[layout_number_of(heap.locate(number))];
            page.check(layout);
            for (std::size_t slot = 0; slot < page.slots(); ++slot) {
                if (page.is_deleted(slot)) continue;
                bytes += page.is_stub(slot) ? page.stub(slot).bytes : layout.size_of(page.row(slot));
                if (page.is_stub(slot)) overflow_pages += check_chain(overflow, page.stub(slot));
            }
        }
        if (bytes != heap.segment().bytes) fail_damaged("its count of rows is wrong");
        return overflow_pages;
    }

    /// Returns its length in pages.
    std::size_t check_chain(SegmentReader& overflow, RowStub stub) {
        interrupt_.check();
        if (stub.bytes == 0) fail_damaged("a long row has an impossible size");
        LongRowReader(overflow, stub).read(stub.bytes - 1, page_.span().first(1));
        return pages_of_long_row(stub);
    }

    void check_rows(const Table& table, std::span<EntryDigest> digests) {
        TableScan scan(snapshot_, table, context_, true, key_fields_of(table));
        RowAssembler assembler(table, WantedFields::all(), context_);
        std::uint64_t count = 0;
        TableMorsels morsels(snapshot_, table, HeapWindow::kLongestRun, 1);
        while (const std::optional<TableMorsel> morsel = morsels.take()) {
            scan.seek(*morsel);
            for (ScannedRows batch; (batch = scan.next()).size() > 0; count += batch.size()) {
                interrupt_.check();
                const std::span<const RowPointer> rows = assembler.rows_of(batch);
                for (std::size_t i = 0; i < rows.size(); ++i)
                    check_row(table, rows[i], batch.ids[i], digests);
            }
        }
        if (count != count_rows(snapshot_, table).rows) fail_damaged("its count of rows is wrong");
    }

    void check_row(const Table& table, RowPointer row, RowId id, std::span<EntryDigest> digests) {
        for (const Field& field : table.layout.fields()) {
            if (table.columns[field.index].not_null && field.is_null(row))
                fail_damaged("a NOT NULL column holds NULL");
        }
        for (std::size_t k = 0; k < digests.size(); ++k) {
            if (!has_entry(table, table.indexes[k], row)) continue;
            make_index_entry(entry_, table, table.indexes[k], row, id);
            digests[k].add(entry_);
        }
    }

    EntryDigest check_index(const Table& table, const Index& index) {
        std::size_t unvisited = check_pages(snapshot_.segments[index.segment]);
        TreeCursor walk(snapshot_.reader(index.segment), index.segment);
        TreeCursor search(snapshot_.reader(index.segment), index.segment);
        EntryDigest digest;
        std::string previous;
        for (bool more = walk.seek({}); more; more = walk.step(false)) {
            interrupt_.check();
            // A node above the leaves is met first on the way to its leftmost leaf.
            --unvisited;
            for (auto step = walk.path().rbegin(); step != walk.path().rend() && step->child == 0; ++step)
                --unvisited;
            const TreeNode leaf = walk.leaf();
            leaf.check();
            for (std::size_t i = 0; i < leaf.size(); previous = leaf.entry(i++)) {
                if (leaf.entry(i) <= previous) fail_damaged("its entries are out of order");
                if (index.unique && !previous.empty() && keys_of(previous) == keys_of(leaf.entry(i))) {
                    if (index.nulls_are_equal) fail_damaged("it has the same key twice");
                    require_null_key(table, index, row_id_of(leaf.entry(i)));
                }
                digest.add(leaf.entry(i));
            }
            for (const std::size_t i : {std::size_t{0}, leaf.size() - 1}) {
                search.seek(leaf.entry(i));
                if (search.leaf_page() != walk.leaf_page())
                    fail_damaged("a search misses one of its entries");
            }
        }
        if (unvisited != 0) fail_damaged("some of its pages are lost");
        return digest;
    }

    void require_null_key(const Table& table, const Index& index, RowId id) {
        RowFetcher fetcher(snapshot_, table, key_fields_of(table), context_);
        RowAssembler assembler(table, key_fields_of(table), context_);
        if (!make_index_entry(entry_, table, index, assembler.rows_of(fetcher.fetch({&id, 1}))[0], id))
            fail_damaged("a unique key occurs twice");
    }

    const Snapshot& snapshot_;
    Context& context_;
    const Interrupt& interrupt_;
    Array<std::byte> page_;
    std::string entry_;
};

std::string subject_of(NameKind kind, std::string_view name) {
    if (kind == NameKind::kCollation) return fmt::format("collation \"{}\"", name.substr(1));
    const char* what = kind == NameKind::kTable ? "table" : kind == NameKind::kView ? "view" : "sequence";
    return fmt::format("{} \"{}\"", what, name);
}

}  // namespace

std::vector<std::string> check_integrity(const Snapshot& snapshot, Context& context,
                                         const Interrupt& interrupt) {
    Checker checker(snapshot, context, interrupt);
    const Catalog catalog(snapshot);
    const NameList& names = *snapshot.names;
    for (const NameList::Entry& entry : names.entries()) {
        if (entry.kind == NameKind::kIndex) continue;
        const std::string_view name = names.name_of(entry);
        checker.attempt(subject_of(entry.kind, name), [&] {
            checker.check_pages(snapshot.segments[entry.description]);
            if (entry.kind == NameKind::kTable) checker.check_table(*catalog.find_table(name));
        });
    }
    checker.attempt("file", [&] {
        checker.check_pages(snapshot.directory);
        reached_places(snapshot, kMaxPages, context);
    });
    return std::move(checker.faults);
}

bool is_free_space_sound(const WriteTransaction& transaction, Context& context) {
    PlaceSet reached = reached_places(transaction.current(), kMaxPages, context);
    return transaction.free_space().agrees_with(reached);
}

}  // namespace sortie::engine
