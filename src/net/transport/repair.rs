//! A sliding-window erasure code over the stream of frames.
//!
//! A repair symbol is a random linear combination, in GF(256), of the symbols that the receiver has
//! not acknowledged. Any `n` of them make up for any `n` lost symbols, so the sender need not wait
//! to hear which those were.

use super::incoming::Incoming;
use std::ops::Range;

/// Small, because a packet of frames can be a dozen bytes and a loss spoils whole symbols.
pub const SYMBOL_BYTES: usize = 4;
/// Two seconds of the fullest modem. Older losses are sent again plainly.
pub const REPAIR_WINDOW_BYTES: u64 = 4096;
/// Solving is cubic in the symbols lost, so past this it is left to plain resending.
const UNKNOWNS_MAX: usize = 512;

type Symbol = [u8; SYMBOL_BYTES];

/// Products in GF(256) with the polynomial x⁸ + x⁴ + x³ + x² + 1.
static PRODUCTS: [[u8; 256]; 256] = {
    let mut table = [[0; 256]; 256];
    let mut a = 1;
    while a < 256 {
        let mut b = 1;
        while b < 256 {
            let half: u8 = table[a][b / 2];
            let doubled = half << 1 ^ if half < 0x80 { 0 } else { 0x1d };
            table[a][b] = doubled ^ if b % 2 == 1 { a as u8 } else { 0 };
            b += 1;
        }
        a += 1;
    }
    table
};

/// `sum += factor × bytes`. In this field that also subtracts.
#[inline]
fn add_multiple(sum: &mut [u8], factor: u8, bytes: &[u8]) {
    let products = &PRODUCTS[usize::from(factor)];
    for (sum, &byte) in sum.iter_mut().zip(bytes) {
        *sum ^= products[usize::from(byte)];
    }
}

