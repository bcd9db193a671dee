//! Flying on links of every kind.

use crate::field::{Field, seconds};
use crate::game::Tag;
use lightlag::net::link::Profile;
use lightlag::net::{Ending, Farewell, Identity, Simulation, TickMark};

#[test]
fn on_every_link_each_press_lands_once_and_nothing_freezes() {
    let links = Profile::NAMED.map(|(_, link)| link);
    let mut field = Field::new(&links);
    field.run(60.0);
    (0..links.len()).for_each(|pilot| field.player(pilot).dash_chance = 0.0);
    field.run(3.0);
    for (pilot, link) in links.iter().enumerate() {
        field.assert_in_step(pilot);
        let tally = field.tally(pilot);
        let dashes = field.network.host.world().runners[&field.seat(pilot).0].dashes;
        assert!(
            tally.presses > 30 && u64::from(dashes) == tally.presses,
            "{link}: {dashes} of {}",
            tally.presses
        );
        assert_eq!(
            (tally.desyncs, tally.presses_lost, tally.frozen),
            (0, 0, 0.0),
            "{link}"
        );
        assert!(
            tally.late_ticks * 50 < tally.ticks,
            "{link}: {} late",
            tally.late_ticks
        );
    }
}

#[test]
fn presses_that_miss_their_ticks_land_late_and_in_full() {
    let mut field = Field::new(&[Profile::MODEM]);
    field.player(0).dash_chance = 0.5;
    field.run(10.0);
    let outage = field.now..field.now + seconds(0.7);
    field.linked(0).outages_up.push(outage);
    field.run(1.5);
    assert!(
        field
            .client(0)
            .marks()
            .filter(|&mark| mark == TickMark::Late)
            .count()
            > 30
    );
    field.player(0).dash_chance = 0.0;
    field.run(3.0);
    assert_eq!(
        u64::from(field.network.host.world().runners[&0].dashes),
        field.tally(0).presses
    );
    assert_eq!(field.tally(0).presses_lost, 0);
}

#[test]
fn a_fast_link_is_found_unaided_and_used_for_a_short_horizon() {
    let mut field = Field::new(&[Profile::LAN, Profile::DIRECT, Profile::BROADBAND]);
    field.run(8.0);
    for (pilot, horizon_ms_max) in [(0, 35), (1, 35), (2, 120)] {
        assert!(
            field.horizon_ms_over(pilot, 10.0) <= horizon_ms_max,
            "pilot {pilot}"
        );
    }
}

#[test]
fn a_link_that_changes_is_followed_both_ways() {
    let mut field = Field::new(&[Profile::LAN]);
    for (link, horizon_ms_max) in [
        (Profile::LAN, 35),
        (Profile::MODEM, 450),
        (Profile::MODEM_SLOW, 600),
        (Profile::MODEM_FAR, 1400),
        (Profile::BROADBAND, 150),
        (Profile::MODEM_BAD, 850),
        (Profile::LAN, 35),
    ] {
        field.linked(0).set_profile(link);
        field.run(40.0);
        let horizon_ms = field.horizon_ms_over(0, 20.0);
        assert!(horizon_ms <= horizon_ms_max, "{link}: {horizon_ms} ms");
    }
    assert_eq!(field.tally(0).disconnects + field.tally(0).desyncs, 0);
}

#[test]
fn clocks_half_a_per_cent_apart_keep_their_lead() {
    let mut field = Field::new(&[]);
    for (link, clock_rate) in [
        (Profile::MODEM, 1.005),
        (Profile::MODEM, 0.995),
        (Profile::LAN, 1.005),
        (Profile::LAN, 0.995),
    ] {
        field.join(link, Identity::generate(), clock_rate);
    }
    field.run(200.0);
    for (pilot, horizon_ms_max) in [(0, 450), (1, 450), (2, 50), (3, 50)] {
        let (horizon_ms, tally) = (field.horizon_ms_over(pilot, 20.0), field.tally(pilot));
        assert!(
            horizon_ms <= horizon_ms_max,
            "pilot {pilot}: {horizon_ms} ms"
        );
        assert!(
            tally.late_ticks * 100 < tally.ticks && tally.frozen == 0.0,
            "pilot {pilot}: {tally:?}"
        );
    }
}

#[test]
fn a_match_runs_on_past_the_wrap_of_every_short_counter() {
    // Packet numbers wrap after 9 minutes, and ticks in notes after 18.
    let mut field = Field::new(&[Profile::BROADBAND]);
    field.run(20.0 * 60.0);
    field.assert_in_step(0);
    let tally = field.tally(0);
    assert!(
        tally.ticks > 1 << 16 && tally.late_ticks * 200 < tally.ticks && tally.frozen == 0.0,
        "{tally:?}"
    );
}

#[test]
fn frames_past_a_gap_are_used_before_it_is_filled() {
    let mut field = Field::new(&[Profile::MODEM_BAD; 24]);
    field.run(40.0);
    let outage = field.now..field.now + seconds(0.8);
    field.linked(0).outages_down.push(outage);
    let mut seen_past_a_gap = false;
    for _ in 0..120 {
        field.run(1.0 / 60.0);
        let mut unconfirmed = field
            .client(0)
            .marks()
            .skip_while(|&mark| mark != TickMark::Predicted);
        seen_past_a_gap |= unconfirmed.any(|mark| mark == TickMark::OutOfOrder);
    }
    assert!(seen_past_a_gap);
}

#[test]
fn a_link_that_cannot_carry_the_match_is_told_so_and_hurts_nobody() {
    let mut field = Field::new(&[Profile::BROADBAND; 40]);
    (0..40).for_each(|pilot| field.player(pilot).turn_chance = 1.0);
    let slow = field.join(
        "rate=7200,rtt=200".parse().unwrap(),
        Identity::generate(),
        1.0,
    );
    field.run(70.0);
    let ending = field.client(slow).ending();
    assert!(
        matches!(ending, Some(Ending::Farewell(Farewell::TooSlow { needs, carries })) if needs > carries),
        "{ending:?}"
    );
    assert!(field.horizon_ms_over(0, 2.0) <= 150 && field.tally(0).frozen == 0.0);
}

#[test]
fn a_round_trip_longer_than_the_horizon_is_refused_plainly() {
    let mut field = Field::with(Tag::default(), 1, &["rtt=3.5s".parse().unwrap()]);
    field.run(60.0);
    assert!(
        matches!(field.client(0).ending(), Some(Ending::TooFar { .. })),
        "{:?}",
        field.client(0).phase()
    );
    assert!(field.network.host.world().tick().0 >= 3599);
}
