//! Runs a host, and any pilots in its process, by the real clock.

use super::{BATCH, BUFFER_BYTES, Clock, PORT};
use crate::net::link::Network;
use crate::net::{Cockpit, Recorder, Simulation};
use socket2::{Domain, Socket, Type};
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::ControlFlow;
use std::time::Duration;
use tokio::net::UdpSocket;

/// Opens the host's socket. With no address it takes every one that the machine has.
pub fn listen(address: Option<SocketAddr>) -> io::Result<std::net::UdpSocket> {
    match address {
        Some(address) => bind(address),
        None => match bind((Ipv6Addr::UNSPECIFIED, PORT).into()) {
            // Some machines have IPv6 turned off.
            Err(error) if error.kind() != ErrorKind::AddrInUse => {
                bind((Ipv4Addr::UNSPECIFIED, PORT).into())
            }
            result => result,
        },
    }
}

fn bind(address: SocketAddr) -> io::Result<std::net::UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        // Windows would otherwise leave IPv4 out.
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Runs until `attend`, which is called after every update, breaks, or until a signal. Then it
/// tells every pilot.
pub fn host<S: Simulation, R: Recorder<S>, C: Cockpit<S>>(
    clock: Clock,
    socket: Option<std::net::UdpSocket>,
    network: &mut Network<S, R, C>,
    mut attend: impl FnMut(Duration, &mut Network<S, R, C>) -> ControlFlow<()>,
) -> io::Result<()> {
    super::block_on(async |is_interrupted| {
        let socket = socket.map(UdpSocket::from_std).transpose()?;
        let mut buffer = [0; BUFFER_BYTES];
        loop {
            if let Some(socket) = &socket {
                tokio::select! {
                    ready = socket.readable() => ready?,
                    () = clock.reach(network.deadline()) => {}
                }
                for _ in 0..BATCH {
                    match socket.try_recv_from(&mut buffer) {
                        Ok((length, from)) => {
                            network.handle_datagram(clock.now(), from, buffer[..length].to_vec())
                        }
                        Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                        // Windows reports a dead peer here. It must not stop the others.
                        Err(_) => {}
                    }
                }
            } else {
                clock.reach(network.deadline()).await;
            }
            let now = clock.now();
            network.update(now);
            let is_over = attend(now, network).is_break() || is_interrupted.get();
            if is_over {
                network.host.close();
                network.update(now);
            }
            while let Some((to, datagram)) = network.poll_transmit() {
                // A datagram that cannot be sent is one more lost, which the protocol survives.
                let _ = socket
                    .as_ref()
                    .map(|socket| socket.try_send_to(&datagram, to));
            }
            if is_over {
                return Ok(());
            }
        }
    })
}
