//! Finds craft near a point. It is rebuilt on every step, so it is not state.

use super::CraftId;
use glam::{IVec3, Vec3};

/// Large beside a bolt's sweep, so most searches touch one cell; small beside the gaps between craft.
const CELL_M: f32 = 256.0;
const NONE: u32 = u32::MAX;

struct Entry {
    cell: IVec3,
    craft: CraftId,
    next: u32,
}

/// A hash table of cells, each a chain of entries.
#[derive(Default)]
pub struct Grid {
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

impl Grid {
    pub fn clear(&mut self, craft_max: usize) {
        self.entries.clear();
        self.heads.clear();
        self.heads.resize((4 * craft_max).next_power_of_two(), NONE);
    }

    pub fn insert(&mut self, craft: CraftId, position: Vec3) {
        let cell = cell_of(position);
        let bucket = self.bucket(cell);
        let next = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        self.entries.push(Entry { cell, craft, next });
    }

    /// Visits, once each, every craft within `reach` of `centre`, and some that are further.
    #[inline]
    pub fn near(&self, centre: Vec3, reach: f32, mut visit: impl FnMut(CraftId)) {
        let (low, high) = (cell_of(centre - reach), cell_of(centre + reach));
        for x in low.x..high.x + 1 {
            for y in low.y..high.y + 1 {
                for z in low.z..high.z + 1 {
                    let cell = IVec3::new(x, y, z);
                    let mut link = self.heads[self.bucket(cell)];
                    while let Some(entry) = self.entries.get(link as usize) {
                        if entry.cell == cell {
                            visit(entry.craft);
                        }
                        link = entry.next;
                    }
                }
            }
        }
    }

    fn bucket(&self, cell: IVec3) -> usize {
        let mixed = cell.wrapping_mul(IVec3::new(0x2c1b_3c6d, 0x297a_2d39, 0x1b87_3593));
        ((mixed.x ^ mixed.y ^ mixed.z) as u32 >> 8) as usize & (self.heads.len() - 1)
    }
}

#[inline]
fn cell_of(position: Vec3) -> IVec3 {
    /// Shifts the whole arena above zero, where a cast rounds down without a call to `floor`.
    const SHIFT_CELLS: f32 = 4096.0;
    (position * (1.0 / CELL_M) + SHIFT_CELLS)
        .as_ivec3()
        .min(IVec3::splat(1 << 20))
}
