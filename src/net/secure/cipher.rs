//! Sealing and opening the packets of one connection, each at most once.

use super::datagram::ConnectionId;
use crate::net::wire::{put_low, take_low, widen};

const NUMBER_BITS: u32 = 15;
const TAG_BYTES: usize = 16;
/// What sealing adds to a packet: the low bits of its number, and the tag.
pub const SEAL_BYTES: usize = 2 + TAG_BYTES;

pub struct Cipher {
    noise: snow::StatelessTransportState,
    id: ConnectionId,
    next_to_seal: u64,
    newest_opened: u64,
    /// Bit `n` is set if the packet `n` before the newest has been opened.
    opened: u128,
}

impl Cipher {
    /// `None` if the handshake is not finished.
    pub(super) fn new(handshake: snow::HandshakeState) -> Option<Self> {
        let id = *handshake.get_handshake_hash().first_chunk()?;
        let noise = handshake.into_stateless_transport_mode().ok()?;
        Some(Cipher {
            noise,
            id,
            next_to_seal: 0,
            newest_opened: 0,
            opened: 0,
        })
    }

    pub fn id(&self) -> ConnectionId {
        self.id
    }

    /// The number that the next packet sealed will have. It is also that packet's nonce.
    pub fn next_number(&self) -> u64 {
        self.next_to_seal
    }

    pub fn seal(&mut self, packet: &[u8]) -> Vec<u8> {
        let mut datagram = Vec::with_capacity(packet.len() + SEAL_BYTES);
        put_low(&mut datagram, self.next_to_seal % (1 << NUMBER_BITS), 2);
        datagram.resize(packet.len() + SEAL_BYTES, 0);
        self.noise
            .write_message(self.next_to_seal, packet, &mut datagram[2..])
            .expect("a packet is far below Noise's limit");
        self.next_to_seal += 1;
        datagram
    }

    /// The packet's number and contents, unless it is forged, damaged, repeated or very old.
    pub fn open(&mut self, mut sealed: &[u8]) -> Option<(u64, Vec<u8>)> {
        let number = widen(take_low(&mut sealed, 2)?, NUMBER_BITS, self.newest_opened);
        let age = self.newest_opened.checked_sub(number);
        if age.is_some_and(|age| age >= u128::BITS.into() || self.opened >> age & 1 == 1) {
            return None;
        }
        let mut packet = vec![0; sealed.len().checked_sub(TAG_BYTES)?];
        self.noise.read_message(number, sealed, &mut packet).ok()?;
        if age.is_none() {
            self.opened = self
                .opened
                .unbounded_shl((number - self.newest_opened) as u32);
            self.newest_opened = number;
        }
        self.opened |= 1 << age.unwrap_or(0);
        Some((number, packet))
    }

    /// Whether no packet after `number` has been opened.
    pub fn is_newest(&self, number: u64) -> bool {
        number == self.newest_opened
    }
}

#[cfg(test)]
impl Cipher {
    /// Both ends of a finished handshake.
    pub(crate) fn pair() -> (Cipher, Cipher) {
        use super::identity::{read_step, write_step};
        let version = super::Version::of("test");
        let mut a = super::Identity::generate().initiator(&version);
        let mut b = super::Identity::generate().responder(&version);
        for _ in 0..3 {
            read_step(&mut b, &write_step(&mut a, &[]).unwrap()).unwrap();
            std::mem::swap(&mut a, &mut b);
        }
        (Cipher::new(a).unwrap(), Cipher::new(b).unwrap())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_opens_once_in_any_order_and_never_when_altered() {
        let (mut sender, mut receiver) = Cipher::pair();
        let [first, second] = [b"one", b"two"].map(|packet| sender.seal(packet));
        for place in 0..first.len() {
            let mut altered = first.clone();
            altered[place] ^= 1;
            assert_eq!(receiver.open(&altered), None);
        }
        assert_eq!(receiver.open(&second), Some((1, b"two".to_vec())));
        assert_eq!(receiver.open(&first), Some((0, b"one".to_vec())));
        assert_eq!(receiver.open(&first), None);
        assert_eq!(receiver.open(&second), None);
    }

    #[test]
    fn numbers_carry_on_past_their_wrap_and_old_ones_stay_shut() {
        let (mut sender, mut receiver) = Cipher::pair();
        let never_delivered = sender.seal(&[]);
        for number in 1..70_000 {
            let sealed = sender.seal(&[]);
            if number % 500 == 0 {
                assert_eq!(receiver.open(&sealed), Some((number, Vec::new())));
                assert_eq!(receiver.open(&never_delivered), None);
            }
        }
    }
}
