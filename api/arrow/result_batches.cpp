// A result's rows as Arrow record batches.

#include <cerrno>

#include "api/arrow/column_builder.hpp"
#include "session/cursor.hpp"
#include "session/host/handles.hpp"
#include "session/host/host_failure.hpp"

namespace sortie {
namespace {

constexpr std::size_t kArrowBatchBytes = engine::kMiB;  // consumers pay for each batch, and want them large

std::vector<engine::ArrowColumnBuilder> builders_for(const engine::Cursor& cursor, ArrowTypes types) {
    std::vector<engine::ArrowColumnBuilder> builders;
    builders.reserve(cursor.columns().size());
    for (const engine::Type type : cursor.column_types()) {
        const std::size_t i = builders.size();
        builders.emplace_back(cursor.columns()[i].name, type, arrow_type_of(type, cursor.scale_of(i), types));
    }
    return builders;
}

std::size_t gather_rows(engine::Cursor& cursor, std::span<engine::ArrowColumnBuilder> builders,
                        std::size_t most) {
    std::size_t rows = 0;
    for (std::size_t bytes = 0, batches = 0; bytes < kArrowBatchBytes && rows < most;) {
        const auto [batch, taken] = cursor.next_rows(most - rows);
        if (batch == nullptr) break;
        rows += taken.size();
        bytes = rows;
        try {
            for (std::size_t i = 0; i < builders.size(); ++i) {
                builders[i].append(batch->column(i), taken.begin, taken.end);
                bytes += builders[i].bytes();
            }
            // By now it looks like a long result, whose buffers would be moved again and again.
            if (++batches != 2) continue;
            for (engine::ArrowColumnBuilder& builder : builders)
                builder.expect(std::min(kArrowBatchBytes / bytes, most / rows) + 1);
        } catch (...) {
            cursor.fail_with(engine::current_error());
            throw;
        }
    }
    return rows;
}

struct ResultStream {
    static ResultStream& of(ArrowArrayStream* stream) {
        return *static_cast<ResultStream*>(stream->private_data);
    }

    /// Once a call has failed, every later one does.
    template <class Work>
    int to_errno(const Work& work) {
        try {
            if (!failure) work(result, types);
        } catch (const Error& error) {
            failure.emplace(error);
        } catch (const std::bad_alloc&) {
            failure.emplace(out_of_memory);
        }
        return failure ? EIO : 0;
    }

    Result result;
    ArrowTypes types;
    std::runtime_error out_of_memory{"out of memory"};
    std::optional<std::runtime_error> failure = {};
};

}  // namespace

void Result::arrow_schema(ArrowSchema& schema, ArrowTypes types) const {
    engine::with_errors_only([&] {
        std::vector<engine::ArrowOwner<ArrowSchema>> children;
        for (const engine::ArrowColumnBuilder& builder : builders_for(*engine::alive(cursor_), types))
            children.push_back(builder.schema(columns()[children.size()].name));
        engine::make_arrow_schema("+s", "", std::move(children)).move_to(schema);
    });
}

bool Result::next_arrow(ArrowArray& batch, ArrowTypes types, std::size_t most_rows) {
    batch = {};
    return engine::with_errors_only([&] {
        std::vector<engine::ArrowColumnBuilder> builders = builders_for(*engine::alive(cursor_), types);
        const std::size_t rows = gather_rows(*cursor_, builders, std::max<std::size_t>(most_rows, 1));
        if (rows == 0) return false;
        std::vector<engine::ArrowOwner<ArrowArray>> children;
        children.reserve(builders.size());
        for (engine::ArrowColumnBuilder& builder : builders) children.push_back(std::move(builder).finish());
        // No row is NULL, so the one buffer is empty.
        engine::make_arrow_array(rows, 0, std::vector<engine::ArrowBuffer>(1), std::move(children))
            .move_to(batch);
        return true;
    });
}

void Result::export_arrow(ArrowArrayStream& stream, ArrowTypes types) && {
    engine::alive(cursor_);
    stream = {[](ArrowArrayStream* own, ArrowSchema* schema) {
                  return ResultStream::of(own).to_errno(
                      [&](Result& result, ArrowTypes as) { result.arrow_schema(*schema, as); });
              },
              [](ArrowArrayStream* own, ArrowArray* batch) {
                  return ResultStream::of(own).to_errno(
                      [&](Result& result, ArrowTypes as) { result.next_arrow(*batch, as); });
              },
              [](ArrowArrayStream* own) {
                  const std::optional<std::runtime_error>& failure = ResultStream::of(own).failure;
                  return failure ? failure->what() : nullptr;
              },
              [](ArrowArrayStream* own) {
                  delete &ResultStream::of(own);
                  own->release = nullptr;
              },
              engine::with_errors_only([&] {
                  return new ResultStream{std::move(*this), types};
              })};
}

}  // namespace sortie
