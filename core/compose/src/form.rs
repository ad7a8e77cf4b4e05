//! Fits a verse-and-chorus form to a number of bars.

use cavatina_song::Role;
use rand::Rng;

use crate::tokens::Statement;

/// Sections as `(theme, role, bars)`. A song that outlasts the cycle goes round again with new themes.
const CYCLE: [(usize, Role, usize); 9] = [
    (0, Role::Verse, 8),
    (1, Role::Chorus, 8),
    (2, Role::Interlude, 4),
    (0, Role::Verse, 8),
    (1, Role::Chorus, 8),
    (1, Role::Chorus, 8),
    (3, Role::Contrast, 8),
    (1, Role::Chorus, 8),
    (2, Role::Interlude, 4),
];
const SHORTEST_PHRASE: usize = 4;

pub fn form(bars: usize, random: &mut impl Rng) -> Vec<Statement> {
    let once = |role: Role, bars: usize| Statement { theme: None, role, bars };
    // The melody should come soon, so only a long song has a long intro.
    let frame = match bars {
        0..12 => return vec![once(Role::Verse, bars)],
        12..64 => 2,
        _ => 4,
    };
    // A theme is either eight bars, or four bars played twice.
    let in_halves = [0.5, 0.3, 0.0, 0.0].map(|share| random.random_bool(share));
    let mut form = vec![once(Role::Intro, frame)];
    let mut left = bars - 2 * frame;
    for (round, &(theme, role, length)) in
        (0..).flat_map(|round| CYCLE.iter().map(move |section| (round, section)))
    {
        if left < SHORTEST_PHRASE {
            break;
        }
        // The last section to be sung is a chorus.
        let is_last = left < length + SHORTEST_PHRASE && form.len() > 1;
        let (theme, role, length) = if is_last { CYCLE[1] } else { (theme, role, length) };
        let phrase = if in_halves[theme] { length / 2 } else { length };
        for _ in 0..length / phrase {
            let bars = phrase.min(left - left % SHORTEST_PHRASE);
            form.extend((bars > 0).then_some(Statement {
                theme: Some(round * CYCLE.len() + theme),
                role,
                bars,
            }));
            left -= bars;
        }
    }
    form.push(once(Role::Outro, frame + left));
    form
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_form_has_exactly_the_bars_asked_for_and_a_melody() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        for bars in 1..300 {
            let form = form(bars, &mut random);
            assert_eq!(form.iter().map(|phrase| phrase.bars).sum::<usize>(), bars);
            assert!(form.iter().all(|phrase| phrase.bars > 0));
            assert!(form.iter().any(|phrase| phrase.role.has_melody()));
            assert!(bars < 16 || form[form.len() - 2].role == Role::Chorus, "{bars}");
        }
    }
}
