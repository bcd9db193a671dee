//! What is inside a sealed datagram: a series of sections, each a kind, a length and a body.

use crate::net::wire::{put_low, put_varint, take_low, take_varint};
use std::ops::Range;

pub const OFFSET_BITS: u32 = 24;
/// The most that a section of stream data adds to its bytes.
pub const DATA_HEADER_BYTES: usize = 6;
/// An acknowledgement with this many ranges may have left later ones out.
pub const ACK_RANGES_MAX: usize = 16;
/// In a section's first byte, this length says that the rest of it follows as a varint.
const LONG: usize = 31;

/// The reliable streams of a connection, in order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Frames,
    Messages,
    Bulk,
}

pub const LANES: [Lane; 3] = [Lane::Frames, Lane::Messages, Lane::Bulk];

/// A receiver's word on one packet, from which its sender learns the path. Counters are cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    pub number: u16,
    /// When it arrived, on the receiver's clock.
    pub arrived_ms: u16,
    /// How long ago that was. The largest value means too long to say.
    pub held_ms: u8,
    /// How many packets had arrived by then.
    pub count: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Section<'a> {
    Data {
        lane: Lane,
        offset: u64,
        bytes: &'a [u8],
    },
    Report(Report),
    /// All of a lane is held up to `offset`, and so are `ranges`, which count from there.
    Ack {
        lane: Lane,
        offset: u64,
        ranges: Vec<Range<u64>>,
    },
    Note(&'a [u8]),
    /// Equations over the last `symbols` whole symbols up to the end of the preceding frame data.
    Repair {
        symbols: u64,
        sums: &'a [u8],
    },
    /// Filler that makes this packet a probe of the line's rate, and asks for a report on it.
    Padding(usize),
}

impl<'a> Section<'a> {
    pub fn write(&self, packet: &mut Vec<u8>) {
        let mut body = Vec::new();
        let kind = match self {
            Section::Data {
                lane,
                offset,
                bytes,
            } => {
                put_low(&mut body, *offset, 3);
                body.extend_from_slice(bytes);
                *lane as u8
            }
            Section::Report(report) => {
                put_low(&mut body, report.number.into(), 2);
                put_low(&mut body, report.arrived_ms.into(), 2);
                body.extend([report.held_ms, report.count]);
                3
            }
            Section::Ack {
                lane,
                offset,
                ranges,
            } => {
                put_low(
                    &mut body,
                    ((*lane as u64) << OFFSET_BITS) + offset % (1 << OFFSET_BITS),
                    4,
                );
                let mut at = 0;
                for edge in ranges.iter().flat_map(|range| [range.start, range.end]) {
                    put_varint(&mut body, edge - at);
                    at = edge;
                }
                4
            }
            Section::Note(note) => {
                body.extend_from_slice(note);
                5
            }
            Section::Repair { symbols, sums } => {
                put_varint(&mut body, *symbols);
                body.extend_from_slice(sums);
                6
            }
            Section::Padding(bytes) => {
                body.resize(*bytes, 0);
                7
            }
        };
        packet.push(kind << 5 | body.len().min(LONG) as u8);
        if let Some(more) = body.len().checked_sub(LONG) {
            put_varint(packet, more as u64);
        }
        packet.append(&mut body);
    }

    /// Takes the next section off `packet`. Offsets come back cut to [`OFFSET_BITS`].
    pub fn read(packet: &mut &'a [u8]) -> Option<Self> {
        let first = *packet.split_off_first()?;
        let mut length = usize::from(first) & LONG;
        if length == LONG {
            length += take_varint(packet)? as usize;
        }
        let body = &mut packet.split_off(..length)?;
        Some(match first >> 5 {
            lane @ 0..=2 => Section::Data {
                lane: LANES[usize::from(lane)],
                offset: take_low(body, 3)?,
                bytes: body,
            },
            3 => Section::Report(Report {
                number: take_low(body, 2)? as u16,
                arrived_ms: take_low(body, 2)? as u16,
                held_ms: take_low(body, 1)? as u8,
                count: take_low(body, 1)? as u8,
            }),
            4 => {
                let lane = *LANES.get(take_low(body, 1)? as usize)?;
                let offset = take_low(body, 3)?;
                let (mut ranges, mut at) = (Vec::new(), 0);
                while !body.is_empty() {
                    let start = at + take_varint(body)?;
                    at = start + take_varint(body).filter(|&length| length > 0)?;
                    ranges.push(start..at);
                }
                Section::Ack {
                    lane,
                    offset,
                    ranges,
                }
            }
            5 => Section::Note(body),
            6 => Section::Repair {
                symbols: take_varint(body)?,
                sums: body,
            },
            _ => Section::Padding(length),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_have_the_bytes_that_the_protocol_page_gives() {
        let report = Report {
            number: 0x0102,
            arrived_ms: 0x0304,
            held_ms: 5,
            count: 6,
        };
        let sections = [
            Section::Report(report),
            Section::Ack {
                lane: Lane::Bulk,
                offset: 0x0a0b0c,
                ranges: vec![4..10, 140..141],
            },
            Section::Data {
                lane: Lane::Frames,
                offset: 7,
                bytes: &[0xee],
            },
            Section::Repair {
                symbols: 2,
                sums: &[1, 2, 3, 4],
            },
            Section::Note(&[9]),
            Section::Padding(32),
        ];
        let mut packet = Vec::new();
        sections
            .iter()
            .for_each(|section| section.write(&mut packet));
        let expected: [&[u8]; 7] = [
            &[0x66, 1, 2, 3, 4, 5, 6],
            &[0x89, 2, 0x0a, 0x0b, 0x0c, 4, 6, 0x82, 1, 1],
            &[0x04, 0, 0, 7, 0xee],
            &[0xc5, 2, 1, 2, 3, 4],
            &[0xa1, 9],
            &[0xff, 1],
            &[0; 32],
        ];
        assert_eq!(packet, expected.concat());
        let mut rest = &packet[..];
        assert!(std::iter::from_fn(|| Section::read(&mut rest)).eq(sections));
    }
}
