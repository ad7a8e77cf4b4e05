//! A table of results, written as Markdown that also reads well in a terminal.

use std::fmt;

pub struct Table {
    pub title: String,
    pub method: String,
    /// The header, then the rows.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<T: ToString>(title: &str, method: &str, header: impl IntoIterator<Item = T>) -> Self {
        let mut table = Self { title: title.into(), method: method.into(), rows: Vec::new() };
        table.add("", header.into_iter().map(|cell| cell.to_string()));
        table
    }

    pub fn add(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([label.into()].into_iter().chain(cells).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n\n{}\n", self.title, self.method)?;
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).max(3);
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            let cells: Vec<String> =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            writeln!(f, "| {} |", cells.join(" | "))?;
        }
        Ok(())
    }
}

/// A mean and a standard deviation.
#[derive(Clone, Copy)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
    count: usize,
}

impl Spread {
    /// Values that are NaN are left out.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, deviation: (squares / (values.len() as f64 - 1.0)).sqrt(), count: values.len() }
    }
}

/// The mean with its 95% interval.
impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.mean >= 10.0 { 1 } else { 3 };
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, 1.96 * self.deviation / (self.count as f64).sqrt())
    }
}

pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
