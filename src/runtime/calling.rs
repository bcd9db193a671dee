//! Runs clients, each with sockets of its own, by the real clock.

use super::{BATCH, Clock, PORT};
use crate::net::link::Linked;
use crate::net::{Cockpit, Simulation};
use futures_util::future::{select_all, try_join_all};
use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::ops::ControlFlow;
use std::time::Duration;
use tokio::io::Interest;
use tokio::net::UdpSocket;

/// On leaving, this long is given to farewells that are still crossing an emulated link.
const LINGER: Duration = Duration::from_secs(2);
/// Larger than any datagram of ours, so that an oversized one shows as such.
const BUFFER_BYTES: usize = 2048;

/// Every address of a name or a number, which may have a port after it.
pub fn resolve(address: &str) -> io::Result<Vec<SocketAddr>> {
    let address = address.trim();
    if let Ok(ip) = address.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(vec![(ip, PORT).into()]);
    }
    let found = if address.contains(':') {
        address.to_socket_addrs()
    } else {
        (address, PORT).to_socket_addrs()
    };
    Ok(found?.collect())
}

/// Runs each client until it ends. `attend` is called after each of a client's
/// updates; if it breaks, or on a signal, that client leaves.
pub fn call<S: Simulation, C: Cockpit<S>>(
    clock: Clock,
    host: &[SocketAddr],
    clients: &mut [Linked<S, C>],
    attend: impl FnMut(Duration, &mut Linked<S, C>) -> ControlFlow<()>,
) -> io::Result<()> {
    let attend = &RefCell::new(attend);
    super::block_on(async |is_interrupted| {
        let calls = clients.iter_mut().map(|linked| {
            let attend = move |now, linked: &mut _| attend.borrow_mut()(now, linked);
            run(clock, host, linked, is_interrupted, attend)
        });
        try_join_all(calls).await.map(drop)
    })
}

async fn run<S: Simulation, C: Cockpit<S>>(
    clock: Clock,
    host: &[SocketAddr],
    linked: &mut Linked<S, C>,
    is_interrupted: &Cell<bool>,
    mut attend: impl FnMut(Duration, &mut Linked<S, C>) -> ControlFlow<()>,
) -> io::Result<()> {
    // A name's first address may be silent, so all are tried at once, and the first to answer kept.
    let (opened, failed): (Vec<_>, Vec<_>) =
        host.iter().map(|&to| connect(to)).partition(Result::is_ok);
    let mut sockets: Vec<UdpSocket> = if opened.is_empty() { failed } else { opened }
        .into_iter()
        .collect::<io::Result<_>>()?;
    let mut ended_at = None;
    loop {
        let ready = sockets
            .iter()
            .map(|socket| Box::pin(socket.ready(Interest::READABLE | Interest::ERROR)));
        // A client that joins late still looks up now and then, in case it is told to stop.
        let wake_at = linked
            .deadline()
            .min(clock.now() + Duration::from_millis(100));
        tokio::select! {
            _ = select_all(ready) => {}
            () = clock.reach(wake_at) => {}
        }
        if let Some(answered) = sockets
            .iter()
            .position(|socket| receive(clock, socket, linked))
        {
            sockets = vec![sockets.swap_remove(answered)];
        }
        let now = clock.now();
        if now >= linked.deadline() {
            linked.update(now);
        }
        if attend(now, linked).is_break() || is_interrupted.get() {
            linked.client.leave();
            linked.update(now);
        }
        while let Some(datagram) = linked.poll_transmit(now) {
            for socket in &mut sockets {
                send(now, socket, &datagram, linked);
            }
        }
        if linked.client.ending().is_some()
            && (!linked.is_sending() || now > *ended_at.get_or_insert(now) + LINGER)
        {
            return Ok(());
        }
    }
}

/// Returns whether anything came.
fn receive<S: Simulation, C: Cockpit<S>>(
    clock: Clock,
    socket: &UdpSocket,
    linked: &mut Linked<S, C>,
) -> bool {
    let mut buffer = [0; BUFFER_BYTES];
    let mut was_answered = false;
    for _ in 0..BATCH {
        let pending_error = || socket.take_error()?.ok_or(ErrorKind::WouldBlock.into());
        match socket
            .try_io(Interest::ERROR, pending_error)
            .map_or_else(|_| socket.try_recv(&mut buffer), Err)
        {
            Ok(length) => {
                linked.handle_datagram(clock.now(), buffer[..length].to_vec());
                was_answered = true;
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) if is_refusal(&error) => linked.client.handle_refusal(clock.now()),
            Err(_) => {}
        }
    }
    was_answered
}

fn send<S: Simulation, C: Cockpit<S>>(
    now: Duration,
    socket: &mut UdpSocket,
    datagram: &[u8],
    linked: &mut Linked<S, C>,
) {
    match socket.try_send(datagram) {
        Err(error) if is_refusal(&error) => linked.client.handle_refusal(now),
        // This machine's address has probably changed, and a socket keeps the one it began with.
        Err(error) if error.kind() != ErrorKind::WouldBlock => {
            if let Ok(fresh) = socket.peer_addr().and_then(connect) {
                *socket = fresh;
            }
        }
        _ => {}
    }
}

/// Nothing listens at the host's port. Windows has its own word for that.
fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
    )
}

fn connect(to: SocketAddr) -> io::Result<UdpSocket> {
    let from: IpAddr = match (to.is_ipv4(), to.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = std::net::UdpSocket::bind((from, 0))?;
    socket.connect(to)?;
    socket.set_nonblocking(true)?;
    UdpSocket::from_std(socket)
}
