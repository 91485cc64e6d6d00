#pragma once

#include <deque>
#include <sortie/sortie.hpp>

namespace sortie::python {

/// The rows that were taken from a result only to be shown, and are still owed to its reader.
///
/// Nobody knows yet whether they will be wanted as tuples or as Arrow. So they are kept in their text forms,
/// which lose nothing, and the engine reads each back as a result of one row.
class Preview {
public:
    using Texts = std::vector<std::optional<std::string>>;

    const std::deque<Texts>& rows() const { return rows_; }
    bool empty() const { return rows_.empty(); }

    void add(const Row& row);
    /// Takes the first row.
    Result replay(const std::vector<Column>& columns);
    /// The same, as a batch that suits the schema of `whole`.
    void replay_arrow(const Result& whole, ArrowArray& batch, ArrowTypes types);

private:
    std::deque<Texts> rows_;
    /// A database of its own, which the result's transaction, memory and cancels cannot touch.
    std::optional<Connection> reader_;
};

}  // namespace sortie::python
