// Finds the objects of a JSON file.
//
// If each has its own line, a line is a record, and a broken one spoils no other. Otherwise braces are
// counted, and the brackets and commas between the objects are passed over.
#pragma once

#include "formats/text/chunker.hpp"
#include "types/json_parser.hpp"

namespace sortie::engine {

enum class JsonLayout : std::uint8_t { kLines, kArray, kSpread };

/// From the file's start.
JsonLayout json_layout_of(std::string_view text);
RecordCutter json_cutter(JsonLayout layout);

class JsonRecords {
public:
    JsonRecords(JsonLayout layout, Context& context) : layout_(layout), splitter_(context) {}

    void start(const Chunk& chunk);
    /// Moves to the chunk's next record, if it has one. Throws for one that is no object.
    bool next();

    std::span<const JsonSplitter::Member> members() const { return members_; }
    JsonSplitter& splitter() { return splitter_; }
    std::uint64_t line() const { return record_line_; }
    /// Empty if the fault is not one record's.
    std::string_view place() const { return record_; }

private:
    JsonLayout layout_;
    JsonSplitter splitter_;
    std::string_view rest_;
    std::string_view record_;
    std::span<const JsonSplitter::Member> members_;
    std::uint64_t line_ = 1;
    std::uint64_t record_line_ = 0;
    bool is_valid_utf8_ = false;
    bool is_cut_short_ = false;
};

}  // namespace sortie::engine
