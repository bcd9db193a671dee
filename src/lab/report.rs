//! The report that every command can write. `docs/commands.md` says what each field means.

use super::LinkedPilot;
use crate::frame::TICK_SECONDS;
use crate::session::BattleTally;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// Key tick to checksum, in hexadecimal.
type Checksums = BTreeMap<u64, String>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub ticks: u64,
    pub seconds: f64,
    pub checksums: Checksums,
    pub craft_mean: f64,
    pub projectiles_mean: f64,
    pub kills: u64,
    pub pilots: Vec<PilotReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PilotReport {
    pub link: String,
    /// `None` for a pilot who never had control.
    pub join_ms: Option<f64>,
    /// Why it was out of the match before the end, if it was.
    pub ended: Option<String>,
    pub checksums: Checksums,
    pub desyncs: u64,
    pub disconnects: u64,
    pub presses: u64,
    pub presses_lost: u64,
    pub frozen_ms: f64,
    pub recovery_ms: f64,
    pub late_input_share: f64,
    pub throttled_share: f64,
    pub out_of_order_frames: u64,
    pub snapshots: u64,
    pub horizon_ms: Horizon,
    pub up_bytes_per_s: f64,
    pub down_bytes_per_s: f64,
    pub warp_m: Warp,
    pub error_m: Error,
    pub view_jump_deg: f64,
    pub view_error_deg: f64,
    pub shots: u64,
    pub hits: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Horizon {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warp {
    pub raw_p99: f64,
    pub shown_p99: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Error {
    pub raw_p95: f64,
    pub shown_p95: f64,
}

fn checksums(battle: &BattleTally) -> Checksums {
    let all = battle.checksums.iter().flatten();
    all.map(|(tick, checksum)| (tick.0, format!("{checksum:016x}")))
        .collect()
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Report {
    pub fn new(battle: &BattleTally, wall_time: Duration) -> Self {
        Report {
            ticks: battle.ticks,
            seconds: wall_time.as_secs_f64(),
            checksums: checksums(battle),
            craft_mean: share(battle.craft_ticks, battle.ticks),
            projectiles_mean: share(battle.projectile_ticks, battle.ticks),
            kills: battle.kills,
            pilots: Vec::new(),
        }
    }

    /// For clients with no host at hand: the battle is as the one that saw most of it had it.
    pub fn of_clients(pilots: &[LinkedPilot], wall_time: Duration) -> Self {
        let battles = pilots
            .iter()
            .map(|linked| &linked.client.cockpit().hands.meter.battle);
        let fullest = battles.max_by_key(|battle| battle.ticks);
        Report::new(fullest.unwrap_or(&BattleTally::default()), wall_time).with_pilots(pilots)
    }

    #[must_use]
    pub fn with_pilots<'a>(self, pilots: impl IntoIterator<Item = &'a LinkedPilot>) -> Self {
        Report {
            pilots: pilots.into_iter().map(PilotReport::new).collect(),
            ..self
        }
    }

    /// How many of the pilots' checksums are for a tick that this report has, and how many of those
    /// differ from it.
    pub fn checksums_compared_and_differing(&self) -> (usize, usize) {
        let theirs = self.pilots.iter().flat_map(|pilot| &pilot.checksums);
        let compared =
            theirs.filter_map(|(tick, theirs)| Some(self.checksums.get(tick)? != theirs));
        compared.fold((0, 0), |(all, wrong), differs| {
            (all + 1, wrong + usize::from(differs))
        })
    }
}

impl PilotReport {
    fn new(linked: &LinkedPilot) -> Self {
        let (tally, meter) = (linked.client.tally(), &linked.client.cockpit().hands.meter);
        let traffic = linked.traffic();
        let (up_bytes_per_s, down_bytes_per_s) =
            traffic.rates_since(&linked.traffic_at_join().unwrap_or(traffic));
        let horizon = |quantile| meter.horizon_ticks.quantile(quantile) * TICK_SECONDS * 1000.0;
        PilotReport {
            link: linked.profile().to_string(),
            join_ms: tally.join.map(|seconds| seconds * 1000.0),
            ended: linked
                .client
                .ending()
                .filter(|ending| !ending.is_orderly())
                .map(ToString::to_string),
            checksums: checksums(&meter.battle),
            desyncs: tally.desyncs,
            disconnects: tally.disconnects,
            presses: tally.presses,
            presses_lost: tally.presses_lost,
            frozen_ms: tally.frozen * 1000.0,
            recovery_ms: tally.recovery * 1000.0,
            late_input_share: share(tally.late_ticks, tally.ticks),
            throttled_share: share(tally.throttled_ticks, tally.ticks),
            out_of_order_frames: tally.early_frames,
            snapshots: tally.snapshots,
            horizon_ms: Horizon {
                p50: horizon(0.5),
                p95: horizon(0.95),
                p99: horizon(0.99),
            },
            up_bytes_per_s,
            down_bytes_per_s,
            warp_m: Warp {
                raw_p99: meter.warp_raw_m.quantile(0.99),
                shown_p99: meter.warp_shown_m.quantile(0.99),
            },
            error_m: Error {
                raw_p95: meter.error_raw_m.quantile(0.95),
                shown_p95: meter.error_shown_m.quantile(0.95),
            },
            view_jump_deg: meter.view_jump_deg.into(),
            view_error_deg: meter.view_error_deg.quantile(0.999),
            shots: meter.shots,
            hits: meter.hits,
        }
    }
}
