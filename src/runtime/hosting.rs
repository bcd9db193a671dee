//! Runs a host, and any pilots in its process, by the real clock.

use super::listener::Listener;
use super::{BATCH, Clock};
use crate::net::link::Network;
use crate::net::{Cockpit, Recorder, Simulation};
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::time::Duration;

/// Runs until `attend`, which is called after every update, breaks, or until a signal. Then it
/// tells every pilot.
pub fn host<S: Simulation, R: Recorder<S>, C: Cockpit<S>>(
    clock: Clock,
    socket: Option<std::net::UdpSocket>,
    network: &mut Network<S, R, C>,
    mut attend: impl FnMut(Duration, &mut Network<S, R, C>) -> ControlFlow<()>,
) -> io::Result<()> {
    super::block_on(async |is_interrupted| {
        let mut listener = socket.map(Listener::new).transpose()?;
        loop {
            if let Some(listener) = &mut listener {
                tokio::select! {
                    ready = listener.readable() => ready?,
                    () = clock.reach(network.deadline()) => {}
                }
                for _ in 0..BATCH {
                    match listener.receive() {
                        Ok((from, datagrams)) => datagrams.for_each(|datagram| {
                            network.handle_datagram(clock.now(), from, datagram.to_vec())
                        }),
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
                listener
                    .iter()
                    .for_each(|listener| listener.send(to, &datagram));
            }
            if is_over {
                return Ok(());
            }
        }
    })
}
