//! What a link is like, and how people write that down.

use std::time::Duration;

/// One direction of a link. The other has a line of its own that is just the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// `None` for no limit.
    pub bits_per_second: Option<f64>,
    /// Both ways, before any queueing.
    pub round_trip: Duration,
    /// Each datagram is up to this much early or late.
    pub jitter: Duration,
    pub loss: f64,
    /// The mean length of a run of losses, or `None` if each is lost independently.
    pub loss_run: Option<f64>,
    pub doubled: f64,
    /// For how long nothing is delivered, and about how often.
    pub stall: Option<(Duration, Duration)>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadProfile {
    #[error("no link is called `{0}`; use one of {names}, or write `rate=56k,rtt=150,loss=2%`", names = Profile::NAMED.map(|(name, _)| name).join(", "))]
    Name(String),
    #[error("a link has no `{0}`; it has rate, rtt, jitter and loss")]
    Key(String),
    #[error("`{0}` is not {1}")]
    Value(String, &'static str),
    #[error("that is a list of links, and only one is wanted here")]
    List,
}

const fn link(bits_per_second: f64, round_trip_ms: u64, jitter_ms: u64, loss: f64) -> Profile {
    Profile {
        bits_per_second: Some(bits_per_second),
        round_trip: Duration::from_millis(round_trip_ms),
        jitter: Duration::from_millis(jitter_ms),
        loss,
        ..Profile::DIRECT
    }
}

impl Profile {
    /// No emulation: everything passes at once.
    pub const DIRECT: Profile = Profile {
        bits_per_second: None,
        round_trip: Duration::ZERO,
        jitter: Duration::ZERO,
        loss: 0.0,
        loss_run: None,
        doubled: 0.0,
        stall: None,
    };
    pub const LAN: Profile = Profile {
        round_trip: Duration::from_millis(2),
        ..Profile::DIRECT
    };
    pub const BROADBAND: Profile = link(10e6, 60, 5, 0.005);
    pub const MODEM: Profile = link(28_800.0, 200, 20, 0.02);
    pub const MODEM_BAD: Profile = Profile {
        doubled: 0.01,
        ..link(28_800.0, 400, 40, 0.2)
    };
    pub const MODEM_FAR: Profile = link(28_800.0, 1000, 40, 0.05);
    pub const MODEM_SLOW: Profile = link(14_400.0, 200, 20, 0.02);
    pub const WIFI_BAD: Profile = Profile {
        loss_run: Some(4.0),
        stall: Some((Duration::from_millis(300), Duration::from_secs(5))),
        ..link(5e6, 40, 15, 0.03)
    };

    pub const NAMED: [(&'static str, Profile); 8] = [
        ("direct", Profile::DIRECT),
        ("lan", Profile::LAN),
        ("broadband", Profile::BROADBAND),
        ("wifi-bad", Profile::WIFI_BAD),
        ("modem", Profile::MODEM),
        ("modem-slow", Profile::MODEM_SLOW),
        ("modem-bad", Profile::MODEM_BAD),
        ("modem-far", Profile::MODEM_FAR),
    ];

    /// Reads links parted by commas. A run of `key=value` is one link, until a key comes again.
    ///
    /// # Errors
    /// Names the part that cannot be understood.
    pub fn list(text: &str) -> Result<Vec<Profile>, BadProfile> {
        let text = text.to_lowercase();
        let (mut profiles, mut keys) = (Vec::new(), Vec::new());
        for part in text.split(',').map(str::trim) {
            let Some((key, value)) = part.split_once('=') else {
                let named = Profile::NAMED.iter().find(|(name, _)| *name == part);
                profiles.push(named.ok_or_else(|| BadProfile::Name(part.to_owned()))?.1);
                keys.clear();
                continue;
            };
            if keys.is_empty() || keys.contains(&key.trim()) {
                profiles.push(Profile::DIRECT);
                keys.clear();
            }
            keys.push(key.trim());
            profiles
                .last_mut()
                .expect("just pushed")
                .set(key.trim(), value.trim())?;
        }
        Ok(profiles)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), BadProfile> {
        let digits = value
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(value.len());
        let number = |units: &[(&str, f64)], range: std::ops::RangeInclusive<f64>, what| {
            let scale = units
                .iter()
                .find(|(unit, _)| *unit == value[digits..].trim());
            let number = value[..digits]
                .parse::<f64>()
                .ok()
                .zip(scale)
                .map(|(n, (_, scale))| n * scale);
            number
                .filter(|n| range.contains(n))
                .ok_or_else(|| BadProfile::Value(value.to_owned(), what))
        };
        let time = || {
            let units = [("", 1e-3), ("ms", 1e-3), ("s", 1.0)];
            number(
                &units,
                0.0..=60.0,
                "a time of up to a minute, such as 200ms",
            )
            .map(Duration::from_secs_f64)
        };
        match key {
            "rate" => {
                let units = [("", 1.0), ("k", 1e3), ("m", 1e6), ("g", 1e9)];
                let what = "a rate of at least 300 bit/s, such as 28800, 56k or 10M";
                self.bits_per_second = Some(number(&units, 300.0..=1e12, what)?);
            }
            "rtt" => self.round_trip = time()?,
            "jitter" => self.jitter = time()?,
            "loss" => {
                // Nobody means that everything is lost, so from 1 up a bare number is per cent.
                let bare = if value.parse().is_ok_and(|n: f64| n >= 1.0) {
                    0.01
                } else {
                    1.0
                };
                self.loss = number(
                    &[("", bare), ("%", 0.01)],
                    0.0..=1.0,
                    "a share, such as 2% or 0.02",
                )?;
            }
            _ => return Err(BadProfile::Key(key.to_owned())),
        }
        Ok(())
    }
}

impl std::str::FromStr for Profile {
    type Err = BadProfile;

    fn from_str(text: &str) -> Result<Self, BadProfile> {
        let [profile] = Profile::list(text)?[..] else {
            return Err(BadProfile::List);
        };
        Ok(profile)
    }
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some((name, _)) = Profile::NAMED.iter().find(|(_, named)| named == self) {
            return f.write_str(name);
        }
        if let Some(rate) = self.bits_per_second {
            write!(f, "rate={rate},")?;
        }
        let (round_trip, jitter) = (self.round_trip.as_millis(), self.jitter.as_millis());
        write!(
            f,
            "rtt={round_trip},jitter={jitter},loss={}%",
            (self.loss * 100.0) as f32
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_read_as_people_type_them() {
        let own = link(56_000.0, 150, 0, 0.02);
        for text in [
            "rate=56k,rtt=150,loss=2%",
            "RATE=56000, rtt=0.15s, loss=0.02",
            "loss=2,rtt=150ms,rate=56K",
        ] {
            assert_eq!(text.parse(), Ok(own));
        }
        assert_eq!(own.to_string().parse(), Ok(own));
        let list = Profile::list("Modem, rate=56k,rtt=150,loss=2%,rtt=2,lan");
        assert_eq!(
            list,
            Ok(vec![Profile::MODEM, own, Profile::LAN, Profile::LAN])
        );
    }

    #[test]
    fn a_bad_link_is_refused_by_name() {
        for (text, named) in [
            ("modme", "`modme`"),
            ("speed=9", "`speed`"),
            ("loss=120%", "`120%`"),
            ("rtt=-1", "`-1`"),
            ("lan,lan", "list"),
        ] {
            let error = text.parse::<Profile>().unwrap_err().to_string();
            assert!(error.contains(named), "{error}");
        }
    }
}
