#include "oracle/target/native/tracer_thread.h"

#include <sys/eventfd.h>

#include <cerrno>

#include "base/check.h"
#include "base/os/ipc/waiter.h"

namespace lockstep::native {
namespace {

void take_event(const Descriptor& events) {
  eventfd_t count = 0;
  while (::eventfd_read(events.get(), &count) != 0) LOCKSTEP_CHECK(errno == EINTR);
}

}  // namespace

TracerThread::TracerThread() : asked_(::eventfd(0, EFD_CLOEXEC)), done_(::eventfd(0, EFD_CLOEXEC)) {
  LOCKSTEP_CHECK(asked_.is_open() && done_.is_open());
  thread_ = std::thread(&TracerThread::serve, this);
}

TracerThread::~TracerThread() {
  job_ = nullptr;
  ::eventfd_write(asked_.get(), 1);
  thread_.join();
}

void TracerThread::begin(const std::function<void()>& job) {
  job_ = &job;
  ::eventfd_write(asked_.get(), 1);
}

void TracerThread::finish() {
  take_event(done_);
  LOCKSTEP_CHECK(job_ == nullptr);
}

void TracerThread::serve() {
  Waiter waiter;
  while (true) {
    pollfd asked{asked_.get(), POLLIN, 0};
    waiter.wait({&asked, 1}, -1);
    take_event(asked_);
    if (job_ == nullptr) return;
    (*job_)();
    job_ = nullptr;
    ::eventfd_write(done_.get(), 1);
  }
}

}  // namespace lockstep::native
