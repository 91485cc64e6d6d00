#pragma once

#include "preview.hpp"
#include "session.hpp"
#include "values.hpp"

namespace sortie::python {

/// What a statement gave. Its rows can be read in any mix of forms, and each comes once.
class Rows {
public:
    /// Runs the statement as far as its first rows, so that most errors come at once.
    static std::unique_ptr<Rows> run(const std::shared_ptr<Session>& session, std::string_view sql,
                                     nb::handle values);
    Rows(const Rows&) = delete;
    ~Rows();

    const std::vector<Column>& columns() const { return columns_; }
    bool returns_rows() const { return returns_rows_; }
    /// As it stood after the last read.
    const std::string& command_tag() const { return command_tag_; }
    bool has_ended() const { return has_ended_; }

    /// A tuple, or None at the end.
    nb::object fetch_one();
    nb::list fetch(std::size_t most);
    /// The capsules of record batches that have `least` to `most` rows in all, unless the result ends first.
    nb::list fetch_arrow(ArrowTypes types, std::size_t least, std::size_t most);
    nb::object arrow_schema(ArrowTypes types);
    /// The next rows in their text forms. They stay unread.
    std::vector<Preview::Texts> peek(std::size_t most);
    void finish();
    void close();

private:
    Rows(std::shared_ptr<Session> session, const Session::Turn& turn, Result result, std::size_t ready);

    template <class Work>
    auto read(const Work& work);
    Result& result() const;
    const Row* next_row(const Session::Turn& turn);
    nb::object next_tuple(const Session::Turn& turn);
    void note_end();

    std::shared_ptr<Session> session_;
    std::vector<Column> columns_;
    TupleMaker make_tuple_;
    bool returns_rows_;
    std::string command_tag_;
    /// The rows that the result gives without computing, and so without letting go of the GIL.
    std::size_t ready_;
    bool has_ended_;
    std::optional<Session::ResultSlot> result_;
    Preview preview_;
    std::optional<Error> failure_;
};

}  // namespace sortie::python
