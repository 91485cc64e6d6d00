#pragma once

#include "executor/sort/group_boundaries.hpp"
#include "executor/spill/row_store.hpp"

namespace sortie::engine {

/// Moves forward through the runs of a store's rows that agree on some columns: partitions, or peers.
class GroupCursor {
public:
    GroupCursor(const RowStore& store, std::vector<std::size_t> keys, const Interrupt& interrupt)
        : store_(store),
          interrupt_(interrupt),
          has_keys_(!keys.empty()),
          cursor_(store),
          boundaries_(std::move(keys)) {}

    /// Of the current run. Past the last, it is empty.
    RowRange rows() const { return rows_; }
    /// From 1.
    std::size_t number() const { return number_; }

    void move_to(std::size_t position) {
        while (rows_.end <= position) {
            if (!starts_.empty() && cursor_.rows().begin + starts_.back() <= position) skip_page();
            advance();
        }
    }

    /// Moves through the positions, and calls visit(position, rows(), number()) at each.
    template <class Visit>
    void walk(RowRange positions, Visit visit) {
        for (std::size_t position = positions.begin; position < positions.end;) {
            move_to(position);
            // Copies, which can stay in registers while the runs start in this page.
            auto [begin, end] = rows_;
            std::size_t number = number_;
            Selection starts = starts_;
            for (const std::size_t page = cursor_.rows().begin; position < positions.end; ++position) {
                if (position == end) {
                    if (starts.empty()) break;
                    begin = std::exchange(end, page + starts.front());
                    starts = starts.subspan(1);
                    ++number;
                }
                visit(position, RowRange{begin, end}, number);
            }
            rows_ = {begin, end};
            number_ = number;
            starts_ = starts;
        }
    }

    /// Spares the next move most of the way to a distant position, if it can. number() then counts too few.
    void leap_towards(std::size_t position);

    void move_to_number(std::size_t number) {
        while (number_ < number && rows_.begin < store_.size()) {
            if (!starts_.empty() && number_ + starts_.size() < number) skip_page();
            advance();
        }
    }

    /// After the store has changed.
    void restart();

private:
    void advance() {
        ++number_;
        rows_.begin = rows_.end;
        if (starts_.empty() && !read_on()) {
            rows_.end = store_.size();
        } else {
            rows_.end = cursor_.rows().begin + starts_.front();
            starts_ = starts_.subspan(1);
        }
    }

    /// To the last run that ends in it.
    void skip_page() {
        number_ += starts_.size();
        rows_.end = cursor_.rows().begin + std::exchange(starts_, {}).back();
    }

    /// Turns to the position's page. Returns the runs that start there, before or at it and then after it.
    std::pair<Selection, Selection> starts_around(std::size_t position);
    /// To a page in which a run starts. False if there is none.
    bool read_on();

    const RowStore& store_;
    const Interrupt& interrupt_;
    bool has_keys_;
    RowStore::Cursor cursor_;
    GroupBoundaries boundaries_;
    /// Where the runs after the next start, in the cursor's page.
    Selection starts_;
    RowRange rows_;
    std::size_t number_ = 0;
};

}  // namespace sortie::engine
