//! The conditions that are measured from a song's own notes: its mode, and each phrase's texture.

use cavatina_compose::tokens::{Kind, Score, ScoreBar, Texture};
use cavatina_song::{Mode, Role};

pub fn describe(score: &mut Score) {
    let mode = mode(score);
    let unlabelled = score.bars.iter().all(|bar| bar.plan.phrase.is_none());
    let phrases: Vec<&mut [ScoreBar]> = if unlabelled {
        score.bars.chunks_mut(8).collect()
    } else {
        score.bars.chunk_by_mut(|_, next| next.plan.phrase.is_some_and(|phrase| phrase.bar > 0)).collect()
    };
    for phrase in phrases {
        let mut texture = Texture::of(phrase);
        texture.melody_notes = texture.melody_notes.filter(|_| !unlabelled);
        for bar in phrase {
            bar.plan.texture = texture;
            bar.plan.mode = Some(mode);
        }
    }
}

/// Minor if the music rests on A more than on C: in its chords, and above all where its melodies end.
fn mode(score: &Score) -> Mode {
    let lean = |pitch_class: u8| i32::from(pitch_class == 9) - i32::from(pitch_class == 0);
    let barline_chords = score.bars.iter().filter_map(|bar| bar.chords.first()?.chord());
    let in_chords: i32 = barline_chords.map(|chord| lean(chord.root.semitones())).sum();
    let melody = |bar: &ScoreBar| bar.of_kind(Kind::Melody).next_back();
    let ends_melody = |pair: &[ScoreBar]| {
        let ends_chorus =
            pair[0].plan.phrase.is_some_and(|at| at.role == Role::Chorus && at.bar + 1 == at.bars);
        melody(&pair[0]).filter(|_| ends_chorus || melody(&pair[1]).is_none())
    };
    let in_endings: i32 =
        score.bars.windows(2).filter_map(ends_melody).map(|note| lean(note.pitch() % 12)).sum();
    if in_chords + 3 * in_endings > 0 { Mode::Minor } else { Mode::Major }
}
