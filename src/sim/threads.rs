//! Spreads the independent parts of a step over threads. Each item's result depends only on what
//! was there before, so it is the same on any number of them.

use rayon::prelude::*;

/// Fewer items than this cost more to hand to another thread than to do.
const BATCH_MIN: usize = 256;

/// Calls `work` with each item and its index. Threads are used only by a caller that is already
/// running in a rayon pool, so a client's replays never compete with its window.
#[inline]
pub fn for_each<T: Send>(items: &mut [T], work: impl Fn((usize, &mut T)) + Send + Sync) {
    if items.len() >= 2 * BATCH_MIN && rayon::current_thread_index().is_some() {
        items
            .par_iter_mut()
            .enumerate()
            .with_min_len(BATCH_MIN)
            .for_each(work);
    } else {
        items.iter_mut().enumerate().for_each(work);
    }
}
