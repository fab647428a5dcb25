//! Spreading independent work over the machine's cores.

use rayon::prelude::*;

use super::words::Language;

/// What `work` gives for each item, in order. Fewer than `enough` would not repay starting threads.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], enough: usize, work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if items.len() < enough {
        return items.iter().map(work).collect();
    }
    let language = Language::of_refusals();
    items.par_iter().map_init(|| language.use_for_refusals(), |(), item| work(item)).collect()
}

/// What `work` gives, while another core does `aside`.
pub fn beside<R>(aside: impl FnOnce() + Send, work: impl FnOnce() -> R) -> R {
    std::thread::scope(|scope| {
        scope.spawn(aside);
        work()
    })
}

/// Frees a large value where nobody waits for it.
pub fn discard(value: impl Send + 'static) {
    std::thread::Builder::new().spawn(|| drop(value)).ok();
}
