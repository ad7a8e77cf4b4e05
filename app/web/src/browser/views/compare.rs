//! The measured comparison with real songs and with the baselines, and where the present song stands in it.

use cavatina_compose::metrics;
use cavatina_song::{Song, Tick};
use leptos::{prelude::*, task::spawn_local};

use super::widgets::dialog;
use crate::{
    browser::state::Studio,
    report::{self, Table},
};

const REPORT_PATH: &str = "models/comparison.md";

pub fn view(studio: Studio) -> AnyView {
    let tables = RwSignal::new(None::<Result<Vec<Table>, String>>);
    let load = move || {
        let own = studio.is_complete().then(|| studio.song(own_row));
        spawn_local(async move {
            let read = cavatina_download::download(REPORT_PATH, |_| ()).await.map(|bytes| {
                let mut tables = report::tables(&String::from_utf8_lossy(&bytes));
                tables.iter_mut().take(1).for_each(|first| first.rows.extend(own.clone()));
                tables
            });
            tables.set(Some(read));
        });
    };
    let body = move || match tables.get() {
        None => view! { <progress aria-label="Loading the comparison" /> }.into_any(),
        Some(Err(cause)) => {
            view! { <p role="alert">"The comparison could not be loaded: " {cause} "."</p> }.into_any()
        }
        Some(Ok(tables)) => tables.into_iter().map(table).collect_view().into_any(),
    };
    dialog("Compare", "How the composer compares", load, body.into_any())
}

/// The seven metrics of the middle 16 bars.
fn own_row(song: &Song) -> Vec<String> {
    let bar = song.meter_at(0).bar_ticks(4);
    let bars = (4 * u64::from(song.length) / u64::from(song.ticks_per_quarter)) as Tick / bar;
    let start = bars.saturating_sub(16) / 2 * bar;
    let values = metrics::seven(&metrics::clip(song, start..start + 16 * bar).concat(), bar);
    let cell = |value: f64| {
        if value.is_nan() { String::new() } else { format!("{value:.*}", if value >= 10.0 { 0 } else { 3 }) }
    };
    ["This song, middle 16 bars".into()].into_iter().chain(values.map(cell)).collect()
}

fn table(Table { title, method, rows }: Table) -> AnyView {
    let row = |(index, cells): (usize, Vec<String>)| {
        let cell = |(column, text): (usize, String)| match (index, column) {
            (0, _) | (_, 0) => {
                view! { <th scope=if index == 0 { "col" } else { "row" }>{text}</th> }.into_any()
            }
            _ => view! { <td>{text}</td> }.into_any(),
        };
        view! { <tr>{cells.into_iter().enumerate().map(cell).collect_view()}</tr> }
    };
    view! {
        <h3>{title.clone()}</h3>
        <p>{method}</p>
        <div class="figures" tabindex="0" role="region" aria-label=title>
            <table><tbody>{rows.into_iter().enumerate().map(row).collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}
