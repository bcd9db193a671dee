//! The host's socket.

use super::PORT;
use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Socket, Type};
use std::collections::HashMap;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use tokio::io::Interest;

/// The system may hand over several datagrams from one sender at once, up to this much.
const BUFFER_BYTES: usize = 1 << 16;
/// Past this many senders all are forgotten. A pilot is known again from its next datagram.
const SENDERS_MAX: usize = 4096;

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

/// Answers each sender from the address that it called. On a machine with several, the system would
/// choose its own, and the sender would take the answer for a stranger's.
pub struct Listener {
    socket: tokio::net::UdpSocket,
    state: UdpSocketState,
    buffer: Vec<u8>,
    called: HashMap<SocketAddr, IpAddr>,
}

impl Listener {
    pub fn new(socket: std::net::UdpSocket) -> io::Result<Self> {
        let state = UdpSocketState::new((&socket).into())?;
        let socket = tokio::net::UdpSocket::from_std(socket)?;
        Ok(Listener {
            socket,
            state,
            buffer: vec![0; BUFFER_BYTES],
            called: HashMap::new(),
        })
    }

    pub async fn readable(&self) -> io::Result<()> {
        self.socket.readable().await
    }

    /// The next sender that is waiting, and its datagrams.
    pub fn receive(&mut self) -> io::Result<(SocketAddr, impl Iterator<Item = &[u8]>)> {
        let mut meta = [RecvMeta::default()];
        let buffers = &mut [IoSliceMut::new(&mut self.buffer)];
        self.socket.try_io(Interest::READABLE, || {
            self.state.recv((&self.socket).into(), buffers, &mut meta)
        })?;
        let [
            RecvMeta {
                addr,
                len,
                stride,
                dst_ip,
                ..
            },
        ] = meta;
        if self.called.len() >= SENDERS_MAX {
            self.called.clear();
        }
        self.called.extend(dst_ip.map(|own| (addr, own)));
        Ok((addr, self.buffer[..len].chunks(stride.max(1))))
    }

    /// A datagram that cannot be sent is one more lost, which the protocol survives.
    pub fn send(&self, destination: SocketAddr, contents: &[u8]) {
        let src_ip = self.called.get(&destination).copied();
        let transmit = Transmit {
            destination,
            ecn: None,
            contents,
            segment_size: None,
            src_ip,
        };
        let _ = self.state.try_send((&self.socket).into(), &transmit);
    }
}
