#include "formats/files/statement_files.hpp"

#include <algorithm>

namespace sortie::engine {

std::shared_ptr<InputFile> StatementFiles::open(const std::string& path, Context& context,
                                                const Interrupt& interrupt) {
    if (const std::lock_guard lock(mutex_); pipes_.contains(path)) return pipes_[path];
    auto input = std::make_shared<InputFile>(path, system_files(), context, interrupt);
    const std::lock_guard lock(mutex_);
    if (input->size() == 0 && !input->head().empty()) pipes_.emplace(path, input);
    return input;
}

bool StatementFiles::wants_whole_sample(const std::string& scan) const {
    const std::lock_guard lock(mutex_);
    return settled_.contains(scan);
}

void StatementFiles::doubt_types(const std::string& scan) {
    const std::lock_guard lock(mutex_);
    if (!settled_.contains(scan)) doubted_.insert(scan);
}

bool StatementFiles::has_doubts() const {
    const std::lock_guard lock(mutex_);
    return !doubted_.empty();
}

bool StatementFiles::take_doubts() {
    const std::lock_guard lock(mutex_);
    const std::size_t before = settled_.size();
    settled_.merge(std::exchange(doubted_, {}));
    return settled_.size() > before;
}

void StatementFiles::note_sample(const std::string& scan, Sample sample) {
    const std::lock_guard lock(mutex_);
    Sample& known = samples_[scan];
    sample.has_gap |= known.has_gap;
    known = std::move(sample);
}

std::vector<std::string> StatementFiles::sampled_names(const std::string& scan) const {
    const std::lock_guard lock(mutex_);
    const auto found = samples_.find(scan);
    return found != samples_.end() ? found->second.names : std::vector<std::string>();
}

void StatementFiles::doubt_samples(bool only_with_gaps) {
    const std::lock_guard lock(mutex_);
    for (const auto& [scan, sample] : samples_) {
        if (!sample.is_of_pipe && (sample.has_gap || !only_with_gaps)) doubted_.insert(scan);
    }
}

bool StatementFiles::has_sampled_pipe() const {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(samples_, [](const auto& known) { return known.second.is_of_pipe; });
}

bool StatementFiles::is_news(const std::string& notice) {
    const std::lock_guard lock(mutex_);
    return notices_.insert(notice).second;
}

void StatementFiles::forget_samples() {
    const std::lock_guard lock(mutex_);
    samples_.clear();
    doubted_.clear();
    settled_.clear();
}

void StatementFiles::forget_last_run() {
    forget_samples();
    const std::lock_guard lock(mutex_);
    notices_.clear();
}

}  // namespace sortie::engine
