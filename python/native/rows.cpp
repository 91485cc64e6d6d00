#include "rows.hpp"

#include "capsules.hpp"

namespace sortie::python {

std::unique_ptr<Rows> Rows::run(const std::shared_ptr<Session>& session, std::string_view sql,
                                nb::handle values) {
    Arguments arguments;
    arguments.add_all(values);
    const Session::Turn turn(*session);
    std::size_t ready = 0;
    Result result = turn.compute([&] {
        Result started = turn.connection().run(sql, arguments.values());
        ready = started.ready();
        return started;
    });
    return std::unique_ptr<Rows>(new Rows(session, turn, std::move(result), ready));
}

Rows::Rows(std::shared_ptr<Session> session, const Session::Turn& turn, Result result, std::size_t ready)
    : session_(std::move(session)),
      columns_(result.columns()),
      make_tuple_(columns_),
      returns_rows_(result.returns_rows()),
      command_tag_(result.command_tag()),
      ready_(ready),
      has_ended_(ready == 0),
      result_(turn.keep(std::move(result))) {}

Rows::~Rows() {
    if (result_) session_->discard(*result_);
}

void Rows::close() {
    if (!result_ || session_->is_closed()) return;
    const Session::Turn turn(*session_);
    if (result_) session_->discard(*std::exchange(result_, std::nullopt));
}

Result& Rows::result() const {
    if (!result_) throw Error(kInvalidCursorState, "the cursor is closed");
    return **result_;
}

/// A read that fails loses the rows that it had gathered, so the rest must not pass for the whole.
template <class Work>
auto Rows::read(const Work& work) {
    const Session::Turn turn(*session_);
    result();
    if (failure_) throw Error(*failure_);
    try {
        return work(turn);
    } catch (const Error& error) {
        failure_ = error;
        throw;
    } catch (...) {
        failure_.emplace(kInvalidCursorState, "an earlier read of the result failed or was interrupted");
        throw;
    }
}

void Rows::note_end() {
    has_ended_ = true;
    command_tag_ = result().command_tag();
}

const Row* Rows::next_row(const Session::Turn& turn) {
    if (has_ended_) return nullptr;
    if (ready_ == 0) ready_ = turn.compute([&] { return result().ready(); });
    if (ready_ == 0) {
        note_end();
        return nullptr;
    }
    --ready_;
    return result().next();
}

nb::object Rows::next_tuple(const Session::Turn& turn) {
    if (!preview_.empty()) return make_tuple_(*preview_.replay(columns_).next());
    const Row* row = next_row(turn);
    return row != nullptr ? make_tuple_(*row) : nb::none();
}

nb::object Rows::fetch_one() {
    return read([&](const Session::Turn& turn) { return next_tuple(turn); });
}

nb::list Rows::fetch(std::size_t most) {
    return read([&](const Session::Turn& turn) {
        nb::list tuples;
        while (tuples.size() < most) {
            const nb::object tuple = next_tuple(turn);
            if (tuple.is_none()) break;
            tuples.append(tuple);
        }
        return tuples;
    });
}

nb::list Rows::fetch_arrow(ArrowTypes types, std::size_t least, std::size_t most) {
    return read([&](const Session::Turn& turn) {
        nb::list batches;
        for (std::size_t rows = 0; rows < least;) {
            const Capsule<ArrowArray> batch;
            if (!preview_.empty()) {
                preview_.replay_arrow(result(), batch.inside(), types);
            } else {
                ready_ = 0;
                if (has_ended_ ||
                    !turn.compute([&] { return result().next_arrow(batch.inside(), types, most - rows); })) {
                    note_end();
                    break;
                }
            }
            rows += static_cast<std::size_t>(batch.inside().length);
            batches.append(batch.object());
        }
        return batches;
    });
}

nb::object Rows::arrow_schema(ArrowTypes types) {
    const Session::Turn turn(*session_);
    const Capsule<ArrowSchema> schema;
    result().arrow_schema(schema.inside(), types);
    return schema.object();
}

std::vector<Preview::Texts> Rows::peek(std::size_t most) {
    return read([&](const Session::Turn& turn) {
        while (preview_.rows().size() < most) {
            const Row* row = next_row(turn);
            if (row == nullptr) break;
            preview_.add(*row);
        }
        const auto first = preview_.rows().begin();
        return std::vector(first,
                           first + static_cast<std::ptrdiff_t>(std::min(most, preview_.rows().size())));
    });
}

void Rows::finish() {
    if (has_ended_) return;
    read([&](const Session::Turn& turn) {
        turn.compute([&] { result().finish(); });
        note_end();
    });
}

}  // namespace sortie::python
