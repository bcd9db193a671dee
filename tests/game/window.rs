//! Real windows on a virtual screen, flown by scripted keys. `scripts/test` installs what this needs.

use crate::program::{Guard, Program, assert_pilots_agree};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Software rendering on a busy machine is slow, so each sight is waited for, for up to this long.
const PATIENCE: Duration = Duration::from_secs(40);
const WIDTH: usize = 800;
const HEIGHT: usize = 450;

struct Screen {
    _server: Guard,
    display: String,
}

impl Screen {
    fn new() -> Screen {
        let mut command = Command::new("Xvfb");
        command
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 2100x800x24".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Guard(command.spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Screen {
            _server: server,
            display: format!(":{number}"),
        }
    }

    fn run(&self, tool: &str, words: &str) -> Vec<u8> {
        let output = Command::new("timeout")
            .args(["60", tool])
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{tool} {words}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    /// Finds a program's window, and gives it a small place of its own.
    fn window(&self, program: &Program, x: usize) -> Window<'_> {
        let found = self.run(
            "xdotool",
            &format!(
                "search --sync --onlyvisible --pid {}",
                program.process.0.id()
            ),
        );
        let window = Window {
            screen: self,
            id: String::from_utf8(found).unwrap().trim().to_owned(),
        };
        window.tell(&format!(
            "windowsize {} {WIDTH} {HEIGHT} windowmove {0} {x} 0",
            window.id
        ));
        window
    }
}

struct Window<'a> {
    screen: &'a Screen,
    id: String,
}

/// A part of the picture, as shares of its width and height.
type Area = (std::ops::Range<f32>, std::ops::Range<f32>);

const GREEN: [u8; 3] = [70, 215, 135];
const AMBER: [u8; 3] = [255, 184, 60];
const BLUE: [u8; 3] = [86, 180, 240];
const RED: [u8; 3] = [255, 92, 80];
const GAUGES: Area = (0.3..0.44, 0.9..0.97);
const NOTICE: Area = (0.35..0.65, 0.14..0.2);

impl Window<'_> {
    fn tell(&self, words: &str) {
        self.screen.run("xdotool", words);
    }

    fn keys(&self, words: &str) {
        self.tell(&format!("windowfocus --sync {} {words}", self.id));
    }

    /// How many pixels of an area are near a colour.
    fn count(&self, (across, down): &Area, colour: [u8; 3]) -> usize {
        let dump = self.screen.run("xwd", &format!("-silent -id {}", self.id));
        let pixels = dump[dump.len() - 4 * WIDTH * HEIGHT..].as_chunks::<4>().0;
        let is_inside = |index: usize| {
            across.contains(&((index % WIDTH) as f32 / WIDTH as f32))
                && down.contains(&((index / WIDTH) as f32 / HEIGHT as f32))
        };
        let is_near = |[blue, green, red, _]: [u8; 4]| {
            [red, green, blue]
                .into_iter()
                .zip(colour)
                .all(|(a, b)| a.abs_diff(b) < 45)
        };
        (0..)
            .zip(pixels)
            .filter(|&(index, &pixel)| is_inside(index) && is_near(pixel))
            .count()
    }

    #[track_caller]
    fn await_sight(&self, what: &str, area: &Area, colour: [u8; 3], is_there: bool) {
        let began = Instant::now();
        while (self.count(area, colour) >= 15) != is_there {
            assert!(
                began.elapsed() < PATIENCE,
                "{what} never {}",
                if is_there { "came" } else { "went" }
            );
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// A key brings something into the picture, and takes it away again.
    #[track_caller]
    fn assert_toggles(&self, key: &str, area: &Area, colour: [u8; 3]) {
        for is_there in [true, false] {
            self.keys(&format!("key {key}"));
            self.await_sight(key, area, colour, is_there);
        }
    }
}

#[test]
fn two_windows_fly_one_match_over_a_modem() {
    let screen = Screen::new();
    let start = |words: &str| Program::start_on(Some(&screen.display), words);
    let mut host = start("host melee --craft 0 --listen 127.0.0.1:0 --seconds 600");
    let guest = start(&format!(
        "join {} --link modem --callsign Ada --seconds 600",
        host.address()
    ));
    let windows = [screen.window(&host, 0), screen.window(&guest, 1000)];
    host.await_log("\"Ada\" joined");
    for window in &windows {
        window.await_sight("the shield gauge", &GAUGES, BLUE, true);
        window.await_sight("the progress bar", &(0.4..0.6, 0.19..0.25), BLUE, false);
        window.keys("key 3 key t keydown Left keydown d keydown space sleep 2 keyup Left keyup d keyup space");
    }

    let window = &windows[1];
    window.assert_toggles("F1", &(0.2..0.35, 0.33..0.68), AMBER);
    window.assert_toggles("F3", &(0.0..0.22, 0.15..0.33), GREEN);
    window.assert_toggles("F4", &(0.3..0.5, 0.02..0.06), GREEN);
    window.assert_toggles("F5", &(0.84..1.0, 0.92..0.97), AMBER);
    window.assert_toggles("F6", &(0.84..1.0, 0.92..0.97), AMBER);
    window.assert_toggles("F8", &(0.25..0.75, 0.8..0.98), [255, 122, 227]);
    window.assert_toggles("F9", &(0.0..0.05, 0.72..0.85), AMBER);
    window.keys("key F2 key v key Tab key Tab key F7");

    // No size of window, and no window at all, may stall the match.
    for words in [
        "windowsize {} 1 1",
        "windowsize {} 2000 40",
        "windowunmap {} sleep 4 windowmap {}",
    ] {
        windows[0].tell(&format!(
            "{} sleep 0.5",
            words.replace("{}", &windows[0].id)
        ));
    }
    windows[0].keys("key Escape sleep 0.3 keydown Escape");
    let (host, guest) = (host.succeed(), guest.succeed());
    assert!(
        guest.log.contains("the host ended the match"),
        "{}",
        guest.log
    );
    assert_eq!(guest.report["pilots"][0]["link"], "modem-slow");
    for report in [&host.report, &guest.report] {
        assert_pilots_agree(report, &host.report, 8);
        let pilot = &report["pilots"][0];
        assert!(
            pilot["shots"].as_u64() >= Some(5)
                && pilot["presses"].as_u64() >= Some(1)
                && pilot["frozen_ms"] == 0.0,
            "{pilot}"
        );
    }
}

#[test]
fn a_pilot_is_told_when_the_link_is_lost() {
    let screen = Screen::new();
    let mut server = Program::start("serve melee --craft 0 --listen 127.0.0.1:0 --seconds 600");
    let guest = Program::start_on(
        Some(&screen.display),
        &format!("join {} --seconds 600", server.address()),
    );
    let window = screen.window(&guest, 0);
    window.await_sight("the shield gauge", &GAUGES, BLUE, true);
    window.keys("key 1");
    for (signal, is_lost) in [("STOP", true), ("CONT", false)] {
        server.signal(signal);
        window.await_sight("the warning", &NOTICE, RED, is_lost);
    }
    guest.signal("TERM");
    server.await_log("left");
    assert_eq!(guest.succeed().report["pilots"][0]["disconnects"], 0);
}
