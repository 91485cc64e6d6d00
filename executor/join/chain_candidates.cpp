#include "executor/join/chain_candidates.hpp"

#include "executor/hash/hashed_keys.hpp"

namespace sortie::engine {
namespace {

class ChainCandidates final : public Candidates {
public:
    ChainCandidates(const JoinShape& join, const JoinTable& table, Context& context)
        : join_(join), table_(table), searching_(context), next_(context) {}

    void start(Batch& left) override {
        left_ = &left;
        searching_.resize(left.size());
        next_.resize(left.size());
        searching_.resize(table_.find_chains(left, searching_.data(), next_.data()));
        position_ = 0;
    }

    void collect(std::size_t most, std::size_t quota, Pairs& pairs) override {
        table_.may_have_long_chains() ? follow_chains(most, quota, pairs) : take_heads(most, pairs);
        if (!table_.is_exact()) drop_unequal_keys(pairs);
    }

    bool is_pass_done() const override { return position_ == searching_.size(); }

    void begin_pass(const Match* matches) override {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < searching_.size(); ++i) {
            searching_[kept] = searching_[i];
            next_[kept] = next_[i];
            kept += next_[i] != nullptr && matches[searching_[i]] != Match::kFound;
        }
        searching_.resize(kept);
        position_ = 0;
    }

private:
    void take_heads(std::size_t most, Pairs& pairs) {
        const std::size_t count = std::min(most, searching_.size() - position_);
        pairs.resize(0);
        pairs.left.append(searching_.span().subspan(position_, count));
        pairs.right.append({&next_[position_], count});
        std::fill_n(&next_[position_], count, nullptr);
        position_ += count;
    }

    void follow_chains(std::size_t most, std::size_t quota, Pairs& pairs) {
        pairs.resize(most);
        RowIndex* lefts = pairs.left.data();
        RowPointer* rights = pairs.right.data();
        std::size_t count = 0;
        for (; position_ < searching_.size() && count < most; ++position_) {
            const std::size_t end = count + std::min(quota, most - count);
            const RowIndex row = searching_[position_];
            RowPointer candidate = next_[position_];
            for (; candidate != nullptr && count < end; candidate = table_.next_in_chain(candidate)) {
                lefts[count] = row;
                rights[count++] = candidate;
            }
            next_[position_] = candidate;
            if (candidate != nullptr && quota == SIZE_MAX) break;
        }
        pairs.resize(count);
    }

    void drop_unequal_keys(Pairs& pairs) const {
        std::array<bool, kBatchRows> differs;
        if (!compare_keys(left_->columns_at(join_.left_keys), join_.key_fields, pairs.left.span(),
                          pairs.right.data(), differs.data()))
            return;
        std::size_t kept = 0;
        for (std::size_t pair = 0; pair < pairs.left.size(); ++pair) {
            pairs.left[kept] = pairs.left[pair];
            pairs.right[kept] = pairs.right[pair];
            kept += !differs[pair];
        }
        pairs.resize(kept);
    }

    const JoinShape& join_;
    const JoinTable& table_;
    Batch* left_ = nullptr;
    /// The left rows whose search goes on, and the next candidate of each.
    Array<RowIndex> searching_;
    Array<RowPointer> next_;
    std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Candidates> make_chain_candidates(const JoinShape& join, const JoinTable& table,
                                                  Context& context) {
    return std::make_unique<ChainCandidates>(join, table, context);
}

}  // namespace sortie::engine
