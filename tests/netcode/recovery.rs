//! Outages, restarts, new addresses and desyncs.

use crate::field::{Field, seconds};
use crate::game::{Runner, Tag};
use lightlag::frame::{Control, Tick};
use lightlag::net::link::Profile;
use lightlag::net::{Ending, Farewell, HostEvent, Identity, Phase, Simulation};

/// A world whose snapshot takes about `bytes`.
fn cluttered(bytes: usize) -> Tag {
    let (mut world, mut random) = (Tag::default(), fastrand::Rng::with_seed(1));
    world.runners.insert(
        200,
        Runner {
            name: std::iter::repeat_with(|| random.char('!'..='~'))
                .take(bytes * 6 / 5)
                .collect(),
            ..Runner::default()
        },
    );
    world
}

#[test]
fn a_blackout_costs_only_its_own_pilot() {
    let run = |has_blackout: bool| {
        let mut field = Field::new(&[Profile::BROADBAND, Profile::MODEM_BAD]);
        field.run(15.0);
        field.black_out(1, if has_blackout { 20.0 } else { 0.0 });
        (field.horizon_ms_over(0, 30.0), field)
    };
    let ((calm_ms, _), (horizon_ms, field)) = (run(false), run(true));
    assert_eq!((horizon_ms, field.tally(0).frozen), (calm_ms, 0.0));
    field.assert_in_step(1);
    let tally = field.tally(1);
    assert!(
        (0.0..5.0).contains(&tally.recovery) && (17.0..23.0).contains(&tally.frozen),
        "{tally:?}"
    );
    assert_eq!((tally.disconnects, tally.presses_lost), (0, 0));
}

#[test]
fn in_an_outage_the_autopilot_takes_over_and_the_picture_holds_at_three_seconds() {
    let mut field = Field::new(&[Profile::LAN]);
    field.run(5.0);
    field.black_out(0, 10.0);
    let control = |field: &Field| field.ledger().last_frame.control(field.seat(0));
    field.run(0.9);
    assert!(matches!(control(&field), Control::Late(_)));
    field.run(0.3);
    assert_eq!(
        (control(&field), field.client(0).phase()),
        (Control::Absent, Phase::Flying)
    );
    let dashes = field.network.host.world().runners[&0].dashes;
    field.player(0).dash_chance = 1.0;
    field.run(3.0);
    assert_eq!(
        (
            field.client(0).phase(),
            field.client(0).worlds().unwrap().horizon()
        ),
        (Phase::Holding, 180)
    );
    field.player(0).dash_chance = 0.0;
    field.run(8.0);
    field.assert_in_step(0);
    assert_eq!(
        field.network.host.world().runners[&0].dashes,
        dashes,
        "presses from the silence expire"
    );
}

#[test]
fn recovery_takes_frames_or_a_snapshot_whichever_is_cheaper() {
    for (world_bytes, snapshots) in [(0, 2), (8000, 1)] {
        let mut field = Field::with(cluttered(world_bytes), 1, &[Profile::MODEM; 4]);
        field.run(15.0);
        field.black_out(0, 20.0);
        field.run(25.0);
        field.assert_in_step(0);
        assert_eq!(
            field.tally(0).snapshots,
            snapshots,
            "a world of {world_bytes} bytes"
        );
    }
}

#[test]
fn a_download_survives_an_outage_and_delays_nobody() {
    let mut field = Field::with(cluttered(30_000), 1, &[Profile::LAN]);
    field.run(8.0);
    let joiner = field.join(Profile::MODEM, Identity::generate(), 1.0);
    field.run(7.0);
    let Phase::Loading(before) = field.client(joiner).phase() else {
        panic!("it should be loading")
    };
    field.black_out(joiner, 30.0);
    assert!(field.horizon_ms_over(0, 31.0) <= 35);
    assert!(
        before > 0.4
            && matches!(field.client(joiner).phase(), Phase::Loading(after) if after >= before)
    );
    field.run(12.0);
    field.assert_in_step(joiner);
}

#[test]
fn a_seat_survives_a_change_of_address() {
    let mut field = Field::new(&[Profile::MODEM]);
    field.run(10.0);
    field.network.stations[0].port += 1;
    field.run(4.0);
    field.assert_in_step(0);
    let tally = field.tally(0);
    assert_eq!(
        (tally.snapshots, tally.disconnects, tally.frozen),
        (1, 0, 0.0)
    );
}