/// The factors of one equation, a symbol each. Both ends derive them, so they are never sent.
fn factors(packet_number: u64, equation: usize) -> impl Iterator<Item = u8> {
    let mut state = (packet_number << 16 | equation as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    std::iter::repeat_with(move || {
        state = (state ^ state >> 29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
            .wrapping_add(1);
        ((state >> 56) as u8).max(1)
    })
}

/// `count` repair symbols over `window`, which is a whole number of symbols.
pub fn sums(packet_number: u64, window: &[u8], count: usize) -> Vec<u8> {
    let sum = |equation| {
        let mut sum = Symbol::default();
        for (symbol, factor) in window
            .as_chunks::<SYMBOL_BYTES>()
            .0
            .iter()
            .zip(factors(packet_number, equation))
        {
            add_multiple(&mut sum, factor, symbol);
        }
        sum
    };
    (0..count).flat_map(sum).collect()
}

/// A repair symbol with the known symbols taken out. Each term is a stream offset and its factor.
struct Equation {
    terms: Vec<(u64, u8)>,
    sum: Symbol,
}

impl Equation {
    fn substitute(&mut self, stream: &Incoming, unknowns: &[u64]) {
        let mut unknowns = unknowns.iter().peekable();
        self.terms.retain(|&(offset, factor)| {
            while unknowns.next_if(|&&unknown| unknown < offset).is_some() {}
            let unknown = unknowns.peek() == Some(&&offset);
            if !unknown {
                add_multiple(
                    &mut self.sum,
                    factor,
                    stream.stored(&(offset..offset + SYMBOL_BYTES as u64)),
                );
            }
            unknown
        });
    }
}

/// Holds repair symbols until there are enough to fill a stream's gaps.
#[derive(Default)]
pub struct Solver {
    equations: Vec<Equation>,
}

impl Solver {
    /// Takes the repair symbols of one packet, which cover the bytes in `window`.
    pub fn add(&mut self, stream: &Incoming, packet_number: u64, window: Range<u64>, sums: &[u8]) {
        let unknowns = unknown_symbols(stream, &window);
        if unknowns.is_empty() || unknowns.len() > UNKNOWNS_MAX {
            return;
        }
        // One to spare, as one system in 256 is singular.
        let useful = sums.as_chunks().0.iter().take(unknowns.len() + 1);
        for (index, &sum) in useful.enumerate() {
            let offsets = window.clone().step_by(SYMBOL_BYTES);
            let terms = offsets.zip(factors(packet_number, index)).collect();
            let mut equation = Equation { terms, sum };
            equation.substitute(stream, &unknowns);
            self.equations.push(equation);
        }
        self.equations
            .drain(..self.equations.len().saturating_sub(2 * UNKNOWNS_MAX));
    }

    /// Writes into `stream` every symbol that the equations now determine.
    pub fn solve(&mut self, stream: &mut Incoming) {
        let terms = self.equations.iter().flat_map(|equation| &equation.terms);
        let offsets = terms.map(|&(offset, _)| offset);
        let (Some(first), Some(last)) = (offsets.clone().min(), offsets.max()) else {
            return;
        };
        if last - first > 4 * REPAIR_WINDOW_BYTES {
            return self.equations.clear();
        }
        let mut unknowns = unknown_symbols(stream, &(first..last + SYMBOL_BYTES as u64));
        self.equations.retain_mut(|equation| {
            equation.substitute(stream, &unknowns);
            !equation.terms.is_empty()
        });
        unknowns.retain(|unknown| {
            let mentions = |e: &Equation| e.terms.binary_search_by_key(unknown, |t| t.0).is_ok();
            self.equations.iter().any(mentions)
        });
        if unknowns.len() > UNKNOWNS_MAX {
            return self.equations.clear();
        }
        // It is worth trying once the oldest `n` unknowns have `n` equations to themselves.
        let reach = |equation: &Equation| {
            unknowns.partition_point(|&unknown| {
                Some(unknown) <= equation.terms.last().map(|term| term.0)
            })
        };
        let mut reaches: Vec<usize> = self.equations.iter().map(reach).collect();
        reaches.sort_unstable();
        if (1..)
            .zip(reaches)
            .any(|(equations, unknowns)| equations >= unknowns)
        {
            for (offset, symbol) in eliminate(&self.equations, &unknowns) {
                stream.insert(offset, &symbol);
            }
        }
    }
}

/// The offset of each symbol in `window` that is not whole.
fn unknown_symbols(stream: &Incoming, window: &Range<u64>) -> Vec<u64> {
    let symbols = |gap: Range<u64>| {
        (gap.start - gap.start % SYMBOL_BYTES as u64..gap.end).step_by(SYMBOL_BYTES)
    };
    let mut unknowns: Vec<_> = stream.gaps(window).flat_map(symbols).collect();
    unknowns.dedup();
    unknowns
}

/// Gauss-Jordan elimination. Returns the unknowns that end up alone in a row.
fn eliminate(equations: &[Equation], unknowns: &[u64]) -> Vec<(u64, Symbol)> {
    let width = unknowns.len();
    let dense = |equation: &Equation| {
        let mut row = vec![0; width];
        for (offset, factor) in &equation.terms {
            row[unknowns.partition_point(|unknown| unknown < offset)] = *factor;
        }
        row.extend(equation.sum);
        row
    };
    let mut rest: Vec<Vec<u8>> = equations.iter().map(dense).collect();
    let mut pivots: Vec<(usize, Vec<u8>)> = Vec::new();
    for column in 0..width {
        let Some(found) = rest.iter().position(|row| row[column] != 0) else {
            continue;
        };
        let row = rest.swap_remove(found);
        let inverse = PRODUCTS[usize::from(row[column])]
            .iter()
            .position(|&product| product == 1);
        let mut pivot = vec![0; row.len()];
        add_multiple(
            &mut pivot,
            inverse.expect("a field has inverses") as u8,
            &row,
        );
        for other in rest.iter_mut().chain(pivots.iter_mut().map(|(_, row)| row)) {
            let factor = other[column];
            if factor != 0 {
                add_multiple(&mut other[column..], factor, &pivot[column..]);
            }
        }
        pivots.push((column, pivot));
    }
    pivots
        .into_iter()
        .filter(|(column, row)| row[column + 1..width].iter().all(|&factor| factor == 0))
        .filter_map(|(column, row)| Some((unknowns[column], *row.last_chunk()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repair_symbols_from_any_packets_make_up_for_as_many_lost_ones() {
        let mut random = fastrand::Rng::with_seed(2);
        let source: Vec<u8> = (0..400).map(|_| random.u8(..)).collect();
        let (mut stream, mut solver) = (Incoming::default(), Solver::default());
        // Bytes 50..90 and 201..203 are lost, which spoils 11 symbols and 1.
        for piece in [0..50, 90..201, 203..400] {
            stream.insert(piece.start as u64, &source[piece]);
        }
        for (packet, end, count) in [(7, 240, 5), (8, 320, 6), (9, 400, 1)] {
            assert_eq!(stream.offset(), 50, "too few so far");
            solver.add(
                &stream,
                packet,
                0..end as u64,
                &sums(packet, &source[..end], count),
            );
            solver.solve(&mut stream);
        }
        assert_eq!(stream.readable(), source);
    }
}
