//! A source's way around the listener, read from a table of `seconds,azimuth,elevation,distance`.

use cavatina_song::Position;
use csv::StringRecord;

use crate::table::{self, DELIMITERS, MOST_TITLE_ROWS, number};

/// A hundred points a second for five hours fit in this.
pub const MOST_BYTES: usize = 64 << 20;

/// The columns in their default order, each with the other headings that it may have.
const COLUMNS: [&[&str]; 4] = [
    &["seconds", "second", "secs", "sec", "time", "t"],
    &["azimuth", "azim", "az"],
    &["elevation", "elev", "el"],
    &["distance", "dist"],
];
/// Units that a heading may add, for each column. Any other would be misread.
const UNITS: [&[&str]; 4] =
    [&["s", "sec", "secs", "seconds"], &["deg", "degrees"], &["deg", "degrees"], &["m", "metres", "meters"]];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("a path may take up to {} MB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("there are no rows of seconds,azimuth,elevation,distance, such as 0,90,0,1.5")]
    NoPoints,
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: Problem },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error(
        "the heading '{0}' is unclear; use seconds, azimuth and elevation in degrees, and distance in metres"
    )]
    Heading(String),
    #[error("the {0} is missing; each row needs seconds,azimuth,elevation,distance")]
    Missing(&'static str),
    #[error("there are {found} values for {columns} columns; write decimals with a point")]
    TooManyValues { found: usize, columns: usize },
    #[error("the {column} is '{text}', which is not a number")]
    NotANumber { column: &'static str, text: String },
    #[error("'{0}' mixes decimal points and commas with the numbers before it; use only points")]
    MixedDecimals(String),
    #[error("{seconds} s comes after {before} s; put the rows in order of time")]
    Backwards { seconds: f64, before: f64 },
    #[error("the elevation is {0}, but it runs from -90 (below) to 90 (above)")]
    Elevation(f32),
    #[error("the distance is {0} m, but it cannot be negative")]
    Distance(f32),
    #[error("the azimuth, elevation and distance must be finite numbers")]
    NotFinite,
}

/// At least one point, in order of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    points: Vec<Point>,
    distance_was_limited: bool,
    has_whole_turn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    seconds: f64,
    position: Position,
    /// Not wrapped, so that 0 to 180 and 0 to -180 can go different ways.
    written_azimuth: f32,
}

impl Path {
    const EMPTY: Self = Self { points: Vec::new(), distance_was_limited: false, has_whole_turn: false };

    pub fn still(azimuth: f32, elevation: f32, distance: f32) -> Result<Self, Problem> {
        let mut path = Self::EMPTY;
        path.push(0.0, azimuth, elevation, distance)?;
        Ok(path)
    }

    /// Between two points the source moves evenly, by the shorter arc; exactly half a turn goes the way
    /// that it is written. Before the first point and after the last it stands still.
    pub fn at(&self, seconds: f64) -> Position {
        let next = self.points.partition_point(|point| point.seconds <= seconds);
        let from = self.points[next.saturating_sub(1)];
        let Some(to) = self.points.get(next).filter(|_| next > 0) else { return from.position };
        let share = ((seconds - from.seconds) / (to.seconds - from.seconds)) as f32;
        let turn = (to.written_azimuth - from.written_azimuth) % 360.0;
        let turn = if turn.abs() > 180.0 { turn - 360f32.copysign(turn) } else { turn };
        let between =
            |of: fn(Position) -> f32| of(from.position) + (of(to.position) - of(from.position)) * share;
        let azimuth = from.position.azimuth() + turn * share;
        Position::new(azimuth, between(Position::elevation), between(Position::distance))
            .unwrap_or(from.position)
    }

    /// What may not sound as it was meant, in plain words.
    pub fn notices(&self) -> Vec<String> {
        let (nearest, farthest) = (Position::NEAREST_METRES, Position::FARTHEST_METRES);
        let limited = self
            .distance_was_limited
            .then(|| format!("the distance is kept between {nearest} and {farthest} m"));
        let turn = "the source takes the shorter arc between rows, so a whole circle needs rows part of the way round";
        limited.into_iter().chain(self.has_whole_turn.then(|| turn.to_owned())).collect()
    }

    fn push(&mut self, seconds: f64, azimuth: f32, elevation: f32, distance: f32) -> Result<(), Problem> {
        let position = Position::new(azimuth, elevation, distance).ok_or(Problem::NotFinite)?;
        if position.elevation() != elevation {
            return Err(Problem::Elevation(elevation));
        }
        if distance < 0.0 {
            return Err(Problem::Distance(distance));
        }
        if let Some(last) = self.points.last() {
            if seconds < last.seconds {
                return Err(Problem::Backwards { seconds, before: last.seconds });
            }
            self.has_whole_turn |= seconds > last.seconds && (azimuth - last.written_azimuth).abs() >= 360.0;
        }
        self.distance_was_limited |= position.distance() != distance;
        self.points.push(Point { seconds, position, written_azimuth: azimuth });
        Ok(())
    }
}

