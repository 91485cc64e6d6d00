#include "formats/files/file_set.hpp"

#include <fmt/ranges.h>

#include "formats/files/file_scan.hpp"
#include "formats/files/folder_keys.hpp"
#include "storage/catalog/table.hpp"
#include "types/ascii.hpp"
#include "types/functions/casts.hpp"
#include "types/positions.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::uint64_t kSampleBytes =
    2 * kMiB;  // a pipe's is held in memory, under a limit that may be 8 MB
constexpr std::uint64_t kLeastSampleBytes = 32 * kKiB;  // of each file in a long list
constexpr std::uint64_t kWholeFile = UINT64_MAX;
constexpr std::uint64_t kLeastSharedFileBytes = kMiB;
constexpr std::size_t kManyFiles = 4;  // then threads rather decompress a file each than wait for one

/// The type that holds the values of both.
Type wider_type(Type a, Type b) {
    if (a == b || b.id == TypeId::kUnknown) return a;
    if (a.id == TypeId::kUnknown) return b;
    const Type common = without_modifiers(common_type(a, b).value_or(TypeId::kText));
    return common.id == TypeId::kReal && a.id != b.id
               ? Type(common.is_array ? array_of(TypeId::kDouble) : TypeId::kDouble)
               : common;
}

bool is_within(const Value& value, Type type, const ColumnBounds& bounds) {
    if (is_null(value)) return bounds.wants_nulls;
    return bounds.wants_values && (is_null(bounds.least) || compare_values(type, value, bounds.least) >= 0) &&
           (is_null(bounds.greatest) || compare_values(type, value, bounds.greatest) <= 0);
}

}  // namespace

FileSet::FileSet(FileChoice choice, std::shared_ptr<StatementFiles> files, NoticeHandler notice,
                 Context& context, const Interrupt& interrupt)
    : choice_(std::move(choice)),
      files_(std::move(files)),
      notice_(std::move(notice)),
      list_(choice_.patterns, context.budget(), interrupt),
      key_(fmt::format("{}", fmt::join(choice_.patterns, "\n"))),
      // Which rows are bad must not depend on where a sample ends.
      sample_bytes_(files_->wants_whole_sample(key_) || options().on_error != OnError::kStop
                        ? kWholeFile
                        : std::max(kSampleBytes / paths().size(), kLeastSampleBytes)),
      format_(choice_.format),
      has_folder_columns_(options().hive_partitioning.value_or(list_.has_glob || choice_.is_list) &&
                          options().on_error != OnError::kList) {
    for (const std::string& path : paths()) add_file(path, context, interrupt);
    if (format_ == nullptr) fail(sqlstate::kBadCopyFileFormat, "{}: all the files are empty", key_);
    stored_columns_ = columns_.size();
    if (is_sampled_) {
        StatementFiles::Sample sample{
            {}, may_have_more_columns_ || contains(columns_, Type(), &Column::type), has_pipe_};
        for (const Column& column : columns_) sample.names.push_back(column.name);
        files_->note_sample(key_, std::move(sample));
    } else if (files_->wants_whole_sample(key_)) {
        keep_order_of(files_->sampled_names(key_));
    }
    if (has_folder_columns_) add_folder_columns();
    if (options().filename) {
        if (places_.contains("filename"))
            fail(sqlstate::kDuplicateColumn,
                 "the option filename needs the name of a column that the files have");
        add_columns(std::array{Column{"filename", TypeId::kText}});
    }
    settle_types();
}

std::shared_ptr<FileTable> FileSet::describe(const std::shared_ptr<InputFile>& input, Context& context,
                                             const Interrupt& interrupt) const {
    if (paths().size() > 1 && input->head().empty()) return nullptr;
    const std::uint64_t sample_bytes = input->size() > 0 ? sample_bytes_ : kSampleBytes;
    const FileFormat& format = choice_.format != nullptr ? *choice_.format : format_of_content(*input);
    return format.describe({input, options(), sample_bytes, context, interrupt});
}

void FileSet::tell_once(const std::string& text) const {
    if (notice_ && files_->is_news(text)) notice_(text);
}

