//! One direction of an emulated link: a queue, a rate, a delay, and bad luck.

use super::Profile;
use crate::net::limits::DATAGRAM_OVERHEAD_BYTES;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

/// What would wait longer than this for the line is dropped.
const QUEUE: Duration = Duration::from_secs(1);

/// Carries datagrams, each with a label of type `T`.
pub struct Line<T = ()> {
    pub profile: Profile,
    random: fastrand::Rng,
    free_at: Duration,
    is_losing: bool,
    /// The present stall, or the next.
    stall: Range<Duration>,
    /// By arrival, then by order of sending.
    in_flight: BTreeMap<(Duration, u64), (T, Vec<u8>)>,
    count: u64,
    bytes_offered: u64,
}

impl<T: Clone> Line<T> {
    pub fn new(profile: Profile, seed: u64) -> Self {
        Line {
            profile,
            random: fastrand::Rng::with_seed(seed),
            free_at: Duration::ZERO,
            is_losing: false,
            stall: Duration::ZERO..Duration::ZERO,
            in_flight: BTreeMap::new(),
            count: 0,
            bytes_offered: 0,
        }
    }

    /// All that was sent into this line, delivered or not, with each datagram's overhead.
    pub fn bytes_offered(&self) -> u64 {
        self.bytes_offered
    }

    pub fn send(&mut self, now: Duration, label: T, datagram: Vec<u8>) {
        let bytes = datagram.len() + DATAGRAM_OVERHEAD_BYTES;
        self.bytes_offered += bytes as u64;
        let seconds = self
            .profile
            .bits_per_second
            .map_or(0.0, |rate| 8.0 * bytes as f64 / rate);
        let leaves_at = self.free_at.max(now) + Duration::from_secs_f64(seconds);
        if self.free_at > now && leaves_at > now + QUEUE {
            return;
        }
        self.free_at = leaves_at;
        if self.loses() {
            return;
        }
        if self.random.f64() < self.profile.doubled {
            self.launch(leaves_at, label.clone(), datagram.clone());
        }
        self.launch(leaves_at, label, datagram);
    }

    /// When the next datagram arrives.
    pub fn deadline(&self) -> Option<Duration> {
        self.in_flight.first_key_value().map(|(&(at, _), _)| at)
    }

    pub fn receive(&mut self, now: Duration) -> Option<(T, Vec<u8>)> {
        self.in_flight
            .first_entry()
            .filter(|first| first.key().0 <= now)
            .map(|first| first.remove())
    }

    fn loses(&mut self) -> bool {
        let loss = self.profile.loss;
        let chance = match self.profile.loss_run {
            None => loss,
            Some(run) if self.is_losing => 1.0 - 1.0 / run,
            Some(run) => loss / (1.0 - loss) / run,
        };
        self.is_losing = self.random.f64() < chance;
        self.is_losing
    }

    fn launch(&mut self, leaves_at: Duration, label: T, datagram: Vec<u8>) {
        let Profile {
            round_trip, jitter, ..
        } = self.profile;
        let delay =
            (round_trip / 2 + jitter.mul_f64(2.0 * self.random.f64())).saturating_sub(jitter);
        let mut arrives_at = leaves_at + delay;
        if let Some((length, every)) = self.profile.stall {
            while self.stall.end <= leaves_at {
                let start = self.stall.start + every.mul_f64(0.5 + self.random.f64());
                self.stall = start..start + length;
            }
            if self.stall.contains(&arrives_at) {
                arrives_at = self.stall.end;
            }
        }
        self.count += 1;
        self.in_flight
            .insert((arrives_at, self.count), (label, datagram));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends a datagram of `bytes` every `gap_ms`. Returns each arrival's number and delay in ms.
    fn carry(profile: Profile, count: u32, gap_ms: u32, bytes: usize) -> Vec<(u32, u128)> {
        let mut line = Line::new(profile, 1);
        let sent_at = |number: u32| Duration::from_millis((number * gap_ms).into());
        (0..count).for_each(|number| line.send(sent_at(number), number, vec![0; bytes]));
        std::iter::from_fn(|| {
            let at = line.deadline()?;
            line.receive(at)
                .map(|(number, _)| (number, (at - sent_at(number)).as_millis()))
        })
        .collect()
    }

    #[test]
    fn a_flooded_modem_carries_its_rate_and_queues_one_second() {
        let lossless = Profile {
            loss: 0.0,
            ..Profile::MODEM
        };
        let arrivals = carry(lossless, 1000, 10, 100 - DATAGRAM_OVERHEAD_BYTES);
        // Ten seconds of sending and one of queue, at 36 datagrams a second.
        assert!((390..=396).contains(&arrivals.len()), "{}", arrivals.len());
        assert!(
            (1050..=1120).contains(&arrivals[380].1),
            "{:?}",
            arrivals[380]
        );
    }

    #[test]
    fn a_bad_modem_loses_doubles_and_reorders() {
        let arrivals = carry(Profile::MODEM_BAD, 20_000, 30, 1);
        let distinct: std::collections::BTreeSet<_> = arrivals.iter().map(|a| a.0).collect();
        assert!((15_800..16_200).contains(&distinct.len()));
        assert!((120..200).contains(&(arrivals.len() - distinct.len())));
        assert!(!arrivals.is_sorted_by_key(|a| a.0));
        assert!(arrivals.iter().all(|a| (170..=250).contains(&a.1)));
    }

    #[test]
    fn bad_wifi_stalls_and_loses_in_runs() {
        let mut arrivals = carry(Profile::WIFI_BAD, 50_000, 10, 1);
        arrivals.sort_unstable();
        let runs = arrivals
            .windows(2)
            .filter(|pair| pair[1].0 > pair[0].0 + 1)
            .count();
        let lost = 50_000 - arrivals.len();
        assert!((1200..1800).contains(&lost) && (3 * runs..5 * runs).contains(&lost));
        let stalls = arrivals
            .windows(2)
            .filter(|pair| pair[1].1 > pair[0].1 + 200)
            .count();
        assert!((85..130).contains(&stalls), "{stalls}");
    }
}
