//! The key that a pilot or a host is known by.

use super::Version;

/// Both ends prove a static key that the other need not know beforehand.
const NOISE: &str = "Noise_XX_25519_ChaChaPoly_BLAKE2s";

/// A private key. A seat belongs to it, not to an address.
#[derive(Clone)]
pub struct Identity([u8; 32]);

/// What others know an [`Identity`] by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub [u8; 32]);

impl Identity {
    pub fn generate() -> Self {
        Identity(random_secret())
    }

    /// Any 32 bytes are a valid key.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        Identity(secret)
    }

    pub fn secret(&self) -> &[u8; 32] {
        &self.0
    }

    pub(super) fn initiator(&self, version: &Version) -> snow::HandshakeState {
        self.builder(version)
            .and_then(snow::Builder::build_initiator)
            .expect("valid parameters")
    }

    pub(super) fn responder(&self, version: &Version) -> snow::HandshakeState {
        self.builder(version)
            .and_then(snow::Builder::build_responder)
            .expect("valid parameters")
    }

    fn builder<'a>(&'a self, version: &'a Version) -> Result<snow::Builder<'a>, snow::Error> {
        snow::Builder::new(NOISE.parse()?)
            .local_private_key(&self.0)?
            .prologue(&version.0)
    }
}

pub(super) fn random_secret() -> [u8; 32] {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).expect("the system has a source of randomness");
    secret
}

/// This end's next handshake message.
pub(super) fn write_step(noise: &mut snow::HandshakeState, payload: &[u8]) -> Option<Vec<u8>> {
    // The longest message holds two keys and two tags.
    let mut message = vec![0; 96 + payload.len()];
    let length = noise.write_message(payload, &mut message).ok()?;
    message.truncate(length);
    Some(message)
}

/// The payload of the other end's handshake message. A bad one leaves `noise` as it was.
pub(super) fn read_step(noise: &mut snow::HandshakeState, message: &[u8]) -> Option<Vec<u8>> {
    let mut payload = vec![0; message.len()];
    let length = noise.read_message(message, &mut payload).ok()?;
    payload.truncate(length);
    Some(payload)
}
