//! The real world: sockets, the clock, signals and the user's folder. It runs `net`'s two ends and
//! knows nothing of what they carry.

mod calling;
mod home;
mod hosting;
mod listener;

pub use calling::{call, resolve};
pub use home::Home;
pub use hosting::host;
pub use listener::listen;

use std::time::{Duration, Instant};

/// The port used when none is named.
pub const PORT: u16 = 28_800;
/// Datagrams taken in before the clock is looked at again, so that a flood cannot stop it.
const BATCH: usize = 256;

/// Monotonic time since the match began here. Copies tell the same time on any thread.
#[derive(Clone, Copy)]
pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Clock(Instant::now())
    }

    pub fn now(self) -> Duration {
        self.0.elapsed()
    }

    async fn reach(self, time: Duration) {
        // Tokio's timers round up to a millisecond, even for a time that has passed.
        if time > self.now() {
            tokio::time::sleep_until((self.0 + time).into()).await;
        } else {
            tokio::task::yield_now().await;
        }
    }
}

pub fn random_seed() -> std::io::Result<u64> {
    getrandom::u64()
        .map_err(|error| std::io::Error::other(format!("no source of randomness: {error}")))
}

/// Runs `work` on this thread. Its argument turns true on Ctrl-C or SIGTERM.
fn block_on<T>(
    work: impl AsyncFnOnce(&std::cell::Cell<bool>) -> std::io::Result<T>,
) -> std::io::Result<T> {
    let is_interrupted = std::cell::Cell::new(false);
    let watch = async {
        interruption().await?;
        is_interrupted.set(true);
        std::future::pending().await
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        tokio::select! {
            biased;
            failed = watch => failed,
            done = work(&is_interrupted) => done,
        }
    })
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn interruption() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
