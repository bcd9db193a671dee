//! Checking the confirmed world against the host's, and repairing it without a pause.

use crate::frame::{Scope, TICKS_PER_SECOND, Tick};
use crate::net::Simulation;
use crate::net::coding::Sealed;

/// Frames are kept for this long while a repair is on its way: as long as the largest snapshot
/// takes on a modem. After that the repair is asked for again.
const WAIT_TICKS_MAX: usize = 600 * TICKS_PER_SECOND as usize;

/// A key tick on which this client's confirmed world was not the host's.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Desync {
    pub tick: Tick,
    /// The first field that differed, with both values.
    pub field: String,
}

/// A desync under repair. The wrong world flies on meanwhile, as it is nearly right.
struct Case<S: Simulation> {
    wrong: S,
    frames_since: Vec<Sealed<S::Input>>,
    sound: Option<S>,
}

pub struct Audit<S: Simulation>(Option<Case<S>>);

impl<S: Simulation> Audit<S> {
    pub fn new() -> Self {
        Audit(None)
    }

    /// Looks at `world`, which `sealed` has just made. Returns true on finding a new desync.
    pub fn check(&mut self, world: &S, sealed: &Sealed<S::Input>) -> bool {
        self.0
            .take_if(|case| case.frames_since.len() > WAIT_TICKS_MAX);
        if let Some(case) = &mut self.0 {
            case.frames_since.push(sealed.clone());
        } else if world.tick().is_key() && world.checksum() as u32 != sealed.checksum {
            self.0 = Some(Case {
                wrong: world.clone(),
                frames_since: Vec::new(),
                sound: None,
            });
            return true;
        }
        false
    }

    /// Takes the host's world at the tick of the desync, or at a later key tick.
    pub fn take_sound(&mut self, sound: S) {
        if let Some(case) = self
            .0
            .as_mut()
            .filter(|case| case.wrong.tick() <= sound.tick())
        {
            case.sound = Some(sound);
        }
    }

    /// Once the host's world is here: that world run on to `confirmed`, and what was wrong.
    pub fn close(&mut self, confirmed: Tick) -> Option<(S, Desync)> {
        let is_ready = |case: &mut Case<S>| {
            case.sound
                .as_ref()
                .is_some_and(|sound| sound.tick() <= confirmed)
        };
        let Case {
            mut wrong,
            frames_since,
            sound,
        } = self.0.take_if(is_ready)?;
        let (mut sound, tick) = (sound?, wrong.tick());
        let (before, after) = frames_since.split_at(sound.tick().since(tick) as usize);
        let run = |world: &mut S, frames: &[Sealed<S::Input>]| {
            for sealed in frames {
                world.step(&sealed.frame, Scope::Full, &mut Vec::new());
            }
        };
        run(&mut wrong, before);
        let field = wrong.difference(&sound);
        run(&mut sound, after);
        Some((sound, Desync { tick, field }))
    }
}
