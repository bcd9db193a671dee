//! A binary range coder whose blocks delimit themselves, so that frames need no length prefix.

const CHANCE_BITS: u32 = 12;
/// The range is topped up a byte at a time whenever it falls below this.
const RANGE_MIN: u32 = 1 << 24;

/// The probability of a yes, in 4096ths. Never certain, so that any answer can be coded.
#[derive(Clone, Copy, Debug)]
pub struct Chance(u16);

impl Chance {
    pub(super) const WHOLE: i32 = 1 << CHANCE_BITS;
    pub const EVEN: Chance = Chance::one_in(2);

    pub const fn one_in(n: i32) -> Chance {
        Chance::of_whole(Self::WHOLE / n)
    }

    /// The chance of what has happened `yes` times in `all`.
    pub fn of(yes: u32, all: u32) -> Chance {
        Chance::of_whole((u64::from(yes) * Self::WHOLE as u64 / u64::from(all)) as i32)
    }

    pub(super) const fn of_whole(parts: i32) -> Chance {
        Chance(if parts < 1 {
            1
        } else if parts < Self::WHOLE {
            parts as u16
        } else {
            Self::WHOLE as u16 - 1
        })
    }

    pub(super) fn parts(self) -> i32 {
        self.0.into()
    }
}

/// Writes or reads decisions. An encoder returns what it is given; a decoder returns what was written.
pub trait Coder {
    fn bit(&mut self, chance: Chance, bit: bool) -> bool;

    /// The lowest `count` bits of `value`, each at even odds.
    fn bits(&mut self, count: u32, value: u64) -> u64 {
        (0..count).rev().fold(0, |read, place| {
            read << 1 | u64::from(self.bit(Chance::EVEN, value >> place & 1 == 1))
        })
    }

    /// A count below 65,535, small ones cheaply (Elias's gamma code).
    fn count(&mut self, value: usize) -> usize {
        let shifted = value as u64 + 1;
        let mut width = 0;
        while width < 15 && self.bit(Chance::EVEN, width < shifted.ilog2()) {
            width += 1;
        }
        (1 << width | self.bits(width, shifted)) as usize - 1
    }
}

pub struct Encoder {
    bytes: Vec<u8>,
    low: u32,
    range: u32,
}

impl Default for Encoder {
    fn default() -> Self {
        Encoder {
            bytes: Vec::new(),
            low: 0,
            range: u32::MAX,
        }
    }
}

impl Encoder {
    /// Ends the block with the fewest bytes that decode the same whatever follows them.
    pub fn finish(mut self) -> Vec<u8> {
        let gap_to_next = |step: u32| self.low.wrapping_neg() % step;
        let one_is_enough = self.range - gap_to_next(1 << 24) >= 1 << 24;
        let count = if one_is_enough { 1 } else { 2 };
        self.raise(gap_to_next(1 << (32 - 8 * count)));
        self.bytes
            .extend_from_slice(&self.low.to_be_bytes()[..count]);
        self.bytes
    }

    /// How much of the range stands for a yes.
    fn share(&self, chance: Chance) -> u32 {
        (self.range >> CHANCE_BITS) * u32::from(chance.0)
    }

    fn raise(&mut self, by: u32) {
        let mut carry;
        (self.low, carry) = self.low.overflowing_add(by);
        for byte in self.bytes.iter_mut().rev() {
            if !carry {
                break;
            }
            (*byte, carry) = byte.overflowing_add(1);
        }
    }
}

impl Coder for Encoder {
    #[inline]
    fn bit(&mut self, chance: Chance, bit: bool) -> bool {
        let share = self.share(chance);
        if bit {
            self.range = share;
        } else {
            self.raise(share);
            self.range -= share;
        }
        while self.range < RANGE_MIN {
            self.bytes.push((self.low >> 24) as u8);
            self.low <<= 8;
            self.range <<= 8;
        }
        bit
    }
}

pub struct Decoder<'a> {
    bytes: &'a [u8],
    /// Where the coded number lies within the range.
    offset: u32,
    /// Writes again what is read. That keeps the range, and shows where the block ends.
    mirror: Encoder,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Decoder {
            bytes,
            offset: 0,
            mirror: Encoder::default(),
        };
        (0..4).for_each(|index| decoder.shift_in(index));
        decoder
    }

    /// The block's length, or `None` if the bytes stop short of its end.
    pub fn finish(self) -> Option<usize> {
        let block = self.mirror.finish();
        self.bytes.starts_with(&block).then_some(block.len())
    }

    fn shift_in(&mut self, index: usize) {
        self.offset = self.offset << 8 | u32::from(self.bytes.get(index).copied().unwrap_or(0));
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn bit(&mut self, chance: Chance, _: bool) -> bool {
        let share = self.mirror.share(chance);
        let bit = self.offset < share;
        if !bit {
            self.offset -= share;
        }
        let written = self.mirror.bytes.len();
        self.mirror.bit(chance, bit);
        (written..self.mirror.bytes.len()).for_each(|index| self.shift_in(index + 4));
        bit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_reads_the_same_whatever_follows_it_and_never_when_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let decisions: Vec<_> = (0..random.usize(..200))
                .map(|_| (Chance::of_whole(random.i32(0..=4096)), random.bool()))
                .collect();
            let mut encoder = Encoder::default();
            for &(chance, bit) in &decisions {
                encoder.bit(chance, bit);
            }
            let block = encoder.finish();
            let read = |bytes: &[u8]| {
                let mut decoder = Decoder::new(bytes);
                let wrong = decisions
                    .iter()
                    .filter(|(c, bit)| decoder.bit(*c, false) != *bit);
                (wrong.count(), decoder.finish())
            };
            for tail in [[0; 4], [255; 4], random.u32(..).to_le_bytes()] {
                assert_eq!(read(&[&block[..], &tail].concat()), (0, Some(block.len())));
            }
            assert_eq!(read(&block[..block.len() - 1]).1, None);
        }
    }
}
