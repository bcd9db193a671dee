//! Coming, going, and being refused.

use crate::field::{Field, Ledger, Player, seconds};
use crate::game::{Pad, Tag};
use lightlag::frame::{Frame, SEATS_MAX, Scope, SeatId, Tick};
use lightlag::net::link::Profile;
use lightlag::net::{Client, Ending, Farewell, Host, HostEvent, Identity, Simulation};
use std::net::SocketAddr;
use std::time::Duration;

const STRANGER: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 9);

fn lone_client() -> Client<Tag, Player> {
    Client::new(
        Duration::ZERO,
        Identity::generate(),
        "alone",
        Player::new(1),
    )
}

#[test]
fn an_absent_host_is_reported_after_a_bounded_wait() {
    let mut client = lone_client();
    while client.ending().is_none() {
        assert!(client.deadline() < seconds(11.0));
        client.update(client.deadline());
    }
    assert_eq!(client.ending(), Some(&Ending::NoAnswer));
}

#[test]
fn a_host_of_another_version_says_so() {
    #[derive(Clone)]
    struct Sequel(Tag);

    impl Simulation for Sequel {
        type Input = Pad;
        type Event = SeatId;
        const VERSION: &'static str = "tag 2";

        fn tick(&self) -> Tick {
            self.0.tick()
        }
        fn step(&mut self, frame: &Frame<Pad>, scope: Scope, events: &mut Vec<SeatId>) {
            self.0.step(frame, scope, events);
        }
        fn snapshot(&self) -> Vec<u8> {
            self.0.snapshot()
        }
        fn restore(snapshot: &[u8]) -> Result<Self, String> {
            Tag::restore(snapshot).map(Sequel)
        }
        fn checksum(&self) -> u64 {
            self.0.checksum()
        }
        fn difference(&self, other: &Self) -> String {
            self.0.difference(&other.0)
        }
    }

    let (mut host, mut client) = (
        Host::new(
            Duration::ZERO,
            Identity::generate(),
            Sequel(Tag::default()),
            (),
        ),
        lone_client(),
    );
    client.update(Duration::ZERO);
    host.handle_datagram(Duration::ZERO, STRANGER, &client.poll_transmit().unwrap());
    client.handle_datagram(Duration::ZERO, &host.poll_transmit().unwrap().1);
    assert_eq!(
        client.ending().unwrap().to_string(),
        "the host runs another version: it has tag 2 (protocol 1), and this is tag 1 (protocol 1)"
    );
}

#[test]
fn an_unproven_sender_gets_no_seat_and_no_reply_larger_than_its_request() {
    let mut host = Host::new(
        Duration::ZERO,
        Identity::generate(),
        Tag::default(),
        Ledger::default(),
    );
    let mut client = lone_client();
    client.update(Duration::ZERO);
    let hello = client.poll_transmit().unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let mut requests: Vec<Vec<u8>> = (0..=hello.len())
        .map(|length| hello[..length].to_vec())
        .collect();
    for kind in 0..=255 {
        for length in [0, 15, 16, 17, 32, 80, 1199, 1500] {
            requests.push(
                std::iter::once(kind)
                    .chain((0..length).map(|_| random.u8(..)))
                    .collect(),
            );
        }
    }
    let mut replies = 0;
    for request in &requests {
        host.handle_datagram(Duration::ZERO, STRANGER, request);
        if let Some((_, reply)) = host.poll_transmit() {
            assert!(
                reply.len() <= request.len(),
                "{} bytes for {}",
                reply.len(),
                request.len()
            );
            replies += 1;
        }
        assert_eq!(host.poll_transmit(), None);
    }
    assert!(replies > 0 && host.strays() > 2000);
    assert_eq!(host.recorder().events, []);
}

#[test]
fn a_cookie_is_good_only_at_the_address_that_it_was_sent_to() {
    let (mut host, mut client) = (
        Host::new(Duration::ZERO, Identity::generate(), Tag::default(), ()),
        lone_client(),
    );
    let mut exchange = |client: &mut Client<Tag, Player>, from| {
        client.update(Duration::ZERO);
        let request = client.poll_transmit().unwrap();
        host.handle_datagram(Duration::ZERO, from, &request);
        let reply = host.poll_transmit().unwrap().1;
        client.handle_datagram(Duration::ZERO, &reply);
        reply.len() > request.len()
    };
    let elsewhere = SocketAddr::new(STRANGER.ip(), 10);
    assert_eq!(
        [STRANGER, elsewhere, elsewhere].map(|from| exchange(&mut client, from)),
        [false, false, true]
    );
}

#[test]
fn a_departure_lands_on_the_same_tick_everywhere() {
    let mut field = Field::new(&[Profile::LAN, Profile::MODEM_BAD, Profile::MODEM]);
    field.run(10.0);
    let seat = field.seat(2);
    field.linked(2).client.leave();
    field.run(4.0);
    assert_eq!(
        field.ledger().events.last(),
        Some(&HostEvent::Left {
            seat,
            why: Some(Farewell::Left)
        })
    );
    assert_eq!(field.network.host.world().runners.len(), 2);
    for pilot in 0..2 {
        field.assert_in_step(pilot);
        assert_eq!(field.tally(pilot).desyncs, 0);
    }
}

#[test]
fn pilots_are_told_when_the_host_quits_and_find_out_when_it_vanishes() {
    let mut field = Field::new(&[Profile::MODEM_BAD, Profile::LAN]);
    field.run(10.0);
    field.black_out(1, 1000.0);
    field.network.host.close();
    field.run(1.0);
    assert_eq!(
        field.client(0).ending(),
        Some(&Ending::Farewell(Farewell::HostQuit))
    );
    assert_eq!(field.client(1).ending(), None);
    field.run(90.0);
    assert!(matches!(
        field.client(1).ending(),
        Some(Ending::HostGone { .. })
    ));
}

#[test]
fn a_full_match_says_so() {
    let mut field = Field::new(&[Profile::LAN; SEATS_MAX]);
    field.run(0.1);
    let extra = field.join(Profile::LAN, Identity::generate(), 1.0);
    field.run(0.1);
    assert_eq!(
        field.client(extra).ending(),
        Some(&Ending::Farewell(Farewell::Full))
    );
    assert_eq!(field.network.host.world().runners.len(), SEATS_MAX);
}

#[test]
fn messages_arrive_once_and_in_order_over_a_bad_link() {
    let mut field = Field::new(&[Profile::MODEM_BAD]);
    field.run(8.0);
    let messages: Vec<Vec<u8>> = (0..40)
        .map(|number| vec![number; usize::from(number) * 9])
        .collect();
    for message in &messages {
        assert!(
            field.linked(0).client.send_message(message)
                && field.network.host.send_message(SeatId(0), message)
        );
    }
    assert!(!field.linked(0).client.send_message(&[0; 5000]), "too long");
    field.run(30.0);
    assert_eq!(field.player(0).messages, messages);
    let sent = messages.into_iter().map(|bytes| HostEvent::Message {
        seat: SeatId(0),
        bytes,
    });
    assert_eq!(field.ledger().events[1..], sent.collect::<Vec<_>>());
    assert_eq!(field.tally(0).frozen, 0.0);
}
