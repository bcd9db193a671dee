//! Samples over a sliding span of time.

use std::collections::VecDeque;

/// Each sample's time and value, oldest first.
#[derive(Default)]
pub struct Recent(VecDeque<(f64, f64)>);

impl Recent {
    /// Adds a value, and forgets those more than `seconds` old.
    pub fn add(&mut self, now: f64, value: f64, seconds: f64) {
        self.0.push_back((now, value));
        self.0.retain(|(at, _)| now - at <= seconds);
    }

    pub fn newest_first(&self) -> impl Iterator<Item = f64> {
        self.0.iter().rev().map(|&(_, value)| value)
    }

    pub fn largest_first(&self) -> Vec<f64> {
        let mut sorted: Vec<f64> = self.newest_first().collect();
        sorted.sort_unstable_by(|a, b| b.total_cmp(a));
        sorted
    }
}