void FileSet::add_file(const std::string& path, Context& context, const Interrupt& interrupt) try {
    const std::shared_ptr<InputFile> input = files_->open(path, context, interrupt);
    const std::shared_ptr<FileTable> table = describe(input, context, interrupt);
    is_one_morsel_.push_back(
        paths().size() > 1 &&
        (input->size() < kLeastSharedFileBytes || (input->is_compressed() && paths().size() >= kManyFiles)));
    if (!table) return;
    if (format_ == nullptr) format_ = &format_of_content(*input);
    if (paths().size() == 1) only_table_ = table;
    may_have_more_columns_ |= table->may_have_more_columns;
    if (!columns_.empty()) require_defaults_alike(table->columns, path);
    add_columns(table->columns);
    for (std::size_t i = 0; i < table->columns.size(); ++i) {
        if (table->has_long_integer(i)) with_long_integers_.insert(to_lower(table->columns[i].name));
    }
    rows_ += table->estimated_rows;
    work_bytes_ += table->work_bytes;
    is_sampled_ |= table->is_sampled;
    has_pipe_ |= input->size() == 0;
} catch (const Error& error) {
    fail_in_file(error, path);
}

// A name that is written alike is preferred, since one file may have both "id" and "ID".
std::vector<std::optional<std::size_t>> FileSet::places_of(std::span<const FileColumn> columns) const {
    std::vector<std::optional<std::size_t>> places(columns.size());
    std::vector<bool> is_taken(columns_.size());
    for (const bool must_be_alike : {true, false}) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            for (auto [known, end] = places_.equal_range(to_lower(columns[i].name)); known != end; ++known) {
                const std::size_t place = known->second;
                if (places[i] || is_taken[place] ||
                    (must_be_alike && columns_[place].name != columns[i].name))
                    continue;
                places[i] = place;
                is_taken[place] = true;
            }
        }
    }
    return places;
}

void FileSet::add_columns(std::span<const FileColumn> columns) {
    const std::vector<std::optional<std::size_t>> places = places_of(columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (places[i]) {
            Column& known = columns_[*places[i]];
            const auto may_round = [](Type type) {
                return type.id == TypeId::kBigint || type.id == TypeId::kNumeric;
            };
            const bool is_exact = may_round(known.type) || may_round(columns[i].type);
            known.type = wider_type(known.type, columns[i].type);
            // A text file checks each value instead.
            if (is_exact && known.type.id == TypeId::kDouble && format_->is_binary) {
                tell_once(fmt::format(
                    "column \"{}\" is read as double precision, since some files have it so; long numbers in "
                    "the others are rounded",
                    known.name));
            }
            continue;
        }
        if (columns_.size() == kMaxColumns)
            fail(sqlstate::kTooManyColumns, "the files have more than {} columns", kMaxColumns);
        places_.emplace(to_lower(columns[i].name), columns_.size());
        columns_.push_back(columns[i]);
    }
}

// The scan gives NULL for a column that only other files have, and a load could not tell that from a value.
void FileSet::require_defaults_alike(std::span<const FileColumn> columns, const std::string& path) const {
    for (const std::string& name : options().defaulted) {
        const bool has_it = std::ranges::any_of(
            columns, [&](const FileColumn& own) { return equal_ignoring_case(own.name, name); });
        if (has_it == places_.contains(name)) continue;
        if (may_have_more_columns_) files_->note_sample(key_, {.has_gap = true});
        throw Error(sqlstate::kUndefinedColumn,
                    fmt::format("column \"{}\" has a default, and {} {} it while the files before {}", name,
                                path, has_it ? "has" : "lacks", has_it ? "lack it" : "have it"),
                    {}, "Load the files that lack it with a COPY of their own.");
    }
}

// Columns that only a whole sample shows come last, so that * means what the user has seen, and then more.
void FileSet::keep_order_of(const std::vector<std::string>& names) {
    auto placed = columns_.begin();
    for (const std::string& name : names) {
        auto found = std::ranges::find(placed, columns_.end(), name, &Column::name);
        if (found == columns_.end())
            found = std::find_if(placed, found,
                                 [&](const Column& own) { return equal_ignoring_case(own.name, name); });
        if (found == columns_.end()) continue;
        Column column = std::move(*found);
        std::move_backward(placed, found, found + 1);
        column.name = name;
        *placed++ = std::move(column);
    }
    places_.clear();
    for (std::size_t i = 0; i < columns_.size(); ++i) places_.emplace(to_lower(columns_[i].name), i);
}

