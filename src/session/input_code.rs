//! How a pilot's input is coded: about 30 bytes a second for a real hand, with nothing lost.
//!
//! Each axis answers a few questions in turn. Did it move? Back to somewhere it has rested? Which
//! way, and how far? The odds of each answer are learnt during the match from what that axis has
//! been doing, so keyboards, pads and flight sticks each come to cost what they should.

use crate::net;
use crate::net::coding::{Chance, Coder, NAT, Weight, learned};
use crate::sim::{Axes, Input, LAG_TICKS_MAX, Press};
use serde::{Deserialize, Serialize};

/// Sizes from 0 to 127 fall into this many classes by their number of bits.
const CLASSES: usize = 8;
/// Centre, and the levels at which the axis last rested.
const HAUNTS: usize = 4;

type ByClass<T = Weight> = [T; CLASSES];

/// The odds, as all seats have taught them. Each field is named for what selects its weight.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Model {
    moved: Moved,
    haunt: Haunt,
    onward: Onward,
    larger: Larger,
    fire: [ByClass; 2],
    lag_changed: [ByClass; 2],
    pressed: Weight,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Moved {
    idleness_and_place: ByClass<[Weight; 3]>,
    last_step_and_stride: ByClass<ByClass>,
    own_rhythm: [[Weight; 16]; 4],
    seat_rhythm: [[Weight; 16]; 4],
    earlier_axes: [[Weight; 2]; 16],
    sweep_and_idleness: ByClass<[Weight; 5]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Haunt {
    idleness: [ByClass; HAUNTS],
    distance_and_stride: ByClass<ByClass>,
    distance_and_heading: ByClass<[Weight; 4]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Onward {
    last_steps: ByClass<[Weight; 3]>,
    idleness: ByClass,
    room: ByClass,
    sweep: ByClass<[Weight; 2]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Larger {
    last_step: [ByClass<ByClass>; 2],
    stride: ByClass<ByClass>,
    other_axis: ByClass<ByClass>,
    sweep: ByClass<ByClass>,
    to_the_stop: [ByClass; 2],
    upper_half: ByClass<[Weight; 3]>,
}

/// One seat's last input, and its habits.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    axes: [Axis; 4],
    /// A bit for each recent tick on which any axis moved. It shows a device slower than 60 Hz.
    rhythm: u8,
    fire: bool,
    fire_age: u8,
    lag: u8,
    lag_age: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Axis {
    level: i8,
    /// The last two moves, newest first.
    steps: [i8; 2],
    /// Ticks since the last move.
    idle: u8,
    rhythm: u8,
    /// A running mean of the class of its moves, in sixteenths.
    stride: u8,
    /// A running mean of its speed, in eighths of a level a tick.
    sweep: i8,
    rests: [i8; HAUNTS - 1],
    /// This hand's own leaning toward moving, and toward going back to centre and to its rests.
    restless: Weight,
    homing: [Weight; 2],
}

/// What the axes before this one have just done.
#[derive(Clone, Copy)]
struct Company {
    /// A leading one, then a bit for each that moved.
    moved: usize,
    largest_step: i32,
    rhythm: u8,
}

fn class(size: i32) -> usize {
    (u32::BITS - size.unsigned_abs().leading_zeros()).min(CLASSES as u32 - 1) as usize
}

impl net::Input for Input {
    type Model = Model;
    type History = History;

    /// Enough for every axis to move a level or two on every tick; a tenth of what white noise asks.
    const BUDGET: u32 = 20;

    fn code(self, coder: &mut impl Coder, model: &mut Model, seat: &mut History) -> Self {
        let mut company = Company {
            moved: 1,
            largest_step: 0,
            rhythm: seat.rhythm,
        };
        let given = self.axes.levels();
        let axes = Axes::from_levels(std::array::from_fn(|index| {
            let axis = &mut seat.axes[index];
            let level = axis.code(coder, model, index, company, given[index]);
            let step = level - i32::from(axis.level);
            company.moved = 2 * company.moved + usize::from(step != 0);
            company.largest_step = company.largest_step.max(step.abs());
            axis.remember(level);
            level
        }));
        seat.rhythm = seat.rhythm << 1 | u8::from(company.largest_step != 0);

        let odds = &mut model.fire[usize::from(seat.fire)][class(seat.fire_age.into())];
        let toggled = learned(coder, -3 * NAT, [odds], self.fire != seat.fire);
        seat.fire ^= toggled;
        seat.fire_age = if toggled {
            0
        } else {
            seat.fire_age.saturating_add(1)
        };

        let odds = &mut model.lag_changed[usize::from(seat.fire)][class(seat.lag_age.into())];
        seat.lag_age = seat.lag_age.saturating_add(1);
        if learned(coder, -4 * NAT, [odds], self.lag != seat.lag) {
            let fell = coder.bit(Chance::EVEN, self.lag < seat.lag);
            let change =
                1 + coder.count(self.lag.abs_diff(seat.lag).saturating_sub(1).into()) as i32;
            let lag = i32::from(seat.lag) + if fell { -change } else { change };
            (seat.lag, seat.lag_age) = (lag.clamp(0, LAG_TICKS_MAX.into()) as u8, 0);
        }

        let press =
            learned(coder, -5 * NAT, [&mut model.pressed], self.press.is_some()).then(|| {
                let index = coder.count(self.press.map_or(0, |press| press as usize));
                Press::ALL[index % Press::ALL.len()]
            });
        Input {
            axes,
            fire: seat.fire,
            lag: seat.lag,
            press,
        }
    }

    fn with_press_of(self, other: Self) -> Self {
        Input {
            press: other.press,
            ..self
        }
    }

    fn guess(self, ticks: u64) -> Self {
        Input {
            axes: self.axes.guess(ticks),
            press: None,
            ..self
        }
    }

    /// Near the bits that the change takes, and more for a wild swing of everything at once, which
    /// is noise and no hand's doing.
    fn cost(self, previous: Self) -> u32 {
        let steps = self
            .axes
            .levels()
            .into_iter()
            .zip(previous.axes.levels())
            .map(|(a, b)| a - b);
        let widths = steps.map(class).sum::<usize>() as u32;
        2 * widths
            + widths * widths / 4
            + 6 * (u32::from(self.fire != previous.fire) + u32::from(self.lag != previous.lag))
    }
}

impl Axis {
    /// Codes the axis's new level.
    #[inline]
    fn code(
        &mut self,
        coder: &mut impl Coder,
        model: &mut Model,
        index: usize,
        company: Company,
        given: i32,
    ) -> i32 {
        let (low, high) = (
            i32::from(*Axes::RANGES[index].start()),
            i32::from(*Axes::RANGES[index].end()),
        );
        let level = i32::from(self.level).clamp(low, high);
        let (last_step, idleness) = (i32::from(self.steps[0]), class(self.idle.into()));
        let stride = usize::from(self.stride / 12).min(CLASSES - 1);
        let place = if level == 0 {
            0
        } else {
            1 + usize::from(level == low || level == high)
        };
        let (own_rhythm, seat_rhythm) = (
            usize::from(self.rhythm & 63),
            usize::from(company.rhythm & 63),
        );

        let sweep = class(self.sweep.into());

        let odds = &mut model.moved;
        let weights = [
            &mut odds.idleness_and_place[idleness][place],
            &mut odds.last_step_and_stride[if self.idle < 2 { class(last_step) } else { 0 }]
                [stride],
            &mut odds.own_rhythm[own_rhythm / 16][own_rhythm % 16],
            &mut odds.seat_rhythm[seat_rhythm / 16][seat_rhythm % 16],
            &mut odds.earlier_axes[company.moved][usize::from(self.idle < 2)],
            &mut odds.sweep_and_idleness[sweep][usize::from(self.idle).min(4)],
            &mut self.restless,
        ];
        if !learned(coder, -(idleness as i32) * NAT / 2, weights, given != level) {
            return level;
        }

        let haunts = [0, self.rests[0], self.rests[1], self.rests[2]]
            .map(|rest| i32::from(rest).clamp(low, high));
        for (rank, &haunt) in haunts.iter().enumerate() {
            if haunt == level || haunts[..rank].contains(&haunt) {
                continue;
            }
            let (odds, distance) = (&mut model.haunt, class(haunt - level));
            let heading =
                usize::from((haunt > level) == (last_step > 0)) + 2 * usize::from(self.idle < 2);
            let weights = [
                &mut odds.idleness[rank][idleness],
                &mut odds.distance_and_stride[distance][stride],
                &mut odds.distance_and_heading[distance][heading],
                &mut self.homing[rank.min(1)],
            ];
            if learned(coder, -2 * NAT, weights, given == haunt) {
                return haunt;
            }
        }

        let heading = if last_step < 0 { -1 } else { 1 };
        let room_toward = |direction: i32| {
            if direction > 0 {
                high - level
            } else {
                level - low
            }
        };
        let onward = room_toward(-heading) == 0
            || room_toward(heading) > 0 && {
                let odds = &mut model.onward;
                let before = i32::from(self.steps[1]) * heading;
                let trend = usize::from(before > 0) + usize::from(before > last_step.abs());
                let weights = [
                    &mut odds.last_steps[class(last_step)][trend],
                    &mut odds.idleness[idleness],
                    &mut odds.room[class(room_toward(heading))],
                    &mut odds.sweep[sweep][usize::from(i32::from(self.sweep) * heading > 0)],
                ];
                learned(coder, NAT / 2, weights, (given - level).signum() == heading)
            };
        let direction = if onward { heading } else { -heading };
        let (room, size) = (room_toward(direction), (given - level).abs());

        let odds = &mut model.larger;
        let recent = if self.idle < 3 { class(last_step) } else { 0 };
        let mut width = 1;
        while width < class(room) {
            let weights = [
                &mut odds.last_step[usize::from(onward)][recent][width],
                &mut odds.stride[stride][width],
                &mut odds.other_axis[class(company.largest_step)][width],
                &mut odds.sweep[if i32::from(self.sweep) * direction > 0 {
                    sweep
                } else {
                    0
                }][width],
            ];
            if !learned(coder, 0, weights, class(size) > width) {
                break;
            }
            width += 1;
        }
        let is_widest = width == class(room) && width > 1;
        let to_the_stop = &mut odds.to_the_stop[usize::from(index == 3)][width];
        if is_widest && learned(coder, -NAT, [to_the_stop], size == room) {
            return level + direction * room;
        }
        let mut coded = 1 << (width - 1);
        if let Some(plain_bits) = (width as u32).checked_sub(2) {
            let middle = coded + (1 << plain_bits);
            let hint = if onward && recent > 0 {
                1 + usize::from(last_step.abs() >= middle)
            } else {
                0
            };
            if middle <= room
                && learned(
                    coder,
                    0,
                    [&mut odds.upper_half[width][hint]],
                    size >= middle,
                )
            {
                coded = middle;
            }
            coded += coder.bits(plain_bits, size as u64) as i32;
        }
        level + direction * coded.min(room)
    }

    fn remember(&mut self, level: i32) {
        let step = level - i32::from(self.level);
        self.rhythm = self.rhythm << 1 | u8::from(step != 0);
        self.sweep = ((3 * i32::from(self.sweep) + 8 * step) / 4).clamp(-127, 127) as i8;
        if step == 0 {
            self.idle = self.idle.saturating_add(1);
            return;
        }
        if self.idle >= 2 && self.level != 0 {
            let known = self.rests.iter().position(|&rest| rest == self.level);
            self.rests[..=known.unwrap_or(HAUNTS - 2)].rotate_right(1);
            self.rests[0] = self.level;
        }
        self.stride = ((7 * usize::from(self.stride) + 16 * class(step)) / 8) as u8;
        (self.level, self.steps, self.idle) = (level as i8, [step as i8, self.steps[0]], 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::Input as _;
    use crate::net::coding::{Decoder, Encoder};

    fn through(coder: &mut impl Coder, inputs: &[Input]) -> Vec<Input> {
        let (mut model, mut history) = Default::default();
        inputs
            .iter()
            .map(|input| input.code(coder, &mut model, &mut history))
            .collect()
    }

    #[test]
    fn any_input_comes_back_exactly() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut last = Input::default();
        let mut next = |_| {
            let reach = [0, 1, 5, 200][random.usize(..4)];
            last = Input {
                axes: Axes::from_levels(
                    last.axes
                        .levels()
                        .map(|level| level + random.i32(-reach..=reach)),
                ),
                fire: random.bool(),
                lag: if random.bool() {
                    last.lag
                } else {
                    random.u8(..=LAG_TICKS_MAX)
                },
                press: Press::ALL.get(random.usize(..9)).copied(),
            };
            last
        };
        let inputs: Vec<Input> = (0..50_000).map(&mut next).collect();
        let mut encoder = Encoder::default();
        assert_eq!(through(&mut encoder, &inputs), inputs);
        let bytes = encoder.finish();
        assert_eq!(
            through(
                &mut Decoder::new(&bytes),
                &vec![Input::default(); inputs.len()]
            ),
            inputs
        );
    }

    #[test]
    fn any_bytes_decode_to_input_that_can_be_sent_on() {
        let mut random = fastrand::Rng::with_seed(4);
        let noise: Vec<u8> = (0..40_000).map(|_| random.u8(..)).collect();
        let inputs = through(&mut Decoder::new(&noise), &vec![Input::default(); 20_000]);
        assert_eq!(through(&mut Encoder::default(), &inputs), inputs);
    }
}
