//! The window's loop. It routes devices to the match, and the match's views to the screen.
//!
//! The match runs on a thread of its own, so a dragged, hidden or slow window stalls nobody.

mod bridge;
mod display;
mod flight_deck;

pub use bridge::{MatchSide, bridge};

use crate::controls::Button;
use crate::ui::LAYOUT_SIZE;
use anyhow::Context;
use bridge::WindowSide;
use display::Display;
use flight_deck::FlightDeck;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, Window, WindowId};

/// A window that cannot be drawn looks again this often.
const HIDDEN_POLL: Duration = Duration::from_millis(100);
/// A trackpad scrolls in pixels. This many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// The system's event loop. Getting it first shows, before any match starts, that there is a screen.
pub struct Desktop(EventLoop<()>);

impl Desktop {
    pub fn connect() -> anyhow::Result<Self> {
        let hint = "cannot open a window; with no display, use `serve`, `bot`, `lab` or `simulate`";
        EventLoop::new().map(Desktop).context(hint)
    }

    /// Shows the match until the pilot leaves it or its time is up.
    pub fn run(self, title: &str, side: WindowSide, overlays: bool) -> anyhow::Result<()> {
        let mut app = App {
            title,
            deck: FlightDeck::new(side, overlays),
            display: None,
            failure: None,
        };
        self.0.run_app(&mut app)?;
        app.failure.map_or(Ok(()), Err)
    }
}

struct App<'a> {
    title: &'a str,
    deck: FlightDeck,
    display: Option<Display>,
    failure: Option<anyhow::Error>,
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let window = match self.display.take() {
            Some(lost) => Arc::clone(&lost.window),
            None => {
                let size = winit::dpi::LogicalSize::new(LAYOUT_SIZE.y * 16.0 / 9.0, LAYOUT_SIZE.y);
                let attributes = Window::default_attributes()
                    .with_title(self.title)
                    .with_inner_size(size);
                Arc::new(
                    event_loop
                        .create_window(attributes)
                        .context("cannot open a window")?,
                )
            }
        };
        window.request_redraw();
        self.display = Some(Display::new(window, event_loop.owned_display_handle())?);
        Ok(())
    }

    fn press(&mut self, window: &Window, button: Button, state: ElementState) {
        if !state.is_pressed() {
            return self.deck.release(button);
        }
        self.deck.press(button);
        if self.deck.is_leaving() {
            hold_pointer(window, false);
        } else if matches!(button, Button::Mouse(_)) {
            hold_pointer(window, true);
        }
    }
}

/// Keeps the pointer in the window, where a click cannot land on something else.
fn hold_pointer(window: &Window, is_held: bool) {
    // macOS cannot confine a pointer. It steers there all the same.
    let _ = window.set_cursor_grab(if is_held {
        CursorGrabMode::Confined
    } else {
        CursorGrabMode::None
    });
    window.set_cursor_visible(!is_held);
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.failure = self.open(event_loop).err();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(display) = &mut self.display else {
            return;
        };
        let window = &*Arc::clone(&display.window);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested if display.is_lost() => {
                self.failure = self.open(event_loop).err()
            }
            WindowEvent::RedrawRequested => {
                display.draw(|painter| self.deck.compose(painter));
            }
            WindowEvent::Focused(false) => {
                self.deck.controls().release_all();
                hold_pointer(window, false);
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => {
                if let PhysicalKey::Code(code) = event.physical_key {
                    self.press(window, Button::Key(code), event.state);
                }
            }
            WindowEvent::MouseInput { button, state, .. } => {
                self.press(window, Button::Mouse(button), state)
            }
            WindowEvent::CursorMoved { position, .. }
                if window.has_focus() && !self.deck.is_leaving() =>
            {
                let half = glam::Vec2::from(<[f32; 2]>::from(window.inner_size())) / 2.0;
                let offset =
                    glam::Vec2::new(position.x as f32 - half.x, half.y - position.y as f32);
                self.deck.controls().move_pointer(offset / half.y.max(1.0));
            }
            WindowEvent::CursorLeft { .. } => self.deck.controls().let_pointer_go(),
            WindowEvent::MouseWheel { delta, .. } => self.deck.controls().turn_wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            _ => {}
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: winit::event::StartCause) {
        if let (winit::event::StartCause::ResumeTimeReached { .. }, Some(display)) =
            (cause, &self.display)
        {
            display.window.request_redraw();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.failure.is_some() || self.deck.is_done() {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + HIDDEN_POLL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the connection to the display does.
        self.display = None;
    }
}
