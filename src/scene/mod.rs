//! What is seen at an instant.
mod smoothing;
pub use smoothing::{Offset, Smoothing};
