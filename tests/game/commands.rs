//! The windowless commands, as a user runs them. Sockets are on loopback only.

use crate::program::{Program, assert_pilots_agree};
use std::net::UdpSocket;

#[test]
fn simulate_repeats_by_seed_and_fills_the_battle() {
    let [first, again, other] = [3, 3, 4].map(|seed| {
        Program::start(&format!(
            "simulate melee --craft 50 --ticks 1800 --seed {seed}"
        ))
        .succeed()
        .report
    });
    assert_eq!(first["checksums"], again["checksums"]);
    assert_ne!(first["checksums"]["1800"], other["checksums"]["1800"]);
    assert_eq!(
        (
            first["ticks"].as_u64(),
            first["checksums"].as_object().unwrap().len()
        ),
        (Some(1800), 30)
    );
    assert!(first["craft_mean"].as_f64() > Some(40.0) && first["kills"].as_u64() > Some(10));
}

#[test]
fn simulate_stops_when_its_time_is_up() {
    let report = Program::start("simulate --ticks 999999999999 --seconds 0.3")
        .succeed()
        .report;
    assert!((1..999_999_999_999).contains(&report["ticks"].as_u64().unwrap()));
}

#[test]
fn threads_change_no_result() {
    let [one, three] = [1, 3].map(|threads| {
        Program::start(&format!(
            "simulate melee --craft 4000 --ticks 420 --threads {threads}"
        ))
        .succeed()
        .report
    });
    assert_eq!(one["checksums"], three["checksums"]);
    assert!(one["kills"].as_u64() > Some(0) && one["checksums"]["420"].is_string());
}

#[test]
fn the_lab_prints_a_table_and_writes_a_report_and_a_plot() {
    let lab = Program::start("lab melee --pilots 3 --link modem,lan --stick synthetic --seconds 40 --join-at 1:10 --blackout 2:15:8 --plot plot.svg").succeed();
    assert_pilots_agree(&lab.report, &lab.report, 25);
    assert!(
        lab.output.contains("horizon ms") && lab.output.contains("checksums agree"),
        "{}",
        lab.output
    );
    let pilots = &lab.report["pilots"];
    assert!(
        pilots[0]["link"] == "modem" && pilots[1]["link"] == "lan" && pilots[2]["link"] == "modem"
    );
    assert!(
        pilots[1]["checksums"]["300"].is_null()
            && pilots[0]["frozen_ms"] == 0.0
            && pilots[2]["recovery_ms"].as_f64() > Some(0.0)
    );
    let plot = std::fs::read_to_string(lab.folder.path().join("plot.svg")).unwrap();
    assert!(
        plot.starts_with("<svg")
            && ["Horizon", "Bandwidth", "Warp", "<polyline"]
                .iter()
                .all(|word| plot.contains(word))
    );
}

#[test]
fn bad_options_are_refused_with_their_cause() {
    for (words, cause) in [
        (
            "lab brawl",
            "brawl: there is no such file, and no such built-in mission",
        ),
        ("lab --link dialup", "no link is called `dialup`"),
        ("lab --pilots 257", "257 is not in 1..=256"),
        (
            "lab --pilots 2 --blackout 2:1:1",
            "--blackout names pilot 2, but the pilots are 0 to 1",
        ),
        ("lab --stick missing.csv", "missing.csv"),
        (
            "lab --plot no/such/folder.svg",
            "cannot write no/such/folder.svg",
        ),
        (
            "simulate --seconds soon",
            "`soon` is not a number of seconds",
        ),
        (
            "bot 127.0.0.1:99999",
            "cannot find the host `127.0.0.1:99999`",
        ),
        ("fly", "`serve`, `bot`, `lab` or `simulate`"),
    ] {
        let outcome = Program::start(words).finish();
        assert!(
            !outcome.succeeded && outcome.log.contains(cause) && outcome.report.is_null(),
            "{words}: {}",
            outcome.log
        );
    }
}

#[test]
fn eight_bots_fly_a_served_match_and_one_joins_late() {
    let mut server = Program::start("serve melee --craft 32 --listen 127.0.0.1:0 --seconds 16");
    let address = server.address();
    // Strays of every size are dropped.
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in [0, 1, 17, 1200, 9000] {
        stranger.send_to(&vec![0x80; length], &address).unwrap();
    }
    let bots = Program::start(&format!(
        "bot {address} --count 8 --link modem --stick synthetic --join-at 7:5"
    ))
    .succeed();
    assert_pilots_agree(&bots.report, &server.succeed().report, 5);
    assert!(
        bots.log.contains("the host ended the match"),
        "{}",
        bots.log
    );
    assert!(bots.report["pilots"][7]["checksums"]["240"].is_null());
}

#[test]
fn a_host_is_reached_by_name_and_over_ipv6() {
    for (listen, name) in [("127.0.0.1:0", "localhost"), ("[::1]:0", "[::1]")] {
        if UdpSocket::bind(listen).is_err() {
            eprintln!("this machine has no {listen}");
            continue;
        }
        let mut server = Program::start(&format!("serve melee --listen {listen} --seconds 5"));
        let port = server.address().rsplit(':').next().unwrap().to_owned();
        let bot = Program::start(&format!("bot {name}:{port} --seconds 3.5")).succeed();
        let server = server.succeed();
        assert_pilots_agree(&bot.report, &server.report, 2);
        assert!(
            server.log.contains("seat 0 \"Bot 1\" left"),
            "{}",
            server.log
        );
    }
}

#[test]
fn an_absent_host_and_a_port_in_use_are_said_plainly() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    for (words, cause) in [
        (
            format!("serve melee --listen {address}"),
            "cannot listen on",
        ),
        (format!("bot {address}"), "no host answered"),
    ] {
        let outcome = Program::start(&words).finish();
        assert!(
            !outcome.succeeded && outcome.log.contains(cause),
            "{}",
            outcome.log
        );
    }
}

#[cfg(unix)]
#[test]
fn a_terminated_host_says_farewell_and_a_killed_one_is_missed() {
    for (signal, is_orderly, message) in [
        ("TERM", true, "the host ended the match"),
        ("KILL", false, "the host is gone"),
    ] {
        let mut server = Program::start("serve melee --listen 127.0.0.1:0 --seconds 60");
        let bot = Program::start(&format!("bot {} --seconds 40", server.address()));
        server.await_log("joined");
        std::thread::sleep(std::time::Duration::from_secs(1));
        server.signal(signal);
        let (server, bot) = (server.finish(), bot.finish());
        assert_eq!(
            (server.succeeded, server.report.is_object(), bot.succeeded),
            (is_orderly, is_orderly, is_orderly)
        );
        assert!(bot.log.contains(message), "{}", bot.log);
    }
}
