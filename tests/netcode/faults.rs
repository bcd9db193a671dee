//! The fault simulation: everything goes wrong at random, the network heals, and all worlds must
//! agree. `LIGHTLAG_SEEDS=100..5000` runs other seeds.

use crate::field::{Field, seconds};
use crate::game::Tag;
use lightlag::net::Identity;
use lightlag::net::link::Profile;

const TROUBLES: usize = 14;

/// Names the seed if the run that holds it panics.
struct Blame(u64);

impl Drop for Blame {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "to repeat this, set LIGHTLAG_SEEDS={}..{}",
                self.0,
                self.0 + 1
            );
        }
    }
}

fn any_link(random: &mut fastrand::Rng) -> Profile {
    let (_, named) = random.choice(Profile::NAMED).unwrap();
    let worse = Profile {
        jitter: named.jitter + seconds(0.06 * random.f64()),
        loss: 0.3 * random.f64(),
        loss_run: random.bool().then(|| 1.0 + 5.0 * random.f64()),
        doubled: 0.1 * random.f64(),
        ..named
    };
    if random.bool() { named } else { worse }
}

fn simulate(seed: u64) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut field = Field::with(Tag::default(), seed, &[]);
    let join = |field: &mut Field, random: &mut fastrand::Rng, key: Identity| {
        (
            field.join(any_link(random), key.clone(), 0.995 + 0.01 * random.f64()),
            key,
        )
    };
    let mut present: Vec<_> = (0..3)
        .map(|_| join(&mut field, random, Identity::generate()))
        .collect();
    let mut tampered = Vec::new();
    for _ in 0..TROUBLES {
        field.run(6.0 * random.f64());
        let victim = random.usize(..present.len());
        let (pilot, key) = present[victim].clone();
        // A pilot who is still dialing would rightly give up.
        let length = if field.client(pilot).worlds().is_some() {
            25.0 * random.f64().powi(3)
        } else {
            0.0
        };
        let outage = field.now..field.now + seconds(length);
        match random.u8(..10) {
            0 => field.linked(pilot).black_out(outage),
            1 => field.linked(pilot).outages_up.push(outage),
            2 => field.linked(pilot).outages_down.push(outage),
            3 => field.linked(pilot).set_profile(any_link(random)),
            4 if length > 0.0 => field.network.stations[pilot].port += 1,
            5 => {
                field.linked(pilot).client.tamper(|world| {
                    world
                        .runners
                        .values_mut()
                        .for_each(|runner| runner.tags += 1)
                });
                tampered.push(pilot);
            }
            6 => {
                // It crashes, and is started again.
                field.black_out(pilot, 1e6);
                present[victim] = join(&mut field, random, key);
            }
            7 if present.len() > 1 => field.linked(present.swap_remove(victim).0).client.leave(),
            8 => {
                // Its machine sleeps, and its clock with it.
                field.linked(pilot).black_out(outage);
                field.linked(pilot).slept += seconds(length);
                field.run(length);
            }
            _ => present.push(join(&mut field, random, Identity::generate())),
        }
    }
    field.run(25.0);
    present
        .iter()
        .for_each(|&(pilot, _)| field.linked(pilot).set_profile(Profile::BROADBAND));
    field.run(15.0);
    for (pilot, _) in present {
        field.assert_in_step(pilot);
        let tally = field.tally(pilot);
        assert_eq!(
            (tally.presses_lost, tally.disconnects),
            (0, 0),
            "pilot {pilot}"
        );
        assert!(
            tally.desyncs == 0 || tampered.contains(&pilot),
            "pilot {pilot} desynced by itself"
        );
    }
}

#[test]
fn all_worlds_agree_once_the_network_heals() {
    let seeds = std::env::var("LIGHTLAG_SEEDS").unwrap_or("0..120".to_owned());
    let (first, end) = seeds
        .split_once("..")
        .expect("LIGHTLAG_SEEDS is FIRST..END");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let _blame = Blame(seed);
        simulate(seed);
    }
}
