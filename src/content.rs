//! Reads and checks missions and ships. It gives `sim` its rules, and knows nothing of matches.

use crate::sim::{OutOfRange, Rules, Ship};
use serde::Deserialize;
use std::io::Read;
use std::path::Path;

const MISSIONS: [(&str, &str); 1] = [("melee", include_str!("../assets/missions/melee.toml"))];
const SHIPS: [(&str, &str); 1] = [("kestrel", include_str!("../assets/ships/kestrel.toml"))];
/// A mission is a few hundred bytes.
const MISSION_BYTES_MAX: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct ContentError {
    pub file: String,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unreadable(#[from] std::io::Error),
    #[error("there is no such file, and no such built-in mission; the built-in one is `melee`")]
    NoMission,
    #[error("there is no ship called `{0}`; the built-in one is `kestrel`")]
    NoShip(String),
    #[error("the file is larger than the limit of {0} bytes")]
    TooLarge(u64),
    #[error("line {0} is not UTF-8 text; save the file as UTF-8")]
    NotText(usize),
    #[error("{0}")]
    Toml(#[from] toml::de::Error),
    #[error("{0}")]
    Range(#[from] OutOfRange),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MissionFile {
    name: String,
    ship: String,
    craft: usize,
    spacing_m: f32,
    respawn_s: f32,
    lag_compensation_ms: f32,
}

/// The rules of a mission, given by a built-in name or a path, with a seed of zero.
///
/// # Errors
/// Names the file and the cause.
pub fn mission(name_or_path: &str) -> Result<Rules, ContentError> {
    let text = match built_in(&MISSIONS, name_or_path) {
        Some(text) => Ok(text.to_owned()),
        None if !Path::new(name_or_path).exists() => Err(Fault::NoMission),
        None => read_text(Path::new(name_or_path), MISSION_BYTES_MAX),
    };
    text.and_then(|text| parse_mission(&text))
        .map_err(|fault| ContentError {
            file: name_or_path.to_owned(),
            fault,
        })
}

/// A file that a person wrote, as text. A byte-order mark, if it has one, says how it was saved.
///
/// # Errors
/// It cannot be read, is longer than `bytes_max`, or is not text.
pub fn read_text(path: &Path, bytes_max: u64) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(bytes_max + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > bytes_max {
        return Err(Fault::TooLarge(bytes_max));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let sound = text
                .lines()
                .take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
            Err(Fault::NotText(sound.count() + 1))
        }
    }
}

fn built_in(files: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    files
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
        .map(|&(_, text)| text)
}

fn parse_mission(text: &str) -> Result<Rules, Fault> {
    let MissionFile {
        name,
        ship,
        craft,
        spacing_m,
        respawn_s,
        lag_compensation_ms,
    } = toml::from_str(text)?;
    let ship: Ship = toml::from_str(built_in(&SHIPS, &ship).ok_or(Fault::NoShip(ship))?)?;
    let rules = Rules {
        name,
        seed: 0,
        craft,
        spacing_m,
        respawn_s,
        lag_compensation_ms,
        ship,
    };
    rules.check()?;
    Ok(rules)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_saved(bytes: &[u8]) -> Result<Rules, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        mission(file.path().to_str().unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_mission_saved_on_windows_reads_the_same() {
        let windows = format!(
            "\u{feff}{}",
            MISSIONS[0]
                .1
                .replace('\n', "\r\n")
                .replace("kestrel", "Kestrel")
        );
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &utf16] {
            assert_eq!(read_saved(bytes), Ok(mission("MELEE").unwrap()));
        }
    }

    #[test]
    fn a_bad_mission_is_refused_with_its_cause() {
        for (from, to, cause) in [
            ("craft =", "crafts =", "unknown field `crafts`"),
            ("330", "nan", "`spacing_m` is NaN"),
            ("= 12", "= 20001", "`craft` is 20001"),
            ("kestrel", "heron", "no ship called `heron`"),
            ("s = 3\n", "s = three\n", "line 6"),
        ] {
            let error = read_saved(MISSIONS[0].1.replace(from, to).as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
        assert!(
            read_saved(b"\nname = \"M\xeal\xe9e\"")
                .unwrap_err()
                .contains("line 2 is not UTF-8")
        );
    }
}
