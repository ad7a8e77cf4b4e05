//! How each method takes its scores on one scale.

use cavatina_survey::Method;
use leptos::prelude::*;

use super::trial::Board;

#[derive(Clone, Copy)]
struct Scale {
    board: Board,
    index: usize,
}

pub fn view(board: Board, index: usize, name: &str) -> AnyView {
    let (scale, clips) = (Scale { board, index }, 0..board.clips);
    let controls = match board.method {
        Method::Rating => {
            let grades = (1..)
                .zip(Method::GRADES)
                .map(|(grade, word)| scale.radio(vec![grade], grade.to_string(), word));
            view! { <div class="choices">{grades.collect_view()}</div> }.into_any()
        }
        Method::Preference => {
            let sides = clips.map(|clip| {
                scale.radio(vec![(clip == 0).into(), (clip == 1).into()], Board::letter(clip), "is better")
            });
            view! { <div class="choices">{sides.collect_view()}</div> }.into_any()
        }
        Method::Ranking => {
            view! { <div class="choices">{clips.map(|clip| scale.place(clip)).collect_view()}</div> }
                .into_any()
        }
        Method::Score => {
            view! { <div class="marks">{bands()} {scale.slider(0, name.into(), || true)}</div> }.into_any()
        }
        Method::Mushra => {
            // Only the version that plays can be scored, so that no score lands on another by mistake.
            let row = |clip| {
                let is_free = move || board.has_heard(clip) && board.deck.current.get() == Some(clip);
                (
                    board.play_button(clip),
                    scale.slider(clip, format!("Score of {}", Board::letter(clip)), is_free),
                )
            };
            view! { <div class="marks versions">{bands()} {clips.map(row).collect_view()}</div> }.into_any()
        }
    };
    let is_locked = move || board.method != Method::Mushra && !board.has_heard_all();
    view! { <fieldset disabled=is_locked><legend>{name.to_owned()}</legend> {controls}</fieldset> }.into_any()
}

fn bands() -> impl IntoView {
    view! { <div class="bands" aria-hidden="true">{Method::GRADES.map(|word| view! { <span>{word}</span> })}</div> }
}

impl Scale {
    fn scores(self) -> Vec<Option<u8>> {
        self.board.draft.read().scores[self.index].clone()
    }

    fn update(self, change: impl FnOnce(&mut Vec<Option<u8>>)) {
        self.board.draft.update(|draft| change(&mut draft.scores[self.index]));
    }

    fn radio(self, scores: Vec<u8>, sign: String, word: &'static str) -> AnyView {
        let scores: Vec<Option<u8>> = scores.into_iter().map(Some).collect();
        view! {
            <label>
                <input
                    type="radio"
                    name=format!("scale-{}", self.index)
                    checked=untrack(|| self.scores() == scores)
                    on:change=move |_| self.update(|own| own.clone_from(&scores))
                />
                <b>{sign}</b> " " <span>{word}</span>
            </label>
        }
        .into_any()
    }

    /// A press gives the clip the best place that is free. Another takes it out, and those behind move up.
    fn place(self, clip: usize) -> AnyView {
        let count = self.board.clips as u8;
        let toggle = move |scores: &mut Vec<Option<u8>>| match scores[clip].take() {
            Some(own) => {
                scores.iter_mut().flatten().filter(|score| **score < own).for_each(|score| *score += 1)
            }
            None => scores[clip] = Some(count - scores.iter().flatten().count() as u8),
        };
        let place = move || self.scores()[clip].map(|score| count + 1 - score);
        let words = move || match place() {
            None => "unplaced".into(),
            Some(place @ 1..=3) => format!("{place}{}", ["st", "nd", "rd"][usize::from(place) - 1]),
            Some(place) => format!("{place}th"),
        };
        view! {
            <button type="button" aria-pressed=move || place().is_some().to_string() on:click=move |_| self.update(toggle)>
                <b>{Board::letter(clip)}</b> " " <span>{words}</span>
            </button>
        }
        .into_any()
    }

    fn slider(self, clip: usize, label: String, is_free: impl Fn() -> bool + Send + 'static) -> AnyView {
        let score = Memo::new(move |_| self.scores()[clip]);
        let set = move |value: f64| self.update(|scores| scores[clip] = Some(value as u8));
        view! {
            <input
                type="range"
                aria-label=label
                aria-valuetext=move || score.get().map_or("Not scored".into(), |score| score.to_string())
                class:unset=move || score.get().is_none()
                disabled=move || !is_free()
                value=score.get_untracked().unwrap_or(50)
                on:input:target=move |event| set(event.target().value_as_number())
                // A press that leaves it in the middle is a score too.
                on:click:target=move |event| set(event.target().value_as_number())
            />
            <span class="reading" aria-hidden="true">{move || score.get().map_or("–".into(), |score| score.to_string())}</span>
        }
        .into_any()
    }
}
