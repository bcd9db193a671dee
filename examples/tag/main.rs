//! Another game on Lightlag's netcode, with none of the crate's features. See `docs/own-game.md`.
//!
//! ```sh
//! cargo run --no-default-features --example tag                          # emulated modems
//! cargo run --no-default-features --example tag host 127.0.0.1:28801     # real UDP...
//! cargo run --no-default-features --example tag join 127.0.0.1:28801     # ...in another terminal
//! ```

mod game;

use game::{Pad, Tag};
use lightlag::frame::{Frame, SeatId};
use lightlag::net::link::{Linked, Network, Profile};
use lightlag::net::{Client, Cockpit, Host, Identity, Simulation, Worlds};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

const LENGTH: Duration = Duration::from_secs(30);

/// Wanders, and calls out each tag once it is certain.
struct Player {
    random: fastrand::Rng,
    heading: u8,
    is_caller: bool,
}

impl Cockpit<Tag> for Player {
    fn input(&mut self, _: &Worlds<Tag>) -> Pad {
        if self.random.u8(..40) == 0 {
            self.heading = self.random.u8(..8);
        }
        Pad {
            heading: self.heading,
            dash: self.random.u8(..120) == 0,
        }
    }

    fn confirmed(&mut self, worlds: &Worlds<Tag>, frame: &Frame<Pad>, tagged: &[SeatId]) {
        for seat in tagged.iter().filter(|_| self.is_caller) {
            println!(
                "{:5.1} s: {} is it",
                frame.tick.seconds(),
                worlds.confirmed().runners[&seat.0].name
            );
        }
    }
}

fn client(name: &str, seed: u64, is_caller: bool) -> Client<Tag, Player> {
    let player = Player {
        random: fastrand::Rng::with_seed(seed),
        heading: 0,
        is_caller,
    };
    Client::new(Duration::ZERO, Identity::generate(), name, player)
}

fn host() -> Host<Tag> {
    Host::new(Duration::ZERO, Identity::generate(), Tag::default(), ())
}

fn summary(client: &Client<Tag, Player>) -> String {
    let Some(worlds) = client.worlds() else {
        return format!("{:?}", client.phase());
    };
    let (tick, horizon, tally) = (worlds.confirmed().tick(), worlds.horizon(), client.tally());
    format!(
        "confirmed to tick {tick}, {horizon} more predicted; {} desyncs, {} presses lost",
        tally.desyncs, tally.presses_lost
    )
}

fn emulated() {
    let mut network = Network::new(host(), Profile::DIRECT, 1);
    for seed in 0..12 {
        network.add(Linked::new(
            client(&format!("runner {seed}"), seed, seed == 0),
            Profile::MODEM_BAD,
            seed,
        ));
    }
    network.run_until(LENGTH);
    network
        .stations
        .iter()
        .for_each(|station| println!("{}", summary(&station.linked.client)));
}

/// Waits for a datagram, but not past `deadline`.
fn receive(
    socket: &UdpSocket,
    clock: Instant,
    deadline: Duration,
) -> std::io::Result<Option<(SocketAddr, Vec<u8>)>> {
    let mut buffer = [0; 2048];
    socket.set_read_timeout(Some(
        deadline
            .saturating_sub(clock.elapsed())
            .max(Duration::from_micros(1)),
    ))?;
    Ok(socket
        .recv_from(&mut buffer)
        .ok()
        .map(|(length, from)| (from, buffer[..length].to_vec())))
}

fn serve(address: SocketAddr) -> std::io::Result<()> {
    let (socket, clock, mut host) = (UdpSocket::bind(address)?, Instant::now(), host());
    let mut is_open = true;
    while is_open {
        if let Some((from, datagram)) = receive(&socket, clock, host.deadline())? {
            host.handle_datagram(clock.elapsed(), from, &datagram);
        }
        host.update(clock.elapsed());
        is_open = clock.elapsed() < LENGTH;
        if !is_open {
            host.close();
        }
        while let Some((to, datagram)) = host.poll_transmit() {
            socket.send_to(&datagram, to)?;
        }
    }
    Ok(())
}

fn join(address: SocketAddr) -> std::io::Result<()> {
    let mut local = SocketAddr::new(
        if address.is_ipv4() {
            [0; 4].into()
        } else {
            [0; 16].into()
        },
        0,
    );
    if address.ip().is_loopback() {
        local.set_ip(address.ip());
    }
    let (socket, clock, id) = (UdpSocket::bind(local)?, Instant::now(), std::process::id());
    let mut client = client(&format!("runner {id}"), id.into(), true);
    while client.ending().is_none() {
        if let Some((_, datagram)) = receive(&socket, clock, client.deadline())? {
            client.handle_datagram(clock.elapsed(), &datagram);
        }
        client.update(clock.elapsed());
        while let Some(datagram) = client.poll_transmit() {
            socket.send_to(&datagram, address)?;
        }
    }
    client
        .ending()
        .iter()
        .for_each(|ending| println!("{ending}"));
    println!("{}", summary(&client));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match &words[..] {
        [] => emulated(),
        [verb, address] if verb == "host" => serve(address.parse()?)?,
        [verb, address] if verb == "join" => join(address.parse()?)?,
        _ => {
            return Err("give no arguments, or `host ADDRESS:PORT`, or `join ADDRESS:PORT`".into());
        }
    }
    Ok(())
}
