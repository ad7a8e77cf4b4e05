//! Reads a table of `listener,group,clip,system,scale,score`, or one of webMUSHRA's.

use cavatina_formats::table::{self, DELIMITERS, MOST_TITLE_ROWS};
use csv::StringRecord;

use super::{COLUMNS, Names, Ratings, webmushra::Sessions};

/// About five million ratings.
pub const MOST_BYTES: usize = 256 << 20;
const MOST_SCALES: usize = 200;
const MOST_GROUPS: usize = 100;
const MOST_SCORE: f64 = 1e9;
/// What statistics programs, spreadsheets and webMUSHRA write for a missing value.
const MISSING: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "-"];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("a table of ratings may take up to {} MB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("it has no header such as {}, and is no result file of webMUSHRA", COLUMNS.join(","))]
    NoHeader,
    #[error("it has a header but no ratings")]
    NoRatings,
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: Problem },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("the header has no column '{0}'")]
    NoColumn(&'static str),
    #[error("the header has the column '{0}' twice")]
    ColumnTwice(&'static str),
    #[error("the {0} is missing")]
    Missing(&'static str),
    #[error(
        "there are {found} values for {columns} columns; quote names that hold the separator, and write decimals with a point"
    )]
    TooManyValues { found: usize, columns: usize },
    #[error("the score is '{0}', which is not a number from -{MOST_SCORE} to {MOST_SCORE}")]
    NotAScore(String),
    #[error("'{0}' mixes decimal points and commas with the scores before it; use only points")]
    MixedDecimals(String),
    #[error(
        "listener '{listener}' is in the group '{group}' here and in '{before}' above; give each listener a name of their own"
    )]
    TwoGroups { listener: String, group: String, before: String },
    #[error("a quotation mark is not closed, and would swallow the rows below it")]
    OpenQuote,
    #[error("a table may have up to {most} {what}")]
    TooMany { what: &'static str, most: usize },
}

/// Headings in lower case, with underscores between their words.
pub(super) struct Header(pub Vec<String>);

impl Header {
    fn new(row: &StringRecord) -> Self {
        Self(
            row.iter()
                .map(|cell| cell.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "_"))
                .collect(),
        )
    }

    pub fn optional(&self, name: &'static str) -> Result<Option<usize>, Problem> {
        let mut places = (0..self.0.len()).filter(|&place| self.0[place] == name);
        let first = places.next();
        places.next().map_or(Ok(first), |_| Err(Problem::ColumnTwice(name)))
    }

    pub fn column(&self, name: &'static str) -> Result<Column, Problem> {
        Ok(Column { place: self.optional(name)?.ok_or(Problem::NoColumn(name))?, name })
    }

    fn width(&self) -> usize {
        self.0.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1)
    }

    fn is_webmushra(&self) -> bool {
        self.0.iter().any(|heading| heading == "trial_id") && !self.is_ours()
    }

    fn is_ours(&self) -> bool {
        self.0.iter().filter(|heading| COLUMNS.contains(&heading.as_str())).count() >= 3
    }
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub place: usize,
    name: &'static str,
}

impl Column {
    pub fn name_in(self, row: &StringRecord) -> Result<&str, Problem> {
        row.get(self.place)
            .filter(|cell| !cell.is_empty())
            .map(table::from_text)
            .ok_or(Problem::Missing(self.name))
    }
}

#[derive(Default)]
pub(super) struct Reader {
    pub ratings: Ratings,
    decimal_mark: Option<char>,
    blanks: usize,
}

impl Reader {
    /// `names` are the clip, the system and the scale.
    pub fn add(&mut self, listener: usize, names: [&str; 3], score: Option<&str>) -> Result<(), Problem> {
        let text = score.ok_or(Problem::Missing("score"))?;
        let Some(score) = table::number(text).filter(|score| score.abs() <= MOST_SCORE) else {
            self.blanks += 1;
            return MISSING
                .contains(&text.to_lowercase().as_str())
                .then_some(())
                .ok_or(Problem::NotAScore(text.into()));
        };
        let mark = text.chars().find(|c| matches!(c, '.' | ','));
        if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
            return Err(Problem::MixedDecimals(text.into()));
        }
        self.ratings.add(listener, names, score);
        let is_within = self.ratings.scales.0.len() <= MOST_SCALES;
        is_within.then_some(()).ok_or(Problem::TooMany { what: "scales", most: MOST_SCALES })
    }

    pub fn join(&mut self, listener: usize, group: &str) -> Result<(), Problem> {
        let Ratings { groups, raters, listeners, .. } = &mut self.ratings;
        let place = groups.index(group);
        match *raters[listener].group.get_or_insert(place) {
            _ if place == MOST_GROUPS => Err(Problem::TooMany { what: "groups", most: MOST_GROUPS }),
            before if before == place => Ok(()),
            before => Err(Problem::TwoGroups {
                listener: listeners.0[listener].clone(),
                group: group.into(),
                before: groups.0[before].clone(),
            }),
        }
    }
}

