#include "executor/runtime/worker_pool.hpp"

#include <sys/resource.h>

#include <exception>

#include "executor/runtime/timeline.hpp"
#include "storage/io/signals.hpp"

namespace sortie::engine {

struct WorkerPool::Job {
    const std::function<void(std::size_t)>& task;
    std::size_t count;
    std::size_t started = 0;
    std::size_t running = 0;
    std::exception_ptr failure;
    Timeline::Place place = Timeline::here();
};

WorkerPool::~WorkerPool() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    job_posted_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (count == 0) return;
    if (count == 1) return task(0);

    Job job{task, count};
    std::unique_lock lock(mutex_);
    start_workers(count - 1);
    open_jobs_.push_back(&job);
    job_posted_.notify_all();
    while (job.started < job.count) take_task(job, lock);
    const Timeline::Activity waiting({job.place.timeline, nullptr});
    task_done_.wait(lock, [&] { return job.running == 0; });
    if (job.failure) std::rethrow_exception(job.failure);
}

void WorkerPool::start_workers(std::size_t count) {
    if (threads_.size() >= count) return;
    // glibc reserves 64 MB of addresses for each thread's malloc, beside 8 MB for its stack. The
    // workers may take a quarter of the process's addresses.
    constexpr std::size_t kAddressesPerThread = std::size_t{4} * 72 << 20;
    if (rlimit addresses{}; getrlimit(RLIMIT_AS, &addresses) == 0)
        count = std::min<std::size_t>(count, addresses.rlim_cur / kAddressesPerThread);
    try {
        threads_.reserve(count);
        while (threads_.size() < count) threads_.push_back(start_deaf_thread([this] { work(); }));
    } catch (const std::exception&) {
        // The system has no more threads to give; those we have do the work.
    }
}

void WorkerPool::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        job_posted_.wait(lock, [&] { return stopping_ || !open_jobs_.empty(); });
        if (stopping_) return;
        take_task(*open_jobs_.front(), lock);
    }
}

void WorkerPool::take_task(Job& job, std::unique_lock<std::mutex>& lock) {
    const std::size_t index = job.started++;
    if (job.started == job.count) std::erase(open_jobs_, &job);
    if (job.failure) return;

    ++job.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
        const Timeline::Activity activity(job.place);
        job.task(index);
    } catch (...) {
        failure = std::current_exception();
    }
    lock.lock();
    if (!job.failure) job.failure = std::move(failure);
    if (--job.running == 0) task_done_.notify_all();
}

}  // namespace sortie::engine
