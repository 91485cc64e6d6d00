// Some files as one table.
//
// Binding describes every file, one at a time, and keeps only the union of their columns. A file is described
// again when its turn comes to be read, so that a long list holds neither descriptors nor footers.
#pragma once

#include "formats/file_format.hpp"
#include "formats/files/file_list.hpp"
#include "formats/files/statement_files.hpp"

namespace sortie::engine {

/// What the user wrote.
struct FileChoice {
    std::vector<std::string> patterns;
    bool is_list = false;
    /// Null to go by each file's content.
    const FileFormat* format = nullptr;
    ReadOptions options = {};
};

/// One file of a set, ready to be read.
struct SetMember {
    /// Where one of the set's columns comes from: a column of the file's, or else a value for all its rows.
    struct Origin {
        std::optional<std::size_t> column;
        Value constant;
    };

    /// Null for an empty file.
    std::shared_ptr<FileTable> table;
    std::vector<Origin> origins;
};

class FileSet final : public RowSource {
public:
    /// `notice` hears of whatever is skipped or guessed, on the statement's thread.
    FileSet(FileChoice choice, std::shared_ptr<StatementFiles> files, NoticeHandler notice, Context& context,
            const Interrupt& interrupt);

    std::string name() const override { return "read_" + std::string(format_->name); }
    std::vector<Column> columns() const override { return columns_; }
    std::optional<double> estimate_rows(std::span<const Value>) const override { return rows_; }
    std::optional<double> divisible_bytes(std::span<const Value>) const override {
        return has_pipe_ ? std::nullopt : std::optional(work_bytes_);
    }
    bool takes_bounds() const override { return true; }
    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context& context) const override;

    /// Whether a late value may yet widen a type.
    bool is_sampled() const { return is_sampled_ && !has_pipe_; }

    // For its streams.

    const std::vector<std::string>& paths() const { return list_.paths; }
    const ReadOptions& options() const { return choice_.options; }
    Type type_of(std::size_t column) const { return columns_[column].type; }
    /// Whether it is better for one worker to read all of a file than for several to share it.
    bool is_one_morsel(std::size_t file) const { return is_one_morsel_[file]; }
    /// False if its folders show that it has no row within the bounds.
    bool may_have(std::size_t file, std::span<const ColumnBounds> bounds) const;
    SetMember member(std::size_t file, Context& context, const Interrupt& interrupt) const;
    /// Passes on the log's notices.
    void report(ScanLog& log) const;
    void doubt_types() const;

private:
    /// Null for an empty file among others.
    std::shared_ptr<FileTable> describe(const std::shared_ptr<InputFile>& input, Context& context,
                                        const Interrupt& interrupt) const;
    void tell_once(const std::string& text) const;
    void add_file(const std::string& path, Context& context, const Interrupt& interrupt);
    void add_columns(std::span<const FileColumn> columns);
    [[gnu::cold]] void require_defaults_alike(std::span<const FileColumn> columns,
                                              const std::string& path) const;
    [[gnu::cold]] void keep_order_of(const std::vector<std::string>& names);
    void add_folder_columns();
    void settle_types();
    /// For each of a file's columns, its place in the set; absent for a new one.
    std::vector<std::optional<std::size_t>> places_of(std::span<const FileColumn> columns) const;
    std::vector<SetMember::Origin> constants_of(const std::string& path) const;

    FileChoice choice_;
    std::shared_ptr<StatementFiles> files_;
    NoticeHandler notice_;
    FileList list_;
    /// By which `files_` knows it.
    std::string key_;
    std::uint64_t sample_bytes_;
    const FileFormat* format_;

    std::vector<Column> columns_;
    /// By name in lower case.
    std::multimap<std::string, std::size_t> places_;
    /// In lower case, of the columns that cannot be doubles.
    std::set<std::string> with_long_integers_;
    /// The columns that no file has start here.
    std::size_t stored_columns_ = 0;
    bool has_folder_columns_;
    std::vector<bool> is_one_morsel_;
    /// Kept if it is the only one.
    std::shared_ptr<FileTable> only_table_;
    double rows_ = 0;
    double work_bytes_ = 0;
    bool is_sampled_ = false;
    bool may_have_more_columns_ = false;
    bool has_pipe_ = false;
};

}  // namespace sortie::engine
