// What a statement remembers about its files from one binding to the next.
//
// Types that were guessed from a sample may prove too narrow. The scan then says so here, and the statement
// is bound and run again with the whole of those files as their sample. So it starts again once for each scan
// at most, and its types are those that a short file with the same values would have.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "formats/bytes/input_file.hpp"

namespace sortie::engine {

/// Thread-safe. A scan is known by its paths as they were written.
class StatementFiles {
public:
    /// A pipe stays open, since binding again needs the sample that was taken from it.
    std::shared_ptr<InputFile> open(const std::string& path, Context& context, const Interrupt& interrupt);

    /// Whether its files are to be read to their ends for their types.
    bool wants_whole_sample(const std::string& scan) const;
    void doubt_types(const std::string& scan);
    bool has_doubts() const;
    /// Makes the next binding settle the doubts. False if there are none.
    bool take_doubts();

    /// A scan's sample has an empty column, or may lack some.
    void note_gap(const std::string& scan);
    /// For a statement that could not be bound.
    void doubt_gaps();

    /// False for a notice that an earlier scan or start has given.
    bool is_news(const std::string& notice);

    /// Goes back to short samples.
    void forget_samples();
    /// Before the statement runs anew, on files that may have changed.
    void forget_last_run();

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::shared_ptr<InputFile>> pipes_;
    std::set<std::string> with_gaps_;
    std::set<std::string> doubted_;
    std::set<std::string> settled_;
    std::set<std::string> notices_;
};

}  // namespace sortie::engine