/// Takes commas, semicolons or tabs, with or without a header. A header may come below a title,
/// name the columns in any order, and leave out the elevation and the distance.
pub fn read(bytes: &[u8]) -> Result<Path, PathError> {
    if bytes.len() > MOST_BYTES {
        return Err(PathError::TooLarge);
    }
    let text = table::text(bytes);
    let starts_table = |delimiter: u8| {
        let first_rows = rows(&text, delimiter).take(MOST_TITLE_ROWS);
        let starts = first_rows.filter(|(_, row)| Table::is_header(row) || Table::is_numbers(row));
        // A title may look like numbers, so a header anywhere is the better sign.
        let (line, row) = starts.min_by_key(|(line, row)| (!Table::is_header(row), *line))?;
        Some((delimiter, line, row))
    };
    let (delimiter, first_line, first) =
        DELIMITERS.iter().copied().find_map(starts_table).ok_or(PathError::NoPoints)?;

    let at = |line: usize| move |problem| PathError::Line { line, problem };
    let has_header = Table::is_header(&first);
    let mut table =
        if has_header { Table::from_header(&first).map_err(at(first_line))? } else { Table::PLAIN };
    let mut path = Path::EMPTY;
    for (line, row) in rows(&text, delimiter) {
        // Above the table, only what cannot be a point is taken for a title.
        let is_title = line < first_line && (has_header || !Table::has_number(&row));
        let repeats_header = has_header && row == first;
        if !is_title && !repeats_header {
            table.add(&row, &mut path).map_err(at(line))?;
        }
    }
    if path.points.is_empty() { Err(PathError::NoPoints) } else { Ok(path) }
}

/// The rows that are neither empty nor a `#` comment, each with its line number.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    table::rows(text, delimiter).filter(|(_, row)| {
        // A spreadsheet's errors, such as #N/A, start like a comment too.
        let is_error = |cell: &str| cell == "#N/A" || cell.ends_with(['!', '?']) && !cell.contains(' ');
        !row[0].starts_with('#') || is_error(&row[0]) || Table::is_header(row)
    })
}

struct Table {
    /// Where each of `COLUMNS` is in a row.
    places: [Option<usize>; 4],
    width: usize,
    decimal_mark: Option<char>,
}

impl Table {
    const PLAIN: Self = Self { places: [Some(0), Some(1), Some(2), Some(3)], width: 4, decimal_mark: None };

    fn words(heading: &str) -> Vec<String> {
        heading
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    }

    fn column_of(heading: &str) -> Option<usize> {
        let name = Self::words(heading).into_iter().next()?;
        COLUMNS.iter().position(|names| names.contains(&name.as_str()))
    }

    fn is_header(row: &StringRecord) -> bool {
        let could_be_heading = |cell: &&str| cell.starts_with(|c: char| !c.is_ascii_digit());
        row.iter().filter(could_be_heading).filter_map(Self::column_of).count() >= 2
    }

    fn is_numbers(row: &StringRecord) -> bool {
        row.iter().filter_map(number).count() >= 2
    }

    fn has_number(row: &StringRecord) -> bool {
        row.iter().any(|cell| number(cell).is_some())
    }

    fn from_header(header: &StringRecord) -> Result<Self, Problem> {
        let mut places = [None; 4];
        let mut unknown = None;
        for (place, heading) in header.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
            let Some(column) = Self::column_of(heading) else {
                unknown = Some(heading);
                continue;
            };
            let has_our_unit =
                Self::words(heading)[1..].iter().all(|word| UNITS[column].contains(&word.as_str()));
            if places[column].replace(place).is_some() || !has_our_unit {
                return Err(Problem::Heading(heading.to_owned()));
            }
        }
        match (places.iter().position(Option::is_none), unknown) {
            // It may be the missing column, misspelt.
            (Some(_), Some(heading)) => Err(Problem::Heading(heading.to_owned())),
            (Some(column @ 0..2), None) => Err(Problem::Missing(COLUMNS[column][0])),
            _ => Ok(Self { places, width: header.len(), decimal_mark: None }),
        }
    }

    fn add(&mut self, row: &StringRecord, path: &mut Path) -> Result<(), Problem> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(Problem::TooManyValues { found: row.len(), columns: self.width });
        }
        let mut values = [0.0, 0.0, 0.0, Position::FRONT.distance().into()];
        for ((value, place), names) in values.iter_mut().zip(self.places).zip(COLUMNS) {
            let Some(place) = place else { continue };
            let column = names[0];
            let text = row.get(place).filter(|text| !text.is_empty()).ok_or(Problem::Missing(column))?;
            *value = number(text).ok_or_else(|| Problem::NotANumber { column, text: text.to_owned() })?;
            let mark = text.chars().find(|c| matches!(c, '.' | ','));
            if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
                return Err(Problem::MixedDecimals(text.to_owned()));
            }
        }
        let [seconds, azimuth, elevation, distance] = values;
        path.push(seconds, azimuth as f32, elevation as f32, distance as f32)
    }
}
