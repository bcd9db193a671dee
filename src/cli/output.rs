//! Where results go: files, the terminal and the log of desyncs.

use crate::lab::{LinkedPilot, Report, table};
use crate::net::Simulation;
use crate::runtime::Home;
use crate::sim::World;
use anyhow::Context;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A line on standard error. A server outlives its terminal, so failing to write is no fault.
pub fn log(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn print_table(report: &Report) {
    // A closed pipe means that the reader has seen enough.
    let _ = writeln!(std::io::stdout(), "{}", table(report));
}

/// A file that will be written when a run ends, if the user named one.
pub struct Destination(Option<PathBuf>);

impl Destination {
    /// Finds out now, not after the run, whether the file can be written. What it holds is kept.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        if let Some(path) = path {
            let folder = path
                .parent()
                .filter(|folder| *folder != Path::new(""))
                .unwrap_or(Path::new("."));
            let probe = match path.metadata() {
                Err(_) => tempfile::tempfile_in(folder).map(drop),
                // Opening a pipe would be felt at its other end.
                Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
                Ok(_) => std::fs::File::options().append(true).open(path).map(drop),
            };
            probe.with_context(|| cannot_write(path))?;
        }
        Ok(Destination(path.map(Path::to_owned)))
    }

    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn write(&self, text: impl FnOnce() -> String) -> anyhow::Result<()> {
        let Some(path) = &self.0 else { return Ok(()) };
        std::fs::write(path, text()).with_context(|| cannot_write(path))
    }

    pub fn write_report(&self, report: &Report) -> anyhow::Result<()> {
        self.write(|| {
            serde_json::to_string_pretty(report).expect("plain data always encodes") + "\n"
        })
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Reports the desyncs that this pilot has had repaired since the last call.
pub fn log_desyncs(linked: &mut LinkedPilot) {
    for desync in linked.client.cockpit_mut().desyncs.drain(..) {
        let noted = match Home::find().and_then(|home| home.log_desync(World::VERSION, &desync)) {
            Ok(path) => format!("noted in {}", path.display()),
            Err(error) => format!("not noted: {error}"),
        };
        log(&format!(
            "repaired a desync at tick {}: {} ({noted})",
            desync.tick, desync.field
        ));
    }
}
