//! Recordings of hands: CSV, 60 rows a second, with the columns `pitch,yaw,roll,throttle,fire`.

use crate::content::{Fault, read_text};
use crate::session::Wish;
use crate::sim::Stick;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COLUMNS: [&str; 5] = ["pitch", "yaw", "roll", "throttle", "fire"];
/// Over nine hours.
const BYTES_MAX: u64 = 64 << 20;

/// Never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub(super) name: String,
    pub(super) wishes: Arc<[Wish]>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", file.display())]
pub struct RecordingError {
    file: PathBuf,
    why: Why,
}

#[derive(Debug, thiserror::Error)]
enum Why {
    #[error(transparent)]
    File(#[from] Fault),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("the folder holds no .csv file")]
    EmptyFolder,
    #[error("no line names the columns {}", COLUMNS.join(","))]
    NoHeader,
    #[error("there are no rows under the header")]
    NoRows,
    #[error("line {0} has more values than the header has names")]
    Ragged(u64),
    #[error("line {line}: {column} is `{value}`, but must be {wanted}")]
    Value {
        line: u64,
        column: &'static str,
        value: String,
        wanted: &'static str,
    },
}

impl Recording {
    /// One file, or every `.csv` in a folder in name order.
    ///
    /// # Errors
    /// Names the file, and the line and value if it has one.
    pub fn read_all(path: &Path) -> Result<Vec<Recording>, RecordingError> {
        let blame = |file: &Path, why| RecordingError {
            file: file.to_owned(),
            why,
        };
        let files = if path.is_dir() {
            csv_files(path).map_err(|why| blame(path, why))?
        } else {
            vec![path.to_owned()]
        };
        let read = |file: &Path| {
            let name = file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            Ok(Recording {
                name,
                wishes: parse(&read_text(file, BYTES_MAX)?)?.into(),
            })
        };
        files
            .iter()
            .map(|file| read(file).map_err(|why| blame(file, why)))
            .collect()
    }

    /// Its file's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

fn parse(text: &str) -> Result<Vec<Wish>, Why> {
    // Spreadsheets part columns in several ways, and may put a title above them.
    let mut tables = [b',', b';', b'\t'].into_iter().filter_map(|delimiter| {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All);
        let rows = builder.from_reader(text.as_bytes()).into_records();
        let mut rows = rows
            .skip_while(|row| {
                row.as_ref()
                    .is_ok_and(|row| places(row).is_none() && !is_bare_data(row))
            })
            .peekable();
        let first = rows.peek()?.as_ref().ok()?;
        let (named, width) = (places(first), first.len());
        rows.next_if(|_| named.is_some());
        Some(((named.unwrap_or([0, 1, 2, 3, 4]), width), rows))
    });
    let ((places, width), rows) = tables.next().ok_or(Why::NoHeader)?;
    let mut wishes = Vec::new();
    for row in rows {
        let row = row?;
        let line = row.position().map_or(0, csv::Position::line);
        if row.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(Why::Ragged(line));
        }
        if row.iter().any(|cell| !cell.is_empty()) {
            wishes.push(wish(
                line,
                places.map(|place| row.get(place).unwrap_or_default()),
            )?);
        }
    }
    if wishes.is_empty() {
        Err(Why::NoRows)
    } else {
        Ok(wishes)
    }
}

fn csv_files(folder: &Path) -> Result<Vec<PathBuf>, Why> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(Fault::from)?;
    files.retain(|file| {
        // macOS leaves a hidden twin beside each file that it copies.
        let is_hidden = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden
            && file
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
    });
    files.sort();
    if files.is_empty() {
        Err(Why::EmptyFolder)
    } else {
        Ok(files)
    }
}

/// With no header, five numbers can only be the five columns in order.
fn is_bare_data(row: &csv::StringRecord) -> bool {
    let is_first = row
        .position()
        .is_some_and(|position| position.record() == 0);
    is_first && row.len() == COLUMNS.len() && row.iter().all(|cell| cell.parse::<f32>().is_ok())
}

/// Where each column is, if this row is the header.
fn places(row: &csv::StringRecord) -> Option<[usize; 5]> {
    let place = |name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    COLUMNS
        .into_iter()
        .map(place)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

fn wish(line: u64, cells: [&str; 5]) -> Result<Wish, Why> {
    let number = |index: usize, is_valid: fn(f32) -> bool, wanted| {
        // No value reaches a thousand, so a comma can only be a decimal mark.
        let value = cells[index]
            .replace(',', ".")
            .replace('\u{2212}', "-")
            .parse()
            .ok();
        let blame = || Why::Value {
            line,
            column: COLUMNS[index],
            value: cells[index].to_owned(),
            wanted,
        };
        value.filter(|&value| is_valid(value)).ok_or_else(blame)
    };
    let turn = |index| number(index, |n| n.abs() <= 1.0, "a number from -1 to 1");
    let throttle = number(3, |n| (0.0..=1.0).contains(&n), "a number from 0 to 1");
    Ok(Wish {
        stick: Stick {
            turn: [turn(0)?, turn(1)?, turn(2)?],
            throttle: throttle?,
        },
        fire: number(4, |n| n == 0.0 || n == 1.0, "0 or 1")? == 1.0,
        press: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_reads_the_same_as_a_spreadsheet_saves_it() {
        let clean = parse("pitch,yaw,roll,throttle,fire\n-0.5,0,1,0.25,1\n").unwrap();
        let stick = Stick {
            turn: [-0.5, 0.0, 1.0],
            throttle: 0.25,
        };
        assert_eq!(
            clean,
            [Wish {
                stick,
                fire: true,
                press: None
            }]
        );
        for text in [
            "-0.5,0,1,0.25,1\n",
            "My flight\r\n\r\nPitch;Yaw;Roll;Throttle;Fire\r\n-0,5;0;1;0,25;1\r\n;;;;\r\n",
            "time\tfire\tthrottle\troll\tyaw\tpitch\n9\t1.0\t.25\t+1\t0\t\u{2212}5e-1",
            "pitch, yaw, roll, throttle, fire,\n\"-0,5\", 0, 1, 0.25, 1,\n",
        ] {
            assert_eq!(parse(text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn a_bad_recording_is_refused_with_its_line_and_value() {
        for (rows, cause) in [
            ("0,0,0,0,0\n0,2,0,0,0", "line 3: yaw is `2`"),
            ("0,0,NaN,0,0", "line 2: roll is `NaN`"),
            ("0,0,0,0", "line 2: fire is ``"),
            ("0,5,0,0,0,1", "line 2 has more values"),
            ("", "no rows"),
        ] {
            let error = parse(&format!("pitch,yaw,roll,throttle,fire\n{rows}")).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
