//! Which button does what. Keys are bound by their place on the keyboard.

use crate::sim::Press;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Key(KeyCode),
    Mouse(MouseButton),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Hold(Hold),
    Press(Press),
    SetThrottle(f32),
    Switch(Switch),
}

/// Acts for as long as its button is down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Pitch, yaw or roll, and whether toward the positive side.
    Turn(usize, bool),
    Faster,
    Slower,
    Fire,
}

/// Changes what the window shows, not how the craft flies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Keys,
    Scores,
    Viewpoint,
    Escape,
    Ghosts,
    NetGraph,
    TickStrip,
    Smoothing,
    Prediction,
    Link,
    HoldReplay,
    StepBack,
    StepOn,
    Legend,
}

/// What a line of the key list says, and its buttons.
type Binding = (&'static str, &'static [(Button, Action)]);

const fn key(code: KeyCode, action: Action) -> (Button, Action) {
    (Button::Key(code), action)
}

const fn turn(code: KeyCode, axis: usize, is_positive: bool) -> (Button, Action) {
    key(code, Action::Hold(Hold::Turn(axis, is_positive)))
}

const fn switch(code: KeyCode, switch: Switch) -> (Button, Action) {
    key(code, Action::Switch(switch))
}

/// Under each heading, in the order that the key list shows them.
pub const BINDINGS: [(&str, &[Binding]); 2] = [
    (
        "FLIGHT",
        &[
            (
                "Nose up, down (or the mouse)",
                &[
                    turn(KeyCode::ArrowUp, 0, true),
                    turn(KeyCode::ArrowDown, 0, false),
                ],
            ),
            (
                "Turn left, right (or the mouse)",
                &[
                    turn(KeyCode::ArrowLeft, 1, false),
                    turn(KeyCode::ArrowRight, 1, true),
                ],
            ),
            (
                "Roll left, right",
                &[turn(KeyCode::KeyA, 2, false), turn(KeyCode::KeyD, 2, true)],
            ),
            (
                "Faster, slower (or the wheel)",
                &[
                    key(KeyCode::KeyW, Action::Hold(Hold::Faster)),
                    key(KeyCode::KeyS, Action::Hold(Hold::Slower)),
                ],
            ),
            (
                "Stop, best turn, full speed",
                &[
                    key(KeyCode::Digit1, Action::SetThrottle(0.0)),
                    key(KeyCode::Digit2, Action::SetThrottle(1.0 / 3.0)),
                    key(KeyCode::Digit3, Action::SetThrottle(1.0)),
                ],
            ),
            (
                "Fire",
                &[
                    key(KeyCode::Space, Action::Hold(Hold::Fire)),
                    (Button::Mouse(MouseButton::Left), Action::Hold(Hold::Fire)),
                ],
            ),
            (
                "Target what is ahead",
                &[
                    key(KeyCode::KeyE, Action::Press(Press::TargetAhead)),
                    (
                        Button::Mouse(MouseButton::Right),
                        Action::Press(Press::TargetAhead),
                    ),
                ],
            ),
            (
                "Target the nearest, the next",
                &[
                    key(KeyCode::KeyR, Action::Press(Press::NearestTarget)),
                    key(KeyCode::KeyT, Action::Press(Press::NextTarget)),
                ],
            ),
            (
                "Chase or cockpit view",
                &[switch(KeyCode::KeyV, Switch::Viewpoint)],
            ),
            ("All scores", &[switch(KeyCode::Tab, Switch::Scores)]),
            (
                "Free the pointer; again to leave",
                &[switch(KeyCode::Escape, Switch::Escape)],
            ),
        ],
    ),
    (
        "PREDICTION",
        &[
            ("This list", &[switch(KeyCode::F1, Switch::Keys)]),
            ("Ghosts", &[switch(KeyCode::F2, Switch::Ghosts)]),
            ("Net graph", &[switch(KeyCode::F3, Switch::NetGraph)]),
            ("Strip of ticks", &[switch(KeyCode::F4, Switch::TickStrip)]),
            (
                "Smoothing on or off",
                &[switch(KeyCode::F5, Switch::Smoothing)],
            ),
            (
                "Prediction, or plain lockstep",
                &[switch(KeyCode::F6, Switch::Prediction)],
            ),
            ("Next emulated link", &[switch(KeyCode::F7, Switch::Link)]),
            (
                "Hold a replay, or let it go",
                &[switch(KeyCode::F8, Switch::HoldReplay)],
            ),
            (
                "Step through it",
                &[
                    switch(KeyCode::Comma, Switch::StepBack),
                    switch(KeyCode::Period, Switch::StepOn),
                ],
            ),
            ("Legend", &[switch(KeyCode::F9, Switch::Legend)]),
        ],
    ),
];

pub(super) fn action(button: Button) -> Option<Action> {
    let mut all = BINDINGS
        .iter()
        .flat_map(|(_, lines)| *lines)
        .flat_map(|(_, buttons)| *buttons);
    all.find(|(bound, _)| *bound == button)
        .map(|&(_, action)| action)
}

/// A button's name, as a US keyboard prints it.
pub fn label(button: Button) -> String {
    match button {
        Button::Mouse(button) => format!("{button:?} click"),
        Button::Key(code) => {
            let name = format!("{code:?}");
            ["Key", "Digit", "Arrow"]
                .iter()
                .find_map(|prefix| name.strip_prefix(prefix))
                .unwrap_or(&name)
                .to_owned()
        }
    }
}
