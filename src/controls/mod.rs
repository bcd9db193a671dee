//! Turns keys and the mouse into a stick. It knows nothing of worlds or pictures.
//!
//! The window feeds it events as they come, and the match reads it once a tick, so the picture rate
//! changes nothing about how a craft flies.

mod bindings;

pub use bindings::{BINDINGS, Button, Switch, label};

use crate::sim::{DT, Press, Stick};
use bindings::{Action, Hold};
use glam::Vec2;
use std::collections::VecDeque;

/// The pointer is at full deflection this many half-heights of the window from its middle.
pub const POINTER_REACH: f32 = 0.6;
const POINTER_DEAD_ZONE: f32 = 0.03;
/// A pointer takes the stick once it has moved this far, so one that merely lies there does not.
const POINTER_NUDGE: f32 = 0.02;
/// A key takes this long to reach full deflection, so that a tap is a fine correction.
const KEY_SWING_SECONDS: f32 = 0.2;
const THROTTLE_SWING_SECONDS: f32 = 1.2;
const THROTTLE_PER_NOTCH: f32 = 0.1;
const START_THROTTLE: f32 = 0.6;
/// Presses waiting for a tick. More pile up only while no ticks are being flown.
const PRESSES_MAX: usize = 4;

#[derive(Clone, Copy)]
enum Pointer {
    Unseen,
    Resting(Vec2),
    Steering(Vec2),
}

pub struct Controls {
    down: Vec<Button>,
    /// Pressed since the last tick, so that a tap shorter than a tick still acts.
    tapped: Vec<Button>,
    presses: VecDeque<Press>,
    pointer: Pointer,
    /// Where the keys have brought the stick and the throttle.
    keyed: Stick,
}

impl Default for Controls {
    fn default() -> Self {
        Controls {
            down: Vec::new(),
            tapped: Vec::new(),
            presses: VecDeque::new(),
            pointer: Pointer::Unseen,
            keyed: Stick {
                turn: [0.0; 3],
                throttle: START_THROTTLE,
            },
        }
    }
}

impl Controls {
    /// Returns the switch that the button throws, if it is not one for flying.
    pub fn press(&mut self, button: Button) -> Option<Switch> {
        let action = bindings::action(button)?;
        let is_repeat = self.is_down(button);
        if !is_repeat {
            self.down.push(button);
        }
        match action {
            Action::Switch(switch @ (Switch::StepBack | Switch::StepOn)) => return Some(switch),
            _ if is_repeat => {}
            Action::Switch(switch) => return Some(switch),
            Action::Press(press) if self.presses.len() < PRESSES_MAX => {
                self.presses.push_back(press)
            }
            Action::Press(_) => {}
            Action::SetThrottle(throttle) => self.keyed.throttle = throttle,
            Action::Hold(hold) => {
                self.tapped.retain(|&tapped| tapped != button);
                self.tapped.push(button);
                if let (Hold::Turn(0 | 1, _), Pointer::Steering(at)) = (hold, self.pointer) {
                    self.pointer = Pointer::Resting(at);
                }
            }
        }
        None
    }

    pub fn release(&mut self, button: Button) {
        self.down.retain(|&down| down != button);
    }

    /// For when the window loses focus, and will not hear the keys come up.
    pub fn release_all(&mut self) {
        self.down.clear();
        self.let_pointer_go();
    }

    pub fn let_pointer_go(&mut self) {
        self.pointer = Pointer::Unseen;
    }

    /// For when ticks start again after a pause, by which time what was pressed is stale.
    pub fn forget_presses(&mut self) {
        self.presses.clear();
        self.tapped.clear();
    }

    pub fn is_down(&self, button: Button) -> bool {
        self.down.contains(&button)
    }

    /// `at` is from the window's middle, in half-heights, with Y up.
    pub fn move_pointer(&mut self, at: Vec2) {
        self.pointer = match self.pointer {
            Pointer::Unseen => Pointer::Resting(at),
            Pointer::Resting(rest) if rest.distance(at) < POINTER_NUDGE => Pointer::Resting(rest),
            _ => Pointer::Steering(at),
        };
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        self.keyed.throttle = (self.keyed.throttle + notches * THROTTLE_PER_NOTCH).clamp(0.0, 1.0);
    }