void FileSet::add_folder_columns() {
    for (const std::string& path : paths()) {
        for (const FolderKey& key : folder_keys_of(path)) {
            const auto known = places_.find(to_lower(key.name));
            if (known == places_.end() || known->second >= stored_columns_)
                add_columns(std::array{Column{key.name, key.type()}});
        }
    }
}

void FileSet::settle_types() {
    for (const auto& [name, type] : options().types) {
        if (!places_.contains(name) && !options().is_load && options().on_error != OnError::kList)
            fail(sqlstate::kUndefinedColumn, "the option types names \"{}\", which is not a column", name);
        const auto known = places_.find(name);
        if (known != places_.end() && known->second >= stored_columns_) columns_[known->second].type = type;
    }
    for (Column& column : columns_) {
        const std::string name = to_lower(column.name);
        const bool would_round = column.type.is(TypeId::kDouble) && with_long_integers_.contains(name) &&
                                 !options().types.contains(name);
        if (column.type.id == TypeId::kUnknown || would_round) column.type = TypeId::kText;
    }
    if (!only_table_) return;
    for (std::size_t i = 0; const std::optional<std::size_t> place : places_of(only_table_->columns))
        only_table_->adopt(i++, type_of(place.value_or(0)));
}

std::vector<SetMember::Origin> FileSet::constants_of(const std::string& path) const {
    std::vector<SetMember::Origin> origins(columns_.size());
    for (const FolderKey& key : has_folder_columns_ ? folder_keys_of(path) : std::vector<FolderKey>()) {
        const std::size_t place = places_.find(to_lower(key.name))->second;
        if (!key.value) continue;
        try {
            origins[place].constant = parse_value(*key.value, type_of(place), options().zone);
        } catch (const Error&) {
            if (place >= stored_columns_) throw;  // otherwise the files' own column hides the folder
        }
    }
    if (options().filename) {
        require_utf8(path);
        origins.back().constant = path;
    }
    return origins;
}

bool FileSet::may_have(std::size_t file, std::span<const ColumnBounds> bounds) const {
    const auto is_of_path = [&](const ColumnBounds& own) { return own.column >= stored_columns_; };
    if (std::ranges::none_of(bounds, is_of_path)) return true;
    const std::vector<SetMember::Origin> origins = constants_of(paths()[file]);
    return std::ranges::all_of(bounds, [&](const ColumnBounds& own) {
        return !is_of_path(own) || is_within(origins[own.column].constant, type_of(own.column), own);
    });
}

SetMember FileSet::member(std::size_t file, Context& context, const Interrupt& interrupt) const {
    SetMember member{only_table_, constants_of(paths()[file])};
    if (!only_table_) {
        member.table = describe(files_->open(paths()[file], context, interrupt), context, interrupt);
        if (!member.table) return member;
    }
    const std::vector<std::optional<std::size_t>> places = places_of(member.table->columns);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (!places[i]) fail(sqlstate::kBadCopyFileFormat, "the file has changed since the statement began");
        // Parquet has a type for a column that is all NULL.
        if (format_->is_binary && !member.table->is_sampled &&
            member.table->columns[i].type.id == TypeId::kUnknown)
            continue;
        member.origins[*places[i]].column = i;
        if (!only_table_) member.table->adopt(i, type_of(*places[i]));
    }
    return member;
}

void FileSet::report(ScanLog& log) const {
    if (files_->will_start_again()) return;  // what is still true will be noted again
    log.tell([&](const std::string& text) { tell_once(text); });
}

void FileSet::doubt_types() const {
    if (is_sampled()) files_->doubt_types(key_);
}

std::unique_ptr<RowStream> FileSet::open(std::span<const Value>, std::span<const std::size_t> wanted,
                                         Context& context) const {
    return scan_files(*this, wanted, context);
}

}  // namespace sortie::engine
