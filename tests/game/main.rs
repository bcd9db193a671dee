//! The whole game, through the library and through the binary.

mod architecture;
mod commands;
mod determinism;
mod lab;
mod program;
#[cfg(all(feature = "client", target_os = "linux"))]
mod window;
