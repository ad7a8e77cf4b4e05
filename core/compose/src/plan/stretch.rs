//! Makes room in a song for new music.

use std::ops::Range;

use cavatina_song::{Control, ControlKind, Events, Song, TempoChange, Tick};

/// Takes out the notes that start during `ticks`, and leaves the pedal up there and as it was elsewhere.
pub fn clear(events: &mut Events, ticks: &Range<Tick>) {
    if ticks.is_empty() {
        return;
    }
    let is_down_before = |tick: Tick| {
        let earlier = events.controls.iter().take_while(|control| control.tick < tick);
        earlier.filter_map(|control| control.pedal_down()).last() == Some(true)
    };
    let lift = is_down_before(ticks.start).then(|| Control::pedal(ticks.start, false));
    let changes_at_end =
        events.controls.iter().any(|control| control.tick == ticks.end && control.pedal_down().is_some());
    let plays_on = events.notes.last().is_some_and(|note| note.start >= ticks.end);
    let press = (is_down_before(ticks.end) && !changes_at_end && plays_on)
        .then(|| Control::pedal(ticks.end + 1, true));
    events.notes.retain(|note| !ticks.contains(&note.start));
    events.controls.retain(|control| control.pedal_down().is_none() || !ticks.contains(&control.tick));
    events.merge(Events { notes: Vec::new(), controls: lift.into_iter().chain(press).collect() });
}

/// Drops what the file says past `end`, and undoes a closing ritardando or fade.
pub fn prepare_to_continue(song: &mut Song, end: Tick) {
    if end == 0 {
        return;
    }
    song.sections.retain(|section| section.tick < end);
    song.meters.retain(|change| change.tick < end);
    song.tempos.retain(|change| change.tick < end);
    let midway = song.tempos.iter().rfind(|change| change.tick <= end / 2).copied();
    if midway.as_ref() != song.tempos.last() {
        song.tempos.extend(midway.map(|change| TempoChange { tick: end, ..change }));
    }
    for events in song.tracks.iter_mut().map(|track| &mut track.events) {
        let restored = [Control::VOLUME, Control::EXPRESSION].into_iter().filter_map(|wanted| {
            let values = events.controls.iter().filter_map(|control| match control.kind {
                ControlKind::Controller { number, value } if number == wanted => Some(value),
                _ => None,
            });
            let (last, loudest) = (values.clone().next_back()?, values.max()?);
            (last < loudest / 2).then_some(Control {
                tick: end,
                kind: ControlKind::Controller { number: wanted, value: loudest },
            })
        });
        let controls = restored.collect();
        events.controls.retain(|control| control.tick <= end || control.pedal_down().is_some());
        events.merge(Events { notes: Vec::new(), controls });
    }
}
