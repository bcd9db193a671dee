//! Encrypted, authenticated datagrams: the Noise handshake, the check of a sender's address, and
//! the replay window. All cryptography is `snow`'s and `blake2`'s.

mod cipher;
mod datagram;
mod dial;
mod gate;
mod identity;

pub use cipher::{Cipher, SEAL_BYTES};
pub use datagram::{Cookie, Datagram, Version};
pub use dial::{Dial, Dialed};
pub use gate::{Admitted, Gate};
pub use identity::{Identity, PublicKey};
