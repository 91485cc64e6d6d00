#include "session/commands/copy_to.hpp"

#include "executor/nodes/execution.hpp"
#include "executor/runtime/crew.hpp"
#include "executor/runtime/row_packer.hpp"
#include "formats/file_format.hpp"
#include "formats/files/folder_keys.hpp"
#include "formats/files/output_files.hpp"

namespace sortie::engine {
namespace {

/// A row of the encoding step's is a piece of a file, how many rows that holds, and the folder of the file.
enum EncodedColumn : std::uint8_t { kPiece, kRecords, kFolder };
constexpr std::array<Type, 3> kEncodedTypes{TypeId::kBytea, TypeId::kBigint, TypeId::kText};

/// Encoding values costs more than most queries do, so it is the last step of the query's own pipeline.
class EncodingStep final : public Operator {
public:
    EncodingStep(OperatorPtr input, const statement::CopyTo& statement, std::span<const Type> types,
                 const FileWriter& writer, Context& context)
        : input_(std::move(input)),
          names_(statement.select.names),
          stored_(types.size() - statement.folder_columns),
          packer_(types),
          encoder_(writer.make_encoder(context)),
          slice_(types.first(stored_), context),
          output_(kEncodedTypes, context) {}

    Batch* next() override {
        if (std::exchange(has_ended_, false)) return nullptr;
        std::size_t count = 0;
        while (count == 0 || !encoder_->is_full()) {
            if (unread_.empty() && !fetch()) break;
            std::string folder = folder_of(unread_[0]);
            if (count > 0 && folder != folder_) break;
            folder_ = std::move(folder);
            count += encode_some();
        }
        if (count == 0) return next();

        for (const EncodedColumn column : {kPiece, kRecords, kFolder}) output_.fill(column).reset(1);
        *output_.fill(kPiece).data<std::string_view>() = encoder_->take();
        *output_.fill(kRecords).data<std::int64_t>() = static_cast<std::int64_t>(count);
        *output_.fill(kFolder).data<std::string_view>() = folder_;
        output_.set_filled(1);
        return &output_;
    }

private:
    bool fetch() {
        batch_ = input_->next();
        has_ended_ = batch_ == nullptr;
        if (has_ended_) return false;
        unread_ = all_rows(batch_->size());
        packer_.measure(*batch_, unread_, sizes_.data());
        return true;
    }

    std::optional<std::string_view> key_of(std::size_t column, RowIndex row) const {
        const Vector& keys = batch_->column(column);
        return keys.is_null(row) ? std::nullopt : std::optional(keys.data<std::string_view>()[row]);
    }

    std::string folder_of(RowIndex row) const {
        std::string folder;
        for (std::size_t i = stored_; i < names_.size(); ++i)
            folder += folder_name_for({names_[i], std::optional<std::string>(key_of(i, row))}) + '/';
        return folder;
    }

    bool share_a_folder(RowIndex a, RowIndex b) const {
        for (std::size_t i = stored_; i < names_.size(); ++i) {
            if (key_of(i, a) != key_of(i, b)) return false;
        }
        return true;
    }

    /// Returns how many rows. Huge ones are taken a few at a time.
    std::size_t encode_some() {
        std::size_t count = 0;
        for (std::size_t bytes = 0;
             count < unread_.size() && bytes < kBytesPerBatch && share_a_folder(unread_[0], unread_[count]);
             ++count)
            bytes += sizes_[unread_[count]];
        if (count == batch_->size() && stored_ == names_.size()) {
            encoder_->add(*batch_);
        } else {
            slice_.set_size(count);
            for (std::size_t i = 0; i < stored_; ++i) slice_.refer(i, *batch_, i, unread_.first(count));
            encoder_->add(slice_);
        }
        unread_ = unread_.subspan(count);
        return count;
    }

    OperatorPtr input_;
    std::span<const std::string> names_;
    /// The columns after these name the folders.
    std::size_t stored_;
    RowPacker packer_;
    std::unique_ptr<PieceEncoder> encoder_;
    Batch* batch_ = nullptr;
    RowSizes sizes_;
    Selection unread_;
    Batch slice_;
    std::string folder_;
    bool has_ended_ = false;
    Batch output_;
};

std::unique_ptr<OutputFiles> open_output(const statement::CopyTo& statement, FileWriter& writer,
                                         StatementScope& scope) {
    if (!statement.path) return output_to_sink(writer, scope.handlers->copy_output);
    if (statement.folder_columns == 0) return output_to_file(writer, scope.files, *statement.path);
    return output_to_folders(writer, scope.files, *statement.path, *statement.format, statement.options);
}

}  // namespace

std::uint64_t copy_rows_out(const statement::CopyTo& statement, const PhysicalQuery& query,
                            StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_output) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY TO STDOUT needs a handler: see on_copy_output");
    }
    const std::vector<Type> types = query.result_types();
    const std::size_t stored = types.size() - statement.folder_columns;
    const Crew crew{scope.workers, scope.interrupt, scope.settings.most_workers()};
    const std::unique_ptr<FileWriter> writer = statement.format->make_writer(
        {std::span(statement.select.names).first(stored), std::span(types).first(stored), statement.options,
         scope.environment.zone, scope.memory, scope.interrupt,
         [&](const std::string& text) { scope.handlers->notify("NOTICE", text); },
         [&](std::size_t count, const auto& task) { crew.for_each(count, task); }});
    const Execution::LastStep encoding{kEncodedTypes, [&](OperatorPtr rows, Context& context) {
                                           return std::make_unique<EncodingStep>(std::move(rows), statement,
                                                                                 types, *writer, context);
                                       }};
    Execution execution(query, scope.resources(), &encoding);
    const std::unique_ptr<OutputFiles> output = open_output(statement, *writer, scope);

    std::uint64_t rows = 0;
    execution.for_each([&](Batch& encoded) {
        if (output->is_stream()) scope.keep_sampled_types();
        for (std::size_t i = 0; i < encoded.size(); ++i) {
            rows += static_cast<std::uint64_t>(encoded.column(kRecords).data<std::int64_t>()[i]);
            output->write(encoded.column(kFolder).data<std::string_view>()[i],
                          encoded.column(kPiece).data<std::string_view>()[i]);
        }
    });
    scope.keep_sampled_types();
    output->publish();
    return rows;
}

}  // namespace sortie::engine
