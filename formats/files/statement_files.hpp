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

    /// Whether the statement will start again if there are doubts.
    void set_on_trial(bool is_on_trial) { is_on_trial_ = is_on_trial; }
    bool will_start_again() const { return is_on_trial_ && has_doubts(); }

    struct Sample {
        std::vector<std::string> names;
        /// It has an empty column, or may lack some.
        bool has_gap = false;
        bool is_of_pipe = false;
    };
    /// A scan's columns were worked out from a part of its files.
    void note_sample(const std::string& scan, Sample sample);
    [[gnu::cold]] std::vector<std::string> sampled_names(const std::string& scan) const;
    /// For a statement that could not be bound: doubts the samples that a larger one could replace.
    [[gnu::cold]] void doubt_samples(bool only_with_gaps);
    bool has_sampled_pipe() const;

    /// False for a notice that an earlier scan or start has given.
    bool is_news(const std::string& notice);

    /// Goes back to short samples.
    void forget_samples();
    /// Before the statement runs anew, on files that may have changed.
    void forget_last_run();

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::shared_ptr<InputFile>> pipes_;
    std::map<std::string, Sample> samples_;
    std::set<std::string> doubted_;
    std::set<std::string> settled_;
    std::set<std::string> notices_;
    std::atomic<bool> is_on_trial_ = false;
};

}  // namespace sortie::engine
