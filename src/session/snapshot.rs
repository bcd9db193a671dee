//! Three readings of a world's list of numbers: packed into bytes, hashed, and compared.

use crate::net::coding::{Chance, Coder, Decoder, Encoder};
use crate::sim::{Rules, Visitor, World};
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// The rules are a few names and numbers.
const RULES_BYTES_MAX: usize = 4 << 20;
/// A difference has up to 2⁶ - 1 bits.
const WIDTH_BITS: u32 = 6;

/// Codes each field as its distance from the likely value: first how many bits that has, at odds
/// learnt from earlier fields of the same name, then the bits.
struct Packer<C> {
    coder: C,
    /// For each name, a binary tree of counts: how often each branch was a yes, and was reached.
    widths: BTreeMap<&'static str, [(u32, u32); 1 << WIDTH_BITS]>,
}

impl<C: Coder> Visitor for Packer<C> {
    fn field(&mut self, name: &'static str, value: i64, likely: i64) -> i64 {
        let distance = value.wrapping_sub(likely);
        let tree = self.widths.entry(name).or_insert([(1, 2); _]);
        let given_width = u64::BITS - distance.unsigned_abs().leading_zeros();
        let leaf = (0..WIDTH_BITS).rev().fold(1, |node, place| {
            let (yes, all) = &mut tree[node];
            let bit = self
                .coder
                .bit(Chance::of(*yes, *all), given_width >> place & 1 == 1);
            (*yes, *all) = (*yes + 4 * u32::from(bit), *all + 4);
            2 * node + usize::from(bit)
        });
        let Some(below_top) = (leaf as u32 - (1 << WIDTH_BITS)).checked_sub(1) else {
            return likely;
        };
        let size = (1 << below_top | self.coder.bits(below_top, distance.unsigned_abs())) as i64;
        likely.wrapping_add(if self.coder.bit(Chance::EVEN, distance < 0) {
            -size
        } else {
            size
        })
    }
}

pub fn pack(world: &World) -> Vec<u8> {
    let mut packer = Packer {
        coder: Encoder::default(),
        widths: BTreeMap::new(),
    };
    world.clone().visit(&mut packer);
    let mut bytes = bincode::serde::encode_to_vec(world.rules(), bincode::config::standard())
        .expect("plain data always encodes");
    bytes.extend(packer.coder.finish());
    bytes
}

pub fn unpack(bytes: &[u8]) -> Result<World, String> {
    let config = bincode::config::standard().with_limit::<RULES_BYTES_MAX>();
    let (rules, used): (Rules, _) = bincode::serde::decode_from_slice(bytes, config)
        .map_err(|error| format!("its rules are damaged: {error}"))?;
    rules.check().map_err(|error| error.to_string())?;
    let mut world = World::blank(Arc::new(rules));
    let mut packer = Packer {
        coder: Decoder::new(&bytes[used..]),
        widths: BTreeMap::new(),
    };
    world.visit(&mut packer);
    let is_whole = packer.coder.finish() == Some(bytes.len() - used);
    is_whole
        .then_some(world)
        .ok_or_else(|| "it is cut short or damaged".to_owned())
}

pub fn checksum(world: &World) -> u64 {
    struct Gather(Vec<u8>);

    impl Visitor for Gather {
        fn field(&mut self, _: &'static str, value: i64, _: i64) -> i64 {
            self.0.extend((value as i32).to_le_bytes());
            value
        }
    }

    let mut gather = Gather(Vec::new());
    world.clone().visit(&mut gather);
    xxh3_64(&gather.0)
}

/// The first field that differs, with its two values in the steps that it is stored in.
pub fn difference(ours: &World, theirs: &World) -> String {
    type Item = Option<(&'static str, usize)>;

    #[derive(Default)]
    struct Listing {
        item: Item,
        fields: Vec<(Item, &'static str, i64)>,
    }

    impl Visitor for Listing {
        fn field(&mut self, name: &'static str, value: i64, _: i64) -> i64 {
            self.fields.push((self.item, name, value));
            value
        }

        fn item(&mut self, list: &'static str, index: usize) {
            self.item = Some((list, index));
        }
    }

    let [ours, theirs] = [ours, theirs].map(|world| {
        let mut listing = Listing::default();
        world.clone().visit(&mut listing);
        listing.fields
    });
    // The lengths of the lists come first, but a craft that differs says more than a count of bolts.
    let differing = ours.iter().zip(&theirs).filter(|(a, b)| a != b);
    match differing.min_by_key(|((item, name, _), _)| item.is_none() && *name == "bolts") {
        Some(((Some((list, index)), name, a), (.., b))) => {
            format!("{list}[{index}].{name}: {a} against {b}")
        }
        Some(((None, name, a), (.., b))) => format!("{name}: {a} against {b}"),
        None => "no field".to_owned(),
    }
}
