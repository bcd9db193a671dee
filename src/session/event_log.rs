//! Recent events as one pilot has them: each once, however many replays pass over it.

use crate::frame::{TICKS_PER_SECOND, Tick};
use crate::sim::{Event, EventId, Logged};
use std::collections::BTreeMap;

/// Longer than any effect or line of the kill feed lasts, and shorter than a gun's count takes to
/// wrap.
const KEPT_TICKS: u64 = 7 * TICKS_PER_SECOND;

#[derive(PartialEq)]
enum Standing {
    Confirmed,
    Predicted,
    /// An earlier replay predicted it, and the latest has not. It is kept in case the next does.
    Withdrawn,
}

#[derive(Default)]
pub struct EventLog(BTreeMap<EventId, (Logged, Standing)>);

impl EventLog {
    /// `present` is the tick that the pilot is seeing.
    pub fn confirm(&mut self, events: &[Event], present: Tick) {
        self.note(events, present, || Standing::Confirmed);
    }

    pub fn predict(&mut self, events: &[Event], present: Tick) {
        self.note(events, present, || Standing::Predicted);
    }

    /// A replay is about to say afresh what is predicted.
    pub fn withdraw_predictions(&mut self, present: Tick) {
        self.0.retain(|_, (logged, standing)| {
            if *standing == Standing::Predicted {
                *standing = Standing::Withdrawn;
            }
            present.since(logged.event.tick) < KEPT_TICKS
        });
    }

    pub fn entries(&self) -> impl Iterator<Item = Logged> {
        self.0
            .values()
            .filter(|(_, standing)| *standing != Standing::Withdrawn)
            .map(|(logged, _)| *logged)
    }

    fn note(&mut self, events: &[Event], present: Tick, standing: impl Fn() -> Standing) {
        for &event in events {
            let known = self
                .0
                .get(&event.id())
                .filter(|(known, _)| event.tick.since(known.event.tick) < KEPT_TICKS);
            let shown_from = known.map_or(event.tick.max(present), |(known, _)| known.shown_from);
            self.0
                .insert(event.id(), (Logged { event, shown_from }, standing()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{CraftId, Happening};

    fn shot(tick: u64, count: u8) -> Event {
        Event {
            tick: Tick(tick),
            source: CraftId(1),
            count,
            what: Happening::Shot,
        }
    }

    fn shown(log: &EventLog) -> Vec<(u8, u64)> {
        log.entries()
            .map(|logged| (logged.event.count, logged.shown_from.0))
            .collect()
    }

    #[test]
    fn a_shot_is_shown_once_however_replays_move_it() {
        let mut log = EventLog::default();
        log.predict(&[shot(100, 1)], Tick(99));
        log.withdraw_predictions(Tick(104));
        assert_eq!(shown(&log), []);
        log.predict(&[shot(102, 1)], Tick(108));
        log.confirm(&[shot(101, 1)], Tick(130));
        log.withdraw_predictions(Tick(130));
        assert_eq!(shown(&log), [(1, 100)]);
    }

    #[test]
    fn an_event_learnt_late_is_shown_on_arrival_and_later_forgotten() {
        let mut log = EventLog::default();
        log.confirm(&[shot(100, 1)], Tick(140));
        assert_eq!(shown(&log), [(1, 140)]);
        log.withdraw_predictions(Tick(100) + KEPT_TICKS);
        assert_eq!(shown(&log), []);
    }
}
