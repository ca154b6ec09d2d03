//! Compiles a module's kernels, on as many threads as there are pipelines.
//!
//! Every kernel is planned first and in order, which is all that numbers the module's functions and
//! formats. So it doesn't matter which thread then takes which kernel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::Error;
use crate::link::CompiledKernel;
use crate::pipeline::{Hook, Job, Pipeline};
use crate::prepare::link::Linker;
use crate::sort::SortCompactly;

/// Gives the first error in the order of `jobs`. `done` hears only of the calling thread's passes.
pub(crate) fn compile(
    pipelines: &mut [Pipeline],
    jobs: &[Job],
    linker: &mut Linker,
    done: Hook,
) -> Result<Vec<CompiledKernel>, Error> {
    let plans: Vec<_> = jobs.iter().map(|job| linker.plan(job.target.0, job.index)).collect();
    let (linker, next) = (Mutex::new(linker), AtomicUsize::new(0));
    let work = |pipeline: &mut Pipeline, done: Hook| {
        let mut results = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some((&job, plan)) = jobs.get(position).zip(plans.get(position)) else { break };
            let result = (plan.as_ref().map_err(Error::clone))
                .and_then(|plan| pipeline.run(Job { plan: plan.as_ref(), ..job }, &linker, done));
            if result.is_err() {
                // All earlier kernels have been taken, and later ones no longer matter.
                next.fetch_max(jobs.len(), Ordering::Relaxed);
            }
            results.push((position, result.map_err(|error| error.on_the_way_to(job.kernel))));
        }
        results
    };
    let mut results = match pipelines {
        [] => Vec::new(),
        [only] => work(only, done),
        [own, others @ ..] => thread::scope(|scope| {
            // The others do the share of a thread that the system refuses.
            let spawn =
                |it| thread::Builder::new().spawn_scoped(scope, || work(it, &mut |_, _| {}));
            let helpers: Vec<_> = others.iter_mut().flat_map(spawn).collect();
            let mut results = work(own, done);
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            }
            results
        }),
    };
    results.sort_compactly_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}
