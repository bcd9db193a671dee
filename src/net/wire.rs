//! Numbers on the wire: counters cut short, varints, and bounded decoding of messages.

use super::limits::BULK_BYTES_MAX;
use serde::{Serialize, de::DeserializeOwned};

/// The number nearest to `near` whose lowest `bits` bits are `low`.
pub fn widen(low: u64, bits: u32, near: u64) -> u64 {
    let span = 1 << bits;
    let ahead = low.wrapping_sub(near) & (span - 1);
    if ahead < span / 2 {
        near + ahead
    } else {
        (near + ahead).checked_sub(span).unwrap_or(near + ahead)
    }
}

/// Appends the lowest `bytes` bytes of `value`, most significant first.
pub fn put_low(out: &mut Vec<u8>, value: u64, bytes: usize) {
    out.extend_from_slice(&value.to_be_bytes()[8 - bytes..]);
}

pub fn take_low(input: &mut &[u8], bytes: usize) -> Option<u64> {
    let taken = input.split_off(..bytes)?;
    Some(
        taken
            .iter()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)),
    )
}

pub fn put_varint(out: &mut Vec<u8>, value: u64) {
    let mut buffer = unsigned_varint::encode::u64_buffer();
    out.extend_from_slice(unsigned_varint::encode::u64(value, &mut buffer));
}

/// Reads a varint of at most 32 bits, so that sums of them cannot overflow.
pub fn take_varint(input: &mut &[u8]) -> Option<u64> {
    let (value, rest) = unsigned_varint::decode::u32(input).ok()?;
    *input = rest;
    Some(value.into())
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .expect("plain data always encodes")
}

/// Decodes all of `bytes`. The limit keeps a forged length from reserving the machine's memory.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<{ 2 * BULK_BYTES_MAX }>();
    let (value, used) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    (used == bytes.len()).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_counter_is_widened_across_its_wrap() {
        assert_eq!(widen(2, 16, 65_534), 65_538);
        assert_eq!(widen(65_534, 16, 65_538), 65_534);
        assert_eq!(widen(65_534, 16, 3), 65_534, "nothing lies before zero");
    }

    #[test]
    fn a_forged_length_or_a_trailing_byte_is_refused() {
        let huge = [253, 255, 255, 255, 255, 255, 255, 255, 127];
        assert_eq!(decode::<String>(&huge), None);
        assert_eq!(decode::<u8>(&[1, 2]), None);
    }
}
