#include "formats/text/text_table.hpp"

#include "formats/bytes/encoding.hpp"
#include "formats/text/text_stream.hpp"
#include "types/ascii.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {

Chunker TextTable::chunks_of(ByteSource source, Context& context, std::size_t chunk_bytes) const {
    return {decoded_to_utf8(std::move(source), options.encoding), cut_, context, chunk_bytes, skipped_lines_};
}

void TextTable::sample(const DescribeRequest& request, const std::function<std::size_t(Chunk&)>& observe) {
    constexpr std::size_t kSampleChunkBytes = 64 * kKiB;
    const InputFile::Reading reading = input->sample(request.context, request.interrupt);
    Chunker chunker = chunks_of(reading.source, request.context, kSampleChunkBytes);
    Chunk chunk(request.context);
    std::uint64_t bytes = 0;
    while (bytes < request.sample_bytes && chunker.next(chunk)) {
        bytes += chunk.bytes.size();
        sampled_rows_ += observe(chunk);
    }
    is_sampled = bytes >= request.sample_bytes && !chunk.is_last;

    // The length of a pipe is unknown; one that fills the sample is taken to go on for a good while.
    constexpr double kPipeSamples = 16;
    const double samples = input->size() == 0
                               ? kPipeSamples
                               : static_cast<double>(input->size()) / static_cast<double>(*reading.position);
    work_bytes =
        is_sampled ? static_cast<double>(chunker.bytes_read()) * samples : static_cast<double>(bytes);
    estimated_rows =
        static_cast<double>(sampled_rows_) * work_bytes / std::max(static_cast<double>(bytes), 1.0);
}

void TextTable::publish_fields() {
    for (TextColumn& field : fields) {
        const auto declared = options.types.find(to_lower(field.name));
        field.is_declared = declared != options.types.end();
        if (field.is_declared) field.type = declared->second;
        field.zone = options.zone;
        columns.push_back(
            {field.name, field.type,
             static_cast<double>(field.bytes) / std::max(static_cast<double>(sampled_rows_), 1.0)});
        if (field.type.id != TypeId::kUnknown) continue;
        field.type = TypeId::kText;
        field.is_open = is_sampled;
    }
    if (options.on_error == OnError::kList) columns = bad_row_columns();
}

bool TextTable::adopt(std::size_t column, Type type) {
    if (columns[column].type == type) return true;
    TextColumn& field = fields[column];
    // A type that no text would have shown comes from a file in another format.
    field.is_declared |=
        !is_among(short_type_name(type), "bool int8 numeric float8 date timestamp timestamptz text");
    field.is_declared |= type.is_array;
    field.is_open &= type.is(TypeId::kText);
    field.type = columns[column].type = type;
    return true;
}

std::unique_ptr<RowStream> TextTable::open(const ReadRequest& request) const {
    for (const auto& [topic, text] : notices_) request.log.add(topic, {input->path(), 0, text});
    return stream_text(*this, request);
}

void require_utf8_lines(std::string_view text, std::uint64_t line) {
    const std::size_t valid = valid_utf8_prefix(text);
    if (valid == text.size()) return;
    const auto byte = static_cast<unsigned char>(text[valid]);
    throw Error(
        sqlstate::kCharacterNotInRepertoire,
        fmt::format("invalid byte sequence for encoding \"UTF8\": 0x{:02x} on line {}", byte,
                    line + static_cast<std::uint64_t>(std::ranges::count(text.substr(0, valid), '\n'))),
        {},
        "If this is text in another encoding, give the option encoding => 'WIN1252', 'LATIN1' or "
        "'UTF16'.");
}

}  // namespace sortie::engine
