//! Delimited text, as people and spreadsheets save it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;

pub const DELIMITERS: &[u8] = b"\t;,|";
/// How far down a file a table may start.
pub const MOST_TITLE_ROWS: usize = 50;
/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// With every line ending as `\n`.
pub fn text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// The rows that are not empty, each with its line number.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let numbered = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(|row| {
        // The reader's position is before any empty lines that it skipped.
        let (line, byte) = row.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        (line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count(), row)
    });
    numbered.filter(|(_, row)| row.iter().any(|cell| !cell.is_empty()))
}

/// Takes a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    let plain = text.trim_end_matches('°').replace(',', ".").replace('\u{2212}', "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A cell that a spreadsheet shows as this text.
pub fn as_text(text: &str) -> String {
    if text.trim_start_matches('\'').starts_with(FORMULA_STARTS) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// The inverse of [`as_text`].
pub fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| text.trim_start_matches('\'').starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
}

pub fn write<Row: IntoIterator<Item = String>>(header: &[&str], rows: impl Iterator<Item = Row>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written =
        writer.write_record(header).and_then(|()| { rows }.try_for_each(|row| writer.write_record(row)));
    written.expect("every row is as long as the header");
    writer.into_inner().expect("memory can be written")
}
