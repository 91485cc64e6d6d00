// The source of a pipeline that must see all its rows in order, on one thread. Below it is a Gather.
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

class StreamStage final : public SingleWaveStage {
public:
    explicit StreamStage(OperatorPtr rows) : rows_(std::move(rows)) {}

    Lane open(const Worker&) override { return lane_of<Reader>(std::move(rows_)); }

private:
    class Reader final : public OneMorselSource {
    public:
        explicit Reader(OperatorPtr rows) : rows_(std::move(rows)) {}

        Batch* next() override { return rows_->next(); }

    private:
        OperatorPtr rows_;
    };

    std::size_t start() override { return 1; }

    OperatorPtr rows_;
};

}  // namespace

StagePtr make_stream(OperatorPtr rows) { return std::make_unique<StreamStage>(std::move(rows)); }

}  // namespace sortie::engine
