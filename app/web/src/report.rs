//! Reads the tables that `cavatina evaluate composer` writes.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub title: String,
    pub method: String,
    /// The header, then the rows.
    pub rows: Vec<Vec<String>>,
}

pub fn tables(markdown: &str) -> Vec<Table> {
    let table = |section: &str| {
        let mut lines = section.lines().filter(|line| !line.is_empty() && !line.starts_with("| --"));
        let cells =
            |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
        Some(Table {
            title: lines.next()?.into(),
            method: lines.next()?.into(),
            rows: lines.map(cells).collect(),
        })
    };
    markdown.split("\n## ").skip(1).filter_map(table).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shipped_report_opens_with_the_papers_table_and_every_row_is_whole() {
        let tables = super::tables(include_str!("../../../public/models/comparison.md"));

        assert_eq!((tables[0].rows[0].len(), tables[0].rows.len()), (8, 8));
        assert!(tables.iter().all(|table| table.rows.iter().all(|row| row.len() == table.rows[0].len())));
    }
}
