//! The command line. Each command gathers its parts from the other modules and runs them.

mod args;
mod offline;
mod online;
mod output;
#[cfg(feature = "client")]
mod windowed;

use args::{Cli, Command};
use clap::Parser;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    match run(Cli::parse().into_command()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::log(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        #[cfg(feature = "client")]
        Command::Fly(args) => windowed::fly(&args),
        #[cfg(feature = "client")]
        Command::Host(args) => windowed::host(&args),
        #[cfg(feature = "client")]
        Command::Join(args) => windowed::join(&args),
        #[cfg(not(feature = "client"))]
        Command::Fly(_) | Command::Host(_) | Command::Join(_) => {
            anyhow::bail!(
                "this build has no window; use `serve`, `bot`, `lab` or `simulate`, or build with the `client` feature"
            )
        }
        Command::Serve(args) => args.threads.run(|| online::serve(&args)),
        Command::Bot(args) => online::bot(&args),
        Command::Lab(args) => offline::lab(&args),
        Command::Simulate(args) => args.threads.run(|| offline::simulate(&args)),
    }
}