#[test]
fn a_seat_survives_a_restart_and_the_old_copy_is_told() {
    let (mut field, key) = (Field::new(&[Profile::LAN]), Identity::generate());
    let old = field.join(Profile::MODEM, key.clone(), 1.0);
    field.run(10.0);
    let (seat, dashes) = (
        field.seat(old),
        field.network.host.world().runners[&1].dashes,
    );
    let new = field.join(Profile::MODEM, key, 1.0);
    field.run(6.0);
    field.assert_in_step(new);
    assert_eq!(field.seat(new), seat);
    assert!(
        dashes > 0 && field.network.host.world().runners[&1].dashes >= dashes,
        "the runner never left"
    );
    assert_eq!(
        field.client(old).ending(),
        Some(&Ending::Farewell(Farewell::Replaced))
    );
}

#[test]
fn a_pilot_whom_the_host_has_forgotten_dials_again_and_gets_its_seat_back() {
    let mut field = Field::new(&[Profile::LAN, Profile::LAN]);
    field.run(5.0);
    // It goes on hearing keep-alives, so only the host gives up.
    let (seat, outage) = (field.seat(0), field.now..field.now + seconds(95.0));
    field.linked(0).outages_up.push(outage);
    field.run(100.0);
    assert!(
        field
            .ledger()
            .events
            .contains(&HostEvent::Left { seat, why: None })
    );
    field.assert_in_step(0);
    assert_eq!((field.seat(0), field.tally(0).disconnects), (seat, 1));
}

#[test]
fn a_desync_is_repaired_without_a_pause_and_names_its_tick_and_field() {
    let mut field = Field::with(cluttered(6000), 1, &[Profile::MODEM, Profile::LAN]);
    field.run(12.6);
    let seat = field.seat(1);
    field
        .linked(0)
        .client
        .tamper(|world| world.runners.get_mut(&seat.0).unwrap().dashes += 1);
    field.run(10.0);
    let found: Vec<_> = field
        .player(0)
        .desyncs
        .iter()
        .map(|desync| (desync.tick, desync.field.clone()))
        .collect();
    assert_eq!(found, [(Tick(780), format!("runner {}", seat.0))]);
    assert!(field.ledger().events.contains(&HostEvent::Desynced {
        seat: field.seat(0),
        tick: Tick(780)
    }));
    field.assert_in_step(0);
    assert_eq!(
        [0, 1].map(|pilot| (field.tally(pilot).desyncs, field.tally(pilot).frozen)),
        [(1, 0.0), (0, 0.0)]
    );
}

#[test]
fn a_match_resumes_after_its_whole_machine_has_slept() {
    let mut field = Field::new(&[Profile::LAN, Profile::MODEM]);
    field.run(10.0);
    let tick = field.network.host.world().tick();
    field.now += seconds(40.0);
    field.network.update(field.now);
    assert_eq!(
        field.network.host.world().tick(),
        tick + 1,
        "it does not race to catch up"
    );
    field.run(8.0);
    (0..2).for_each(|pilot| field.assert_in_step(pilot));
}

#[test]
fn a_pilot_whose_clock_stopped_in_its_sleep_gets_control_back() {
    for (link, length) in [
        (Profile::LAN, 1.5),
        (Profile::MODEM, 5.0),
        (Profile::MODEM_BAD, 60.0),
    ] {
        let mut field = Field::new(&[link]);
        field.run(10.0);
        field.black_out(0, length);
        field.linked(0).slept += seconds(length);
        field.run(length + 8.0);
        field.assert_in_step(0);
        let late_ticks = field.tally(0).late_ticks;
        field.run(5.0);
        assert!(field.tally(0).late_ticks < late_ticks + 10, "{link}");
    }
}

#[test]
fn a_pilot_whose_link_suddenly_takes_seconds_gets_control_back() {
    let mut field = Field::new(&[Profile::BROADBAND]);
    field.run(10.0);
    field.linked(0).set_profile("rtt=2.3s".parse().unwrap());
    field.run(30.0);
    field.assert_in_step(0);
}
