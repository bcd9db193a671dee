//! The real game on hard links, in virtual time. The full table is the `netcode` benchmark's.

use lightlag::lab::{Experiment, Hunter, PilotPlan, Report, Sticks};
use lightlag::net::link::Profile;
use lightlag::sim::{Rules, Visitor};
use std::time::Duration;

fn experiment(pilots: usize, craft: usize, link: Profile) -> Experiment {
    Experiment {
        rules: Rules {
            craft,
            seed: 1,
            ..lightlag::content::mission("melee").unwrap()
        },
        pilots: (0..pilots)
            .map(|pilot| PilotPlan::new(Sticks::Synthetic.deal(pilot, 1), link))
            .collect(),
        host_link: Profile::DIRECT,
    }
}

#[track_caller]
fn assert_clean(report: &Report) {
    let (compared, differing) = report.checksums_compared_and_differing();
    assert!(compared > 10 * report.pilots.len() && differing == 0);
    for pilot in &report.pilots {
        assert_eq!(
            (
                pilot.desyncs,
                pilot.disconnects,
                pilot.presses_lost,
                pilot.frozen_ms
            ),
            (0, 0, 0, 0.0)
        );
    }
}

#[test]
fn eight_pilots_share_a_modem_and_the_size_of_the_battle_costs_nothing() {
    let [small, large] = [8, 200].map(|craft| experiment(8, craft, Profile::MODEM).run(60));
    for (small, large) in small.pilots.iter().zip(&large.pilots) {
        assert!((small.down_bytes_per_s / large.down_bytes_per_s - 1.0).abs() < 0.05);
        assert!(
            large.down_bytes_per_s < 1750.0
                && large.horizon_ms.p50 < 400.0
                && large.throttled_share == 0.0,
            "{large:?}"
        );
    }
    assert_clean(&small);
    assert_clean(&large);
    assert!(large.kills > 100);
}

#[test]
fn the_stand_in_for_real_hands_is_no_cheaper_to_send() {
    // Real hands average 28 bytes a second. Each pilot here is paid for twice: once as repair.
    let [few, many] = [2, 12]
        .map(|pilots| experiment(pilots, 0, Profile::MODEM).run(30).pilots[0].down_bytes_per_s);
    assert!((many - few) / 10.0 / 2.0 > 29.0, "{few} and {many}");
}

#[test]
fn a_seed_repeats_a_whole_run() {
    let run = || Report {
        seconds: 0.0,
        ..experiment(3, 8, Profile::MODEM_BAD).run(20)
    };
    assert_eq!(run(), run());
}

#[test]
fn smoothing_hides_the_warp_of_a_bad_modem() {
    // The stand-in never stops easing, which is harder to smooth than any recorded hand.
    let report = experiment(6, 8, Profile::MODEM_BAD).run(60);
    assert_clean(&report);
    for pilot in &report.pilots {
        assert!(
            pilot.warp_m.raw_p99 > 1.0 && pilot.warp_m.shown_p99 < pilot.warp_m.raw_p99 / 8.0,
            "{:?}",
            pilot.warp_m
        );
        assert!(
            pilot.error_m.shown_p95 < 1.5 * pilot.error_m.raw_p95 && pilot.view_jump_deg <= 0.1,
            "{:?}",
            pilot.error_m
        );
    }
}

#[test]
fn a_stick_of_white_noise_is_held_to_its_budget() {
    let run = |sticks: Sticks| {
        let mut experiment = experiment(4, 0, Profile::MODEM);
        experiment.pilots[3] = PilotPlan::new(sticks.deal(3, 1), Profile::MODEM);
        experiment.run(30)
    };
    let (calm, noisy) = (run(Sticks::Synthetic), run(Sticks::Noise));
    assert_clean(&noisy);
    assert!(noisy.pilots[3].throttled_share > 0.8 && noisy.pilots[3].view_error_deg < 10.0);
    assert!(noisy.pilots[0].down_bytes_per_s < calm.pilots[0].down_bytes_per_s + 60.0);
}

#[test]
fn a_hunter_on_a_bad_modem_hits_more_with_fair_gunnery() {
    let hit_rate = |link, lag_compensation_ms| {
        let mut experiment = experiment(6, 0, Profile::LAN);
        experiment.rules.lag_compensation_ms = lag_compensation_ms;
        experiment.pilots[0] = PilotPlan::new(Hunter::default(), link);
        let hunter = experiment.run(240).pilots.swap_remove(0);
        hunter.hits as f64 / hunter.shots as f64
    };
    let (fair, unaided) = (
        hit_rate(Profile::MODEM_BAD, 800.0),
        hit_rate(Profile::MODEM_BAD, 0.0),
    );
    let on_lan = hit_rate(Profile::LAN, 800.0);
    assert!(
        fair > unaided + 0.03 && fair > 0.8 * on_lan,
        "{fair}, against {unaided} and {on_lan}"
    );
}

#[test]
fn a_desync_in_a_battle_is_repaired_and_reported() {
    struct Cheat;

    impl Visitor for Cheat {
        fn field(&mut self, name: &'static str, value: i64, _: i64) -> i64 {
            value + i64::from(name == "kills")
        }
    }

    let mut lab = experiment(2, 30, Profile::LAN).start();
    while lab.network.stations[0]
        .linked
        .client
        .worlds()
        .is_none_or(|worlds| worlds.confirmed().tick().0 < 300)
    {
        lab.run_until(lab.now() + Duration::from_millis(1));
    }
    lab.network.stations[0]
        .linked
        .client
        .tamper(|world| world.visit(&mut Cheat));
    lab.run_until(Duration::from_secs(10));
    let [desync] = &lab.network.stations[0].linked.client.cockpit().desyncs[..] else {
        panic!("not one desync")
    };
    assert!(
        desync.tick.0 == 360 && desync.field.starts_with("craft[0].kills"),
        "{desync:?}"
    );
    let report = lab.report();
    assert_eq!(
        (
            report.checksums_compared_and_differing().1,
            report.pilots[0].frozen_ms
        ),
        (1, 0.0)
    );
    assert_eq!(
        report.pilots[0].checksums.get(&540),
        report.checksums.get(&540)
    );
}