    /// Where the pointer is, while it steers.
    pub fn pointer(&self) -> Option<Vec2> {
        if let Pointer::Steering(at) = self.pointer {
            Some(at)
        } else {
            None
        }
    }

    fn is_held(&self, hold: Hold) -> bool {
        let mut buttons = self.down.iter().chain(&self.tapped);
        buttons.any(|&button| bindings::action(button) == Some(Action::Hold(hold)))
    }

    /// The stick as the next tick will find it.
    pub fn stick(&self) -> Stick {
        let Stick {
            turn: [pitch, yaw, roll],
            throttle,
        } = self.next_keyed();
        let at = self.pointer().unwrap_or_default() / POINTER_REACH;
        let reach = ((at.length() - POINTER_DEAD_ZONE) / (1.0 - POINTER_DEAD_ZONE)).clamp(0.0, 1.0);
        // Gentle near the middle, for aiming.
        let steer = at.normalize_or_zero() * reach * (0.45 + 0.55 * reach);
        Stick {
            turn: [pitch + steer.y, yaw + steer.x, roll].map(|axis| axis.clamp(-1.0, 1.0)),
            throttle,
        }
    }

    /// The stick, the trigger and any press for one tick.
    pub fn take_tick(&mut self) -> (Stick, bool, Option<Press>) {
        let tick = (
            self.stick(),
            self.is_held(Hold::Fire),
            self.presses.pop_front(),
        );
        self.keyed = self.next_keyed();
        self.tapped.clear();
        tick
    }

    fn next_keyed(&self) -> Stick {
        let push = |more, less| f32::from(self.is_held(more)) - f32::from(self.is_held(less));
        let turn = std::array::from_fn(|axis| {
            let (now, wanted) = (
                self.keyed.turn[axis],
                push(Hold::Turn(axis, true), Hold::Turn(axis, false)),
            );
            // Letting go, or reversing, centres the stick at once.
            let from = if now * wanted > 0.0 { now } else { 0.0 };
            (from + wanted * DT / KEY_SWING_SECONDS).clamp(-1.0, 1.0)
        });
        let throttle =
            self.keyed.throttle + push(Hold::Faster, Hold::Slower) * DT / THROTTLE_SWING_SECONDS;
        Stick {
            turn,
            throttle: throttle.clamp(0.0, 1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use winit::keyboard::KeyCode;

    fn tap(controls: &mut Controls, key: KeyCode) {
        controls.press(Button::Key(key));
        controls.release(Button::Key(key));
    }

    #[test]
    fn a_tap_shorter_than_a_tick_acts_once() {
        let mut controls = Controls::default();
        [KeyCode::Space, KeyCode::KeyT, KeyCode::ArrowLeft]
            .into_iter()
            .for_each(|key| tap(&mut controls, key));
        let (stick, fire, press) = controls.take_tick();
        assert!(stick.turn[1] < 0.0 && fire && press == Some(Press::NextTarget));
        assert_eq!(
            controls.take_tick(),
            (
                Stick {
                    turn: [0.0; 3],
                    throttle: START_THROTTLE
                },
                false,
                None
            )
        );
    }

    #[test]
    fn a_held_key_presses_once_and_lets_go_when_focus_is_lost() {
        let mut controls = Controls::default();
        for key in [KeyCode::KeyT, KeyCode::KeyT, KeyCode::Space] {
            controls.press(Button::Key(key));
        }
        assert_eq!(
            [(); 2].map(|()| controls.take_tick().2),
            [Some(Press::NextTarget), None]
        );
        assert!(controls.take_tick().1);
        controls.release_all();
        assert!(!controls.take_tick().1);
    }

    #[test]
    fn the_pointer_steers_by_where_it_is_and_only_once_it_moves() {
        let swept = |events: u16| {
            let mut controls = Controls::default();
            (0..=events).for_each(|n| {
                controls
                    .move_pointer(Vec2::new(0.3, 0.3) * f32::from(n + 1) / f32::from(events + 1))
            });
            controls.stick().turn
        };
        assert_eq!(swept(0), [0.0; 3]);
        assert!(swept(2)[0] > 0.3 && swept(2)[1] > 0.3);
        assert!(Vec2::from_slice(&swept(2)).distance(Vec2::from_slice(&swept(200))) < 1e-5);
    }
}
