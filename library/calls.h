// What every public call needs: its threads, and errors in their public form.
#pragma once

#include "base/diagnostic.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "tconv/basics.h"

namespace tconv::api {

inline ThreadPool pool_for(const Control& control) {
  const unsigned jobs = control.jobs == 0 ? ThreadPool::available_processors() : control.jobs;
  return ThreadPool(std::min(jobs, ThreadPool::kMostJobs), &control.cancellation.flag());
}

inline void tell(const Control& control, Progress::Stage stage,
                 std::optional<double> share = std::nullopt) {
  if (control.on_progress) control.on_progress({stage, share});
}

template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(error.what());
  } catch (const OutOfResources& error) {
    throw Failure(error.what());
  } catch (const WorkCancelled&) {
    throw Cancelled();
  }
}

}  // namespace tconv::api
