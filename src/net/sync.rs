//! The sync test: it finds, on one machine, the faults in a game that would desync a match.

use super::Simulation;
use crate::frame::{Frame, Scope, SeatId, Tick};

/// A way in which a game is not deterministic.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyncFault {
    #[error("re-running the same frames gave another world by tick {tick}: {field}")]
    Rerun { tick: Tick, field: String },
    #[error("a world restored from a snapshot had gone another way by tick {tick}: {field}")]
    Restored { tick: Tick, field: String },
    #[error("the snapshot of tick {tick} cannot be restored: {why}")]
    Unreadable { tick: Tick, why: String },
}

/// Runs `frames` on `world`, which must stand on a key tick. At each later key tick it rewinds to
/// the one before and runs the same frames twice more: from a copy, with predictions in between as a
/// client makes them, and from a snapshot. All three must agree. Returns the last world.
///
/// # Errors
/// The first disagreement.
pub fn test<S: Simulation>(
    mut world: S,
    frames: impl IntoIterator<Item = Frame<S::Input>>,
) -> Result<S, SyncFault> {
    let mut start = world.clone();
    let mut since_start = Vec::new();
    let events = &mut Vec::new();
    for frame in frames {
        world.step(&frame, Scope::Full, events);
        since_start.push(frame);
        let tick = world.tick();
        if !tick.is_key() {
            continue;
        }
        let mut restored = S::restore(&start.snapshot()).map_err(|why| SyncFault::Unreadable {
            tick: start.tick(),
            why,
        })?;
        for frame in since_start.drain(..) {
            start.clone().step(&frame, Scope::Around(SeatId(0)), events);
            start.step(&frame, Scope::Full, events);
            restored.step(&frame, Scope::Full, events);
            events.clear();
        }
        if start.checksum() != world.checksum() {
            return Err(SyncFault::Rerun {
                tick,
                field: start.difference(&world),
            });
        }
        if restored.checksum() != world.checksum() {
            return Err(SyncFault::Restored {
                tick,
                field: restored.difference(&world),
            });
        }
    }
    Ok(world)
}
