//! The plain scheme: twenty packets a second, each repeating the one before, and a packet lost twice
//! is asked for again. It is given Lightlag's coded frames and wrapping, so only the repair differs.
//! Only the way down is modelled.

use super::{Case, Outcome, SECONDS, SETTLING_SECONDS, levels, time_of};
use lightlag::frame::TICKS_PER_SECOND;
use lightlag::lab::Sticks;
use lightlag::net::Input as _;
use lightlag::net::coding::Encoder;
use lightlag::net::limits::HORIZON_TICKS_MAX;
use lightlag::net::link::Line;
use std::collections::{BTreeMap, BTreeSet};

const TICKS_PER_PACKET: u64 = 3;
/// A packet's number, its tag, and where its frames belong.
const WRAPPING_BYTES: usize = 22;

pub fn run(case: &Case, sticks: &Sticks) -> Outcome {
    let sizes = packet_sizes(case.pilots, sticks);
    let (mut ages, mut bytes) = (Vec::new(), 0);
    let ask_again_after = case.link.round_trip.mul_f64(1.5);
    for pilot in 0..case.measured() as u64 {
        // A datagram's label is the packets whose frames it holds, or that it asks for.
        let (mut down, mut up) = (
            Line::<Vec<usize>>::new(case.link, pilot),
            Line::<usize>::new(case.link, !pilot),
        );
        let (mut held, mut asked, mut wanted, mut in_order) =
            (BTreeSet::new(), BTreeMap::new(), Vec::new(), 0);
        for tick in 1..SECONDS * TICKS_PER_SECOND {
            let now = time_of(tick);
            wanted.extend(std::iter::from_fn(|| up.receive(now)).map(|(packet, _)| packet));
            if tick % TICKS_PER_PACKET == 0 {
                let newest = (tick / TICKS_PER_PACKET) as usize - 1;
                let packets: Vec<_> = (newest.saturating_sub(1)..=newest)
                    .chain(wanted.pop())
                    .collect();
                let length =
                    WRAPPING_BYTES + packets.iter().map(|&packet| sizes[packet]).sum::<usize>();
                down.send(now, packets, vec![0; length]);
            }
            held.extend(std::iter::from_fn(|| down.receive(now)).flat_map(|(packets, _)| packets));
            in_order = (in_order..).find(|packet| !held.contains(packet)).unwrap();
            for missing in (in_order..held.last().copied().unwrap_or(0))
                .filter(|packet| !held.contains(packet))
                .take(8)
            {
                if asked
                    .get(&missing)
                    .is_none_or(|&at| now > at + ask_again_after)
                {
                    asked.insert(missing, now);
                    up.send(now, missing, vec![0; WRAPPING_BYTES]);
                }
            }
            if tick >= SETTLING_SECONDS * TICKS_PER_SECOND {
                ages.push(tick - in_order as u64 * TICKS_PER_PACKET);
            }
        }
        bytes += down.bytes_offered();
    }
    let frozen_share =
        ages.iter().filter(|&&age| age > HORIZON_TICKS_MAX).count() as f64 / ages.len() as f64;
    Outcome {
        bytes_down_per_s: bytes as f64 / (case.measured() as u64 * SECONDS) as f64,
        ages,
        frozen_share,
    }
}

fn packet_sizes(pilots: usize, sticks: &Sticks) -> Vec<usize> {
    let mut model = Default::default();
    let mut seats: Vec<_> = (0..pilots)
        .map(|pilot| (levels(sticks.deal(pilot, 1)), Default::default()))
        .collect();
    let mut size = |_| {
        let mut encoder = Encoder::default();
        for _ in 0..TICKS_PER_PACKET {
            for (inputs, history) in &mut seats {
                let _ = inputs
                    .next()
                    .unwrap_or_default()
                    .code(&mut encoder, &mut model, history);
            }
        }
        encoder.finish().len()
    };
    (0..SECONDS * TICKS_PER_SECOND / TICKS_PER_PACKET)
        .map(&mut size)
        .collect()
}
