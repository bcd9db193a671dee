//! Measures the netcode in the lab, and prints the tables of `docs/netcode.md`.
//!
//! `cargo bench --bench netcode -- [--stick PATH] [--seeds N] [PART...]`

mod gunnery;
mod input_cost;
mod links;
#[cfg(feature = "peers")]
mod peers;

use clap::Parser;
use lightlag::lab::{Playback, Sticks};
use lightlag::sim::Input;
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(Parser)]
struct Options {
    /// Run only the tables and cases whose names contain one of these
    parts: Vec<String>,
    /// A recording, a folder of them, or `synthetic`
    #[arg(long, default_value = "synthetic")]
    stick: PathBuf,
    #[arg(long, default_value_t = 3)]
    seeds: u64,
    /// Virtual seconds in each run
    #[arg(long, default_value_t = 300)]
    seconds: u64,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|part| name.contains(part))
    }

    /// The recordings by kind, which is the part of a file's name before its first hyphen.
    fn kinds_of_stick(&self) -> anyhow::Result<Vec<(String, Sticks)>> {
        if !self.stick.is_dir() {
            return Ok(vec![(
                self.stick.display().to_string(),
                Sticks::named(&self.stick)?,
            )]);
        }
        let Sticks::Recorded(mut all) = Sticks::named(&self.stick)? else {
            unreachable!("a folder holds recordings")
        };
        let kind = |name: &str| name.split('-').next().unwrap_or(name).to_owned();
        all.sort_by_key(|recording| kind(recording.name()));
        let kinds = all.chunk_by(|a, b| kind(a.name()) == kind(b.name()));
        Ok(kinds
            .map(|same| (kind(same[0].name()), Sticks::Recorded(same.to_vec())))
            .collect())
    }
}

fn main() -> anyhow::Result<()> {
    let options = &Options::parse();
    let sticks = &Sticks::named(&options.stick)?;
    if options.wants("input") {
        input_cost::print(options, sticks)?;
    }
    links::print(options, sticks);
    if options.wants("gunnery") {
        gunnery::print(options, sticks)?;
    }
    #[cfg(feature = "peers")]
    if options.wants("peers") {
        peers::print(options, sticks);
    }
    Ok(())
}

/// Runs `job` for each of `items` on every core. Time is virtual, so they cannot disturb each other.
fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.into_iter().enumerate().collect::<Vec<_>>());
    let take = || queue.lock().unwrap().pop();
    let work = || {
        std::iter::from_fn(take)
            .map(|(place, item)| (place, job(item)))
            .collect::<Vec<_>>()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A recording as the levels that a client would send.
fn levels(playback: Playback) -> impl Iterator<Item = Input> {
    playback.scan(Input::default(), |last, wish| {
        *last = Input {
            axes: last.axes.follow(wish.stick),
            fire: wish.fire,
            lag: 0,
            press: wish.press,
        };
        Some(*last)
    })
}

fn print_heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}
