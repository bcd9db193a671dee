//! What a pilot's targeting keys choose.

use super::{Craft, CraftId, Press, World};

impl World {
    pub(super) fn choose_target(&mut self, id: CraftId, press: Press) {
        let own = &self.craft[id.index()];
        let forward = own.flight.forward();
        let others = self.flying().filter(|&(other, _)| other != id);
        let rank = |(other, craft): &(CraftId, &Craft)| {
            let offset = craft.flight.position - own.flight.position;
            match press {
                Press::NextTarget => f32::from(
                    other
                        .0
                        .wrapping_sub(own.target.unwrap_or(id).0)
                        .wrapping_sub(1),
                ),
                Press::NearestTarget => offset.length_squared(),
                Press::TargetAhead => -offset.normalize_or_zero().dot(forward),
            }
        };
        let chosen = others
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
            .map(|(other, _)| other);
        self.craft[id.index()].target = chosen;
    }

    /// The craft that `craft` has targeted, if that is still flying.
    pub fn target_of(&self, craft: &Craft) -> Option<(CraftId, &Craft)> {
        let id = craft.target?;
        self.craft(id)
            .filter(|target| target.is_flying())
            .map(|target| (id, target))
    }
}
