#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sortie::engine {

/// The threads of one database. None starts until a job asks for it. Thread-safe.
class WorkerPool {
public:
    WorkerPool() = default;
    ~WorkerPool();

    /// Calls task(0) to task(count - 1), each once, and returns when all have. The caller takes
    /// tasks too, so a job finishes even if no worker is free: a task must not wait for another.
    /// If a task throws, those not yet started are skipped, and the first exception is rethrown.
    void run(std::size_t count, const std::function<void(std::size_t)>& task);

private:
    struct Job;

    void start_workers(std::size_t count);
    void work();
    void take_task(Job& job, std::unique_lock<std::mutex>& lock);

    std::mutex mutex_;
    std::condition_variable job_posted_;
    std::condition_variable task_done_;
    std::vector<Job*> open_jobs_;
    std::vector<std::thread> threads_;
    bool stopping_ = false;
};

}  // namespace sortie::engine
