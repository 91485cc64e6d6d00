#include "formats/json/json_format.hpp"

#include "formats/bytes/encoding.hpp"
#include "formats/json/json_printer.hpp"
#include "formats/json/json_records.hpp"
#include "formats/json/json_typing.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/written_values.hpp"
#include "storage/catalog/table.hpp"
#include "types/arena_copy.hpp"
#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/json_text.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

using JsonMember = JsonSplitter::Member;

constexpr std::size_t kNoField = SIZE_MAX;

class JsonTable final : public TextTable {
public:
    explicit JsonTable(const DescribeRequest& request) : TextTable(request), layout(find_layout(request)) {
        cut_ = json_cutter(layout);
        JsonRecords records(layout, request.context);
        sample(request, [&](Chunk& chunk) { return observe(chunk, records); });
        for (const auto& [name, type] : options.types) {
            const auto is_named = [&name = name](const TextColumn& field) {
                return equal_ignoring_case(field.name, name);
            };
            if (!options.is_load && std::ranges::none_of(fields, is_named)) add_field(name);
        }
        for (TextColumn& field : fields) {
            if (options.all_text) field.type = TypeId::kText;
        }
        may_have_more_columns = is_sampled;
        publish_fields();
    }

    std::unique_ptr<RowDecoder> make_decoder(std::span<const std::size_t> wanted, Context& context,
                                             ScanLog& log) const override;

    /// Keys mostly come in the same order, so the field after the last one is tried first.
    std::size_t find_field(std::string_view key, std::size_t likely) const {
        if (likely < keys_.size() && keys_[likely] == key) return likely;
        const auto found = places_.find(key);
        return found != places_.end() ? found->second : kNoField;
    }

    const JsonLayout layout;

private:
    static JsonLayout find_layout(const DescribeRequest& request) {
        constexpr std::size_t kLayoutBytes = 16 * kKiB;
        Array<char> start(request.context, kLayoutBytes);
        const ByteSource text = decoded_to_utf8(
            request.input->sample(request.context, request.interrupt).source, request.options.encoding);
        return json_layout_of({start.data(), read_fully(text, start.span())});
    }

    std::size_t add_field(std::string_view key) {
        constexpr std::size_t kLongestKey = kKiB;
        if (fields.size() == kMaxColumns)
            fail(sqlstate::kTooManyColumns, "the objects have more than {} different keys", kMaxColumns);
        if (key.size() > kLongestKey)
            fail(sqlstate::kProgramLimitExceeded, "a key is longer than {} bytes", kLongestKey);
        require_utf8(key);
        if (const auto [twin, is_new] = spellings_.try_emplace(to_lower(key), key); !is_new) {
            notices_.try_emplace(
                "keys", fmt::format(R"(the keys "{}" and "{}" differ only in case, and are two columns)",
                                    twin->second, key));
        }
        fields.push_back({.name = key.empty() ? fmt::format("column{}", fields.size() + 1) : std::string(key),
                          .decimal_mark = '.'});
        keys_.emplace_back(key);
        return places_[keys_.back()] = fields.size() - 1;
    }

    /// A bad record is left for the scan, unless there may be no columns without it.
    std::size_t observe(const Chunk& chunk, JsonRecords& records) {
        records.start(chunk);
        for (std::size_t count = 0;; ++count) {
            try {
                if (!records.next()) return count;
            } catch (const Error& error) {
                const bool can_wait = options.on_error != OnError::kStop || !fields.empty();
                if (!error.sqlstate().starts_with("22") || records.place().empty() || !can_wait) throw;
                continue;
            }
            std::size_t field = kNoField;
            for (const JsonMember& member : records.members()) {
                field = find_field(member.key, field + 1);
                if (field == kNoField) field = add_field(member.key);
                observe_json_value(fields[field], member);
            }
        }
    }

    std::vector<std::string> keys_;
    std::map<std::string, std::size_t, std::less<>> places_;
    /// The first key with each spelling in lower case.
    std::map<std::string, std::string> spellings_;
};

class JsonDecoder final : public RowDecoder {
public:
    JsonDecoder(const JsonTable& table, std::span<const std::size_t> wanted, Context& context, ScanLog& log)
        : table_(table),
          wanted_(wanted),
          log_(log),
          records_(table.layout, context),
          found_(table.fields.size()),
          made_(&context) {}

    void start(Chunk& chunk) override { records_.start(chunk); }

    void decode(std::span<Vector> columns, std::size_t& rows, std::size_t most,
                GenerationContext& arena) override {
        for (; rows < most && records_.next(); ++rows) {
            for (const std::size_t field : wanted_) found_[field] = nullptr;
            std::size_t field = kNoField;
            for (const JsonMember& member : records_.members()) {
                field = table_.find_field(member.key, field + 1);
                if (field == kNoField) field = find_late_key(member.key);
                if (field != kNoField) found_[field] = &member;
            }
            for (std::size_t i = 0; i < columns.size(); ++i) {
                const JsonMember* member = found_[wanted_[i]];
                if (member == nullptr || member->kind == JsonKind::kNull) {
                    columns[i].set_null(rows);
                } else {
                    read_member(*member, table_.fields[wanted_[i]], columns[i], rows, arena);
                }
            }
        }
    }

