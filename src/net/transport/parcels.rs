//! Whole messages and bulk transfers, carried in a stream behind their lengths.

use super::Malformed;
use super::incoming::Incoming;
use super::outgoing::Outgoing;

const LENGTH_BYTES: usize = 4;

pub fn send(stream: &mut Outgoing, parcel: &[u8]) {
    stream.push(&(parcel.len() as u32).to_be_bytes());
    stream.push(parcel);
}

/// Gathers one parcel at a time. Memory grows with what has arrived, not with what is announced.
pub struct Parcels {
    length_max: usize,
    length: Option<usize>,
    gathered: Vec<u8>,
}

impl Parcels {
    pub fn new(length_max: usize) -> Self {
        Parcels {
            length_max,
            length: None,
            gathered: Vec::new(),
        }
    }

    pub fn take(&mut self, stream: &mut Incoming) -> Result<Option<Vec<u8>>, Malformed> {
        if self.length.is_none()
            && let Some(&prefix) = stream.readable().first_chunk::<LENGTH_BYTES>()
        {
            self.length = Some(u32::from_be_bytes(prefix) as usize);
            stream.consume(LENGTH_BYTES);
        }
        let Some(length) = self.length else {
            return Ok(None);
        };
        if length > self.length_max {
            return Err(Malformed);
        }
        let count = stream.readable().len().min(length - self.gathered.len());
        self.gathered.extend_from_slice(&stream.readable()[..count]);
        stream.consume(count);
        Ok(self
            .length
            .take_if(|_| self.gathered.len() == length)
            .map(|_| std::mem::take(&mut self.gathered)))
    }

    /// The share of the current parcel that is here, if one is on its way.
    pub fn progress(&self) -> Option<f32> {
        self.length
            .map(|length| self.gathered.len() as f32 / length as f32)
    }
}
