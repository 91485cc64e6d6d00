// A small file is one morsel, which its worker opens without holding anyone up. A large one is opened by the
// first worker to get there, and all share its own morsels.
#include "formats/files/file_scan.hpp"

#include "memory/generation_context.hpp"
#include "types/call_limits.hpp"
#include "types/functions/casts.hpp"

namespace sortie::engine {
namespace {

struct OpenedFile {
    std::size_t number;
    SetMember member;
    std::vector<std::size_t> wanted = {};
    std::vector<ColumnBounds> bounds = {};
    /// Null for an empty file.
    std::unique_ptr<RowStream> stream = nullptr;
};

/// What the streams of a pass share.
struct FilePass {
    FilePass(const FileSet& set, std::span<const std::size_t> columns, Context& memory)
        : files(set), wanted(columns.begin(), columns.end()), context(memory) {}
    FilePass(const FilePass&) = delete;

    // Notices belong on the statement's thread, which is the one that destroys a pass.
    ~FilePass() {
        try {
            shared.reset();
            if (std::uncaught_exceptions() == 0) files.report(log);
        } catch (...) {
            // The handler's failure can no longer fail the statement.
        }
    }

    std::shared_ptr<OpenedFile> open(std::size_t number) {
        auto file =
            std::make_shared<OpenedFile>(OpenedFile{number, files.member(number, context, interrupt)});
        const FileTable* table = file->member.table.get();
        if (table == nullptr) return file;
        for (const std::size_t column : wanted) {
            if (const auto own = file->member.origins[column].column) file->wanted.push_back(*own);
        }
        for (const ColumnBounds& test : bounds) {
            const auto own = file->member.origins[test.column].column;
            if (own && table->columns[*own].type == files.type_of(test.column))
                file->bounds.emplace_back(test).column = *own;
        }
        file->stream = table->open({file->wanted, file->bounds, context, interrupt, log});
        return file;
    }

    const FileSet& files;
    const std::vector<std::size_t> wanted;
    Context& context;
    std::vector<ColumnBounds> bounds;
    Interrupt interrupt;
    ScanLog log{std::bind_front(&FileSet::doubt_types, &files)};

    std::mutex mutex;
    std::size_t next_file = 0;
    std::size_t next_morsel = 0;
    /// The large file whose morsels are being handed out.
    std::shared_ptr<OpenedFile> shared;
};

class FileStream final : public RowStream {
public:
    explicit FileStream(std::shared_ptr<FilePass> pass)
        : pass_(std::move(pass)), files_(pass_->files), arena_(&pass_->context) {}

    void guide(std::span<const ColumnBounds> bounds, const Interrupt& interrupt) override {
        pass_->bounds.assign(bounds.begin(), bounds.end());
        pass_->interrupt = interrupt;
    }

    std::unique_ptr<RowStream> share() override { return std::make_unique<FileStream>(pass_); }

    std::optional<std::size_t> take_morsel(std::size_t rows) override {
        rows_per_morsel_ = rows;
        const std::lock_guard lock(pass_->mutex);
        try {
            if (!take_next()) return {};
        } catch (...) {
            failure_ = std::current_exception();
            pass_->shared.reset();
            pass_->next_file = files_.paths().size();
        }
        return pass_->next_morsel++;
    }

    std::size_t next(std::span<Vector> columns) override try {
        if (failure_) std::rethrow_exception(failure_);
        if (std::exchange(must_open_, false)) turn_to(pass_->open(number_));
        if (!stream_) return 0;
        std::size_t rows = stream_->next(read_);
        while (rows == 0 && files_.is_one_morsel(number_) && stream_->take_morsel(rows_per_morsel_)) {
            pass_->interrupt.check();
            rows = stream_->next(read_);
        }
        if (rows > 0) deliver(columns, rows);
        return rows;
    } catch (const Error& error) {
        fail_in_file(error, files_.paths()[number_]);
    }

    std::optional<double> progress() const override {
        const double part = stream_ ? stream_->progress().value_or(0) : 0;
        return (static_cast<double>(number_) + part) / static_cast<double>(files_.paths().size());
    }

private:
    bool take_next() {
        for (std::shared_ptr<OpenedFile>& shared = pass_->shared;;) {
            if (shared) {
                if (file_ != shared) turn_to(shared);
                if (stream_ && stream_->take_morsel(rows_per_morsel_)) return true;
                shared.reset();
            }
            stream_.reset();
            file_.reset();
            if (pass_->next_file == files_.paths().size()) return false;
            pass_->interrupt.check();
            number_ = pass_->next_file++;
            if (!files_.may_have(number_, pass_->bounds)) continue;
            if ((must_open_ = files_.is_one_morsel(number_))) return true;
            shared = pass_->open(number_);
        }
    }

    void turn_to(std::shared_ptr<OpenedFile> file) {
        stream_.reset();
        file_ = std::move(file);
        number_ = file_->number;
        if (!file_->stream) return;
        read_.clear();
        for (const std::size_t column : file_->wanted)
            read_.emplace_back(file_->member.table->columns[column].type, pass_->context);
        const bool is_alone = files_.is_one_morsel(number_);
        stream_ = is_alone ? std::move(file_->stream) : file_->stream->share();
        if (is_alone && !stream_->take_morsel(rows_per_morsel_)) stream_.reset();
    }

    void deliver(std::span<Vector> columns, std::size_t rows) {
        arena_.reset();
        auto read = read_.begin();
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const SetMember::Origin& origin = file_->member.origins[pass_->wanted[i]];
            if (!origin.column) {
                columns[i].fill(origin.constant, rows);
            } else if (read->type() == columns[i].type()) {
                std::swap(columns[i], *read++);
            } else {
                cast(*read++, columns[i], rows);
            }
        }
    }

    void cast(const Vector& from, Vector& to, std::size_t rows) {
        to.reset(rows);
        std::array<RowIndex, kBatchRows> filled;
        std::size_t count = 0;
        for (const RowIndex row : all_rows(rows)) {
            from.is_null(row) ? to.set_null(row) : void(filled[count++] = row);
        }
        if (count == 0) return;
        const TimeZone& zone = files_.options().zone;
        const Function& function = cast_function(from.type(), to.type(), Coercion::kExplicit, zone);
        CallLimits limits(pass_->interrupt);
        function.kernel(
            {function, std::array{&from}, {filled.data(), count}, to, arena_, {.zone = zone}, limits});
    }

    std::shared_ptr<FilePass> pass_;
    const FileSet& files_;
    std::size_t rows_per_morsel_ = 0;
    std::size_t number_ = 0;
    bool must_open_ = false;
    /// It waits for next(), so that it has its morsel's place among the others.
    std::exception_ptr failure_;
    std::shared_ptr<OpenedFile> file_;
    std::unique_ptr<RowStream> stream_;
    /// The wanted columns that the file has, in its own types.
    std::vector<Vector> read_;
    GenerationContext arena_;
};

}  // namespace

std::unique_ptr<RowStream> scan_files(const FileSet& files, std::span<const std::size_t> wanted,
                                      Context& context) {
    return std::make_unique<FileStream>(std::make_shared<FilePass>(files, wanted, context));
}

}  // namespace sortie::engine