    std::optional<Record> bad_record() const override {
        return records_.place().empty() ? std::nullopt
                                        : std::optional(Record{records_.line(), records_.place()});
    }

private:
    /// For a key that the sample lacks. Only a query of all the columns misses it.
    std::size_t find_late_key(std::string_view key) {
        const std::size_t field = table_.find_field(to_lower(key), kNoField);
        if (field != kNoField && table_.fields[field].is_declared) return field;
        if (wanted_.size() < table_.fields.size() || std::exchange(has_missed_key_, true)) return kNoField;
        log_.doubt_types();
        const std::string text = fmt::format("line {} has the key \"{}\", which the first rows lack",
                                             records_.line(), key.substr(0, character_offset(key, kKiB)));
        if (table_.options.is_load) {
            throw Error(sqlstate::kBadCopyFileFormat, text, {},
                        "Use INSERT INTO ... SELECT, and give read_json the option types.");
        }
        log_.add("key",
                 {table_.input->path(), records_.line(), text + " (the option types makes it a column)"});
        return kNoField;
    }

    void read_member(const JsonMember& member, const TextColumn& column, Vector& out, std::size_t row,
                     GenerationContext& arena) try {
        std::string_view text = member.text;
        if (is_json(column.type)) {
            made_.clear();
            records_.splitter().append_jsonb(made_, member);
            out.data<std::string_view>()[row] =
                column.type.is(TypeId::kJson) ? member.json : copy_to(arena, made_);
            return;
        }
        if (member.has_escapes()) require_utf8(text = copy_to(arena, text));
        if (column.type.is(TypeId::kText)) {
            out.data<std::string_view>()[row] = text;
            if (!has_doubted_ && !column.is_declared && !table_.options.all_text)
                doubt_if_not_text(member, column);
        } else if (column.type.is_array && member.kind == JsonKind::kArray) {
            out.data<std::string_view>()[row] = copy_to(arena, array_of_json(member, column));
        } else {
            const bool may_fit = !column.is_declared && takes_json_kind(column.type, member.kind) &&
                                 (member.kind != JsonKind::kString || has_iso_date(text));
            if (may_fit &&
                ((!member.has_escapes() && column.read_plain(text, out, row)) || column.read(text, out, row)))
                return;
            column.read_misfit(text, out, row, arena, "read_json");
        }
    } catch (const Error& error) {
        column.fail_on_line(error, records_.line());
    }

    /// Text holds any value as it is written, but a larger sample would give these another type.
    void doubt_if_not_text(const JsonMember& member, const TextColumn& column) {
        has_doubted_ = member.kind >= JsonKind::kArray ||
                       (column.is_open && (member.kind != JsonKind::kString || has_iso_date(member.text)));
        if (has_doubted_) log_.doubt_types();
    }

    std::string_view array_of_json(const JsonMember& member, const TextColumn& column) {
        std::pmr::string checked(made_.get_allocator());
        std::pmr::string space(made_.get_allocator());
        records_.splitter().append_jsonb(checked, member);
        made_.clear();
        const Type type = element_of(column.type);
        for (JsonItems items(checked); items.next();) {
            const JsonKind kind = kind_of_json(items.value());
            const std::string_view text = kind == JsonKind::kString && !is_json(type)
                                              ? unquote_json(items.value(), space)
                                              : items.value();
            append_value_element(made_,
                                 kind == JsonKind::kNull ? Value() : parse_value(text, type, column.zone));
        }
        return made_;
    }

    const JsonTable& table_;
    std::span<const std::size_t> wanted_;
    ScanLog& log_;
    JsonRecords records_;
    /// For each field, its last member in the record.
    std::vector<const JsonMember*> found_;
    std::pmr::string made_;
    bool has_missed_key_ = false;
    bool has_doubted_ = false;
};

std::unique_ptr<RowDecoder> JsonTable::make_decoder(std::span<const std::size_t> wanted, Context& context,
                                                    ScanLog& log) const {
    return std::make_unique<JsonDecoder>(*this, wanted, context, log);
}

/// A brace alone may also start a CSV file's first value, such as {1,2}.
bool recognizes_json(std::string_view head, bool has_its_extension) {
    take_prefix(head, kByteOrderMark);
    std::string start;
    std::ranges::remove_copy_if(head, std::back_inserter(start), is_space);
    if (has_its_extension) return start.empty() || start[0] == '{' || start[0] == '[';
    if (start.starts_with("[{\"") || start == "[]") return true;
    if (!start.starts_with("{\"") || start.find("\":") == start.npos) return false;
    // Or an object may be only the first of its fields.
    const std::string listed = "[" + start + "]";
    JsonItems objects(listed);
    return objects.next() && (objects.value().size() == start.size() || start[objects.value().size()] == '{');
}

}  // namespace

const FileFormat kJsonFormat{.name = "json",
                             .extensions = ".json .jsonl .ndjson",
                             .read_options = "types all_text encoding on_error",
                             .write_options = "array",
                             .is_binary = false,
                             .recognizes = recognizes_json,
                             .describe = [](const DescribeRequest& request) -> std::unique_ptr<FileTable> {
                                 return std::make_unique<JsonTable>(request);
                             },
                             .make_writer = make_json_writer};

}  // namespace sortie::engine
