//! The client's side of the handshake.

use super::datagram::Cookie;
use super::identity::{read_step, write_step};
use super::{Cipher, Datagram, Identity, Version};

/// Often, because a loss here delays everything; a handshake datagram is a thirtieth of a modem.
const RESEND_SECONDS: f64 = 0.15;

/// One attempt to connect. It repeats its latest datagram until the next step is answered.
pub struct Dial {
    version: Version,
    greeting: Vec<u8>,
    step: Step,
    resend_at: f64,
}

enum Step {
    Hello {
        noise: Box<snow::HandshakeState>,
        message: Vec<u8>,
        cookie: Cookie,
    },
    Finish {
        cipher: Cipher,
        message: Vec<u8>,
    },
}

pub enum Dialed {
    /// The datagram meant nothing.
    Waiting(Dial),
    /// It was a step forward.
    Answered(Dial),
    WrongVersion(Version),
    /// The host has sent its first packet, which is returned opened, with its number.
    Connected(Cipher, (u64, Vec<u8>)),
}

impl Dial {
    /// `greeting` travels encrypted in the last step.
    pub fn new(identity: &Identity, version: Version, greeting: &[u8]) -> Self {
        let mut noise = Box::new(identity.initiator(&version));
        let message = write_step(&mut noise, &[]).expect("the initiator speaks first");
        let step = Step::Hello {
            noise,
            message,
            cookie: Cookie::default(),
        };
        Dial {
            version,
            greeting: greeting.to_vec(),
            step,
            resend_at: 0.0,
        }
    }

    pub fn handle(mut self, datagram: &Datagram) -> Dialed {
        match (&mut self.step, datagram) {
            (Step::Hello { .. }, Datagram::WrongVersion(theirs)) => Dialed::WrongVersion(*theirs),
            (Step::Hello { cookie, .. }, Datagram::Challenge(given)) if given != cookie => {
                *cookie = *given;
                self.answered()
            }
            (Step::Hello { noise, .. }, Datagram::Welcome(welcome)) => {
                let finish =
                    read_step(noise, welcome).and_then(|_| write_step(noise, &self.greeting));
                match (finish, self.step) {
                    (Some(message), Step::Hello { noise, .. }) => {
                        let cipher = Cipher::new(*noise).expect("three messages finish it");
                        Dial {
                            step: Step::Finish { cipher, message },
                            ..self
                        }
                        .answered()
                    }
                    (_, step) => Dialed::Waiting(Dial { step, ..self }),
                }
            }
            (Step::Finish { cipher, .. }, Datagram::Sealed(sealed)) => {
                match (cipher.open(sealed), self.step) {
                    (Some(packet), Step::Finish { cipher, .. }) => {
                        Dialed::Connected(cipher, packet)
                    }
                    (_, step) => Dialed::Waiting(Dial { step, ..self }),
                }
            }
            _ => Dialed::Waiting(self),
        }
    }

    fn answered(self) -> Dialed {
        Dialed::Answered(Dial {
            resend_at: 0.0,
            ..self
        })
    }

    pub fn poll_transmit(&mut self, now: f64) -> Option<Vec<u8>> {
        if now < self.resend_at {
            return None;
        }
        self.resend_at = now + RESEND_SECONDS;
        Some(match &self.step {
            Step::Hello {
                message, cookie, ..
            } => {
                let rest = &[&cookie[..], message].concat();
                Datagram::Hello {
                    version: self.version,
                    rest,
                }
                .to_bytes()
            }
            Step::Finish { message, .. } => Datagram::Finish(message).to_bytes(),
        })
    }
}
