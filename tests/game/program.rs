//! Runs the real binary, in a folder of its own.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use tempfile::TempDir;

/// A process that is killed if its test ends first.
pub struct Guard(pub Child);

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Program {
    pub process: Guard,
    log: BufReader<ChildStderr>,
    folder: TempDir,
}

pub struct Outcome {
    pub succeeded: bool,
    pub output: String,
    pub log: String,
    /// `Null` if none was written.
    pub report: Value,
    pub folder: TempDir,
}

impl Program {
    /// `words` are parted by spaces. It is always asked for a report.
    pub fn start(words: &str) -> Program {
        Program::start_on(None, words)
    }

    pub fn start_on(display: Option<&str>, words: &str) -> Program {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_lightlag"));
        command
            .args(words.split(' '))
            .args(["--report", "report.json"])
            .current_dir(&folder)
            .env("LIGHTLAG_HOME", folder.path());
        command
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("DISPLAY")
            .envs(display.map(|display| ("DISPLAY", display)));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Program {
            log: BufReader::new(child.stderr.take().unwrap()),
            process: Guard(child),
            folder,
        }
    }

    /// Waits for a line of the log that has `words` in it, and returns what follows them.
    pub fn await_log(&mut self, words: &str) -> String {
        let mut lines = (&mut self.log).lines().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.split_once(words)?.1.to_owned()));
        rest.unwrap_or_else(|| panic!("it ended without saying `{words}`"))
    }

    pub fn address(&mut self) -> String {
        self.await_log("listening on ")
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.process.0.id());
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn finish(mut self) -> Outcome {
        let (mut output, mut log) = (String::new(), String::new());
        self.process
            .0
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut output)
            .unwrap();
        self.log.read_to_string(&mut log).unwrap();
        let succeeded = self.process.0.wait().unwrap().success();
        let report = std::fs::read(self.folder.path().join("report.json"));
        let report = report.map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap());
        Outcome {
            succeeded,
            output,
            log,
            report,
            folder: self.folder,
        }
    }

    /// Finishes, and must have gone well.
    #[track_caller]
    pub fn succeed(self) -> Outcome {
        let outcome = self.finish();
        assert!(outcome.succeeded, "{}", outcome.log);
        outcome
    }
}

/// Each pilot of `report` flew for `seconds_min` or more, in the world that `host` had.
#[track_caller]
pub fn assert_pilots_agree(report: &Value, host: &Value, seconds_min: usize) {
    let pilots = report["pilots"].as_array().unwrap();
    assert!(!pilots.is_empty());
    for pilot in pilots {
        let checksums = pilot["checksums"].as_object().unwrap();
        assert!(
            checksums.len() >= seconds_min && pilot["join_ms"].is_number(),
            "{pilot}"
        );
        assert!(
            checksums
                .iter()
                .all(|(tick, checksum)| host["checksums"][tick] == *checksum),
            "{pilot}"
        );
        assert!(
            ["desyncs", "disconnects", "presses_lost"]
                .iter()
                .all(|count| pilot[count] == 0),
            "{pilot}"
        );
    }
}
