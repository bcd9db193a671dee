//! The HUD and the overlays, painted with egui. It sees a scene and plain views, never a world.

mod gauges;
mod held_replay;
mod keys;
mod legend;
mod net_graph;
mod notices;
mod radar;
mod scores;
mod sights;
mod style;
mod tick_strip;

use crate::scene::{Scene, Viewpoint};
use crate::view::{KillLine, LinkView, ReplayView, Score, Status};
use style::Canvas;

/// The layout is drawn for a window at least this large, in points, and scaled to fit others.
pub const LAYOUT_SIZE: egui::Vec2 = egui::vec2(1180.0, 720.0);

/// What the pilot has switched on.
#[derive(Clone, Copy)]
pub struct Switches {
    pub viewpoint: Viewpoint,
    pub keys: bool,
    pub scores: bool,
    pub is_leaving: bool,
    pub ghosts: bool,
    pub net_graph: bool,
    pub tick_strip: bool,
    pub legend: bool,
    pub smoothing: bool,
    pub prediction: bool,
    /// A replay is held, or is awaited.
    pub hold_replay: bool,
}

impl Switches {
    pub fn new(overlays: bool) -> Self {
        Switches {
            viewpoint: Viewpoint::Chase,
            keys: false,
            scores: false,
            is_leaving: false,
            ghosts: overlays,
            net_graph: overlays,
            tick_strip: overlays,
            legend: overlays,
            smoothing: true,
            prediction: true,
            hold_replay: false,
        }
    }
}

/// All that one picture's HUD shows.
pub struct Screen<'a> {
    pub scene: &'a Scene,
    pub switches: Switches,
    pub status: &'a Status,
    pub link: &'a LinkView,
    /// In the order of their craft's ids.
    pub scores: &'a [Score],
    pub kills: &'a [KillLine],
    pub replay: Option<ReplayView>,
    /// Where the pointer is while it steers, in half-heights from the middle.
    pub pointer: Option<glam::Vec2>,
}

pub fn paint(painter: &egui::Painter, screen: &Screen) {
    let canvas = &Canvas::new(painter);
    let Screen {
        scene, switches, ..
    } = screen;
    if let Some(instruments) = &scene.instruments {
        sights::paint(canvas, screen, instruments);
        gauges::paint(canvas, screen, instruments);
        radar::paint(canvas, &scene.camera, instruments);
    }
    scores::paint(canvas, screen);
    if switches.net_graph {
        net_graph::paint(canvas, screen.link);
    }
    if switches.tick_strip && screen.replay.is_none() {
        tick_strip::paint(canvas, screen.link);
    }
    if switches.legend {
        legend::paint(canvas, screen);
    }
    if let Some(replay) = &screen.replay {
        held_replay::paint(canvas, replay);
    }
    notices::paint(canvas, screen);
    if switches.scores {
        scores::paint_all(canvas, screen.scores);
    }
    if switches.keys {
        keys::paint(canvas);
    }
}