enum Layout {
    Ours([Column; 5]),
    WebMushra(Box<Sessions>),
}

pub fn read(bytes: &[u8]) -> Result<Ratings, ReadError> {
    if bytes.len() > MOST_BYTES {
        return Err(ReadError::TooLarge);
    }
    let text = table::text(bytes);
    let starts_table = |&delimiter: &u8| {
        let mut first_rows = table::rows(&text, delimiter).take(MOST_TITLE_ROWS);
        let is_header = |header: Header| header.is_ours() || header.is_webmushra();
        let (line, row) = first_rows.find(|(_, row)| is_header(Header::new(row)))?;
        Some((delimiter, line, row))
    };
    let (delimiter, header_line, header_row) =
        DELIMITERS.iter().find_map(starts_table).ok_or(ReadError::NoHeader)?;
    let at = |line: usize| move |problem| ReadError::Line { line, problem };
    let header = Header::new(&header_row);
    let mut layout = Layout::new(&header).map_err(at(header_line))?;
    let (groups, columns) = (header.optional("group").map_err(at(header_line))?, header.width());
    let holds_a_row = |cell: &str| {
        cell.lines().skip(1).any(|line| line.split(char::from(delimiter)).count() >= columns - 1)
    };

    let mut reader = Reader::default();
    reader.ratings.merge_spellings();
    let reasons = header.optional("left_out").map_err(at(header_line))?;
    reader.ratings.is_screened = reasons.is_some();
    let rows = table::rows(&text, delimiter).filter(|(line, row)| *line > header_line && *row != header_row);
    for (line, row) in rows {
        if row.as_slice().contains('\n') && row.iter().any(holds_a_row) {
            return Err(at(line)(Problem::OpenQuote));
        }
        if row.iter().skip(columns).any(|cell| !cell.is_empty()) {
            return Err(at(line)(Problem::TooManyValues { found: row.len(), columns }));
        }
        let listener = layout.add(&row, &mut reader).map_err(at(line))?;
        if let Some(group) = groups.and_then(|place| row.get(place)).filter(|group| !group.is_empty()) {
            reader.join(listener, table::from_text(group)).map_err(at(line))?;
        }
        if let Some(reason) = reasons.and_then(|place| row.get(place)).filter(|reason| !reason.is_empty()) {
            reader.ratings.raters[listener].left_out.get_or_insert_with(|| table::from_text(reason).into());
        }
    }
    let Reader { mut ratings, blanks, .. } = reader;
    ratings
        .notices
        .extend((blanks > 0).then(|| format!("{blanks} row(s) have no score, and are passed over")));
    if matches!(&layout, Layout::WebMushra(sessions) if sessions.has_guessed()) {
        ratings.notices.push(
            "the file names no sessions, so listeners are told apart by their questionnaires and their order"
                .into(),
        );
    }
    let merged = [&ratings.listeners, &ratings.clips, &ratings.systems, &ratings.scales].map(Names::merged);
    ratings.notices.extend(merged.into_iter().flatten());
    if ratings.rows.is_empty() { Err(ReadError::NoRatings) } else { Ok(ratings) }
}

impl Layout {
    fn new(header: &Header) -> Result<Self, Problem> {
        if header.is_webmushra() {
            return Ok(Self::WebMushra(Sessions::new(header)?.into()));
        }
        let [listener, _, clip, system, scale, score] = COLUMNS.map(|name| header.column(name));
        Ok(Self::Ours([listener?, clip?, system?, scale?, score?]))
    }

    /// Returns the row's listener.
    fn add(&mut self, row: &StringRecord, reader: &mut Reader) -> Result<usize, Problem> {
        match self {
            Self::WebMushra(sessions) => sessions.add(row, reader),
            Self::Ours([listener, clip, system, scale, score]) => {
                let listener = reader.ratings.listener(listener.name_in(row)?);
                let names = [clip.name_in(row)?, system.name_in(row)?, scale.name_in(row)?];
                reader.add(listener, names, row.get(score.place)).map(|()| listener)
            }
        }
    }
}
