#include "api/arrow/result_stream.hpp"

#include <cerrno>

#include "api/arrow/column_builder.hpp"
#include "session/cursor.hpp"
#include "session/host/access.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kArrowBatchBytes = kMiB;  // consumers pay for each batch, and want them large

class ResultStream {
public:
    explicit ResultStream(Result result)
        : result_(std::move(result)), cursor_(detail::Access::cursor(result_)) {
        for (const Type type : cursor_.column_types()) builders_.emplace_back(type);
    }

    static ResultStream& of(ArrowArrayStream* stream) {
        return *static_cast<ResultStream*>(stream->private_data);
    }

    int get_schema(ArrowSchema& out) {
        return to_errno([&] {
            std::vector<ArrowOwner<ArrowSchema>> columns;
            columns.reserve(builders_.size());
            for (std::size_t i = 0; i < builders_.size(); ++i)
                columns.push_back(builders_[i].schema(cursor_.columns()[i].name));
            arrow_struct_schema(std::move(columns)).move_to(out);
        });
    }

    int get_next(ArrowArray& out) {
        return to_errno([&] {
            out = {};
            const std::size_t rows = gather_rows();
            if (rows == 0) return;
            std::vector<ArrowOwner<ArrowArray>> columns;
            columns.reserve(builders_.size());
            for (ArrowColumnBuilder& builder : builders_) columns.push_back(builder.finish());
            arrow_struct_array(static_cast<std::int64_t>(rows), std::move(columns)).move_to(out);
        });
    }

    const char* last_error() const { return failure_ ? failure_->what() : nullptr; }

private:
    std::size_t gather_rows() {
        std::size_t rows = 0;
        for (std::size_t bytes = 0; bytes < kArrowBatchBytes;) {
            const auto [batch, first] = cursor_.next_rows();
            if (batch == nullptr) break;
            rows += batch->size() - first;
            bytes = rows;
            for (std::size_t i = 0; i < builders_.size(); ++i) {
                builders_[i].append(batch->column(i), first, batch->size());
                bytes += builders_[i].bytes();
            }
        }
        return rows;
    }

    /// Once a call has failed, every later one does.
    template <class Work>
    int to_errno(const Work& work) {
        try {
            if (!failure_) with_errors_only(work);
        } catch (const Error& error) {
            failure_.emplace(error);
        } catch (const std::bad_alloc&) {
            failure_.emplace(out_of_memory_);
        }
        return failure_ ? EIO : 0;
    }

    Result result_;
    Cursor& cursor_;
    std::vector<ArrowColumnBuilder> builders_;
    std::runtime_error out_of_memory_{"out of memory"};
    std::optional<std::runtime_error> failure_;
};

}  // namespace

void export_arrow_stream(Result result, ArrowArrayStream& out) {
    out = {
        [](ArrowArrayStream* stream, ArrowSchema* schema) {
            return ResultStream::of(stream).get_schema(*schema);
        },
        [](ArrowArrayStream* stream, ArrowArray* array) { return ResultStream::of(stream).get_next(*array); },
        [](ArrowArrayStream* stream) { return ResultStream::of(stream).last_error(); },
        [](ArrowArrayStream* stream) {
            delete &ResultStream::of(stream);
            stream->release = nullptr;
        },
        new ResultStream(std::move(result))};
}

}  // namespace sortie::engine
