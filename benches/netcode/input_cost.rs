//! What a pilot's input costs once it is coded.

use crate::{Options, levels, print_heading};
use lightlag::frame::TICKS_PER_SECOND;
use lightlag::lab::Sticks;
use lightlag::net::Input as _;
use lightlag::net::coding::Encoder;

const SEATS: usize = 16;

pub fn print(options: &Options, all: &Sticks) -> anyhow::Result<()> {
    print_heading(&["hands", "bytes a second, a pilot"]);
    let others = [
        ("all, mixed", all),
        ("built-in `synthetic`", &Sticks::Synthetic),
    ];
    let others = others.map(|(name, sticks)| (name.to_owned(), sticks.clone()));
    for (name, sticks) in options.kinds_of_stick()?.into_iter().chain(others) {
        println!(
            "| {name} | {:.1} |",
            bytes_per_second(&sticks, options.seconds)
        );
    }
    Ok(())
}

fn bytes_per_second(sticks: &Sticks, seconds: u64) -> f64 {
    let (mut encoder, mut model) = Default::default();
    let mut seats: Vec<_> = (0..SEATS)
        .map(|seat| (levels(sticks.deal(seat, 1)), Default::default()))
        .collect();
    for _ in 0..seconds * TICKS_PER_SECOND {
        for (inputs, history) in &mut seats {
            let _ = inputs
                .next()
                .unwrap_or_default()
                .code(&mut encoder, &mut model, history);
        }
    }
    Encoder::finish(encoder).len() as f64 / (SEATS as u64 * seconds) as f64
}
