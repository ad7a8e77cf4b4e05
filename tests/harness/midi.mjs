// A MIDI file as a reader that is not ours sees it.

import { parseMidi } from "midi-file";

/** Times are in quarter notes. */
export function readMidi(bytes) {
  const { header, tracks } = parseMidi(bytes);
  /** @type {any[][]} */
  const timed = tracks.map((events) => {
    let ticks = 0;
    return events.map((event) => {
      ticks += event.deltaTime;
      return { ...event, time: ticks / header.ticksPerBeat };
    });
  });
  const first = (events, type) => events.find((event) => event.type === type);
  const parts = timed
    .filter((events) => first(events, "programChange"))
    .map((events) => ({
      name: first(events, "trackName").text,
      program: first(events, "programChange").programNumber,
      notes: events.filter(({ type }) => type === "noteOn"),
      releases: events.filter(({ type }) => type === "noteOff"),
    }));
  return {
    parts,
    tempo: 60e6 / first(timed[0], "setTempo").microsecondsPerBeat,
    meter: ["numerator", "denominator"].map((part) => first(timed[0], "timeSignature")[part]).join("/"),
    sections: timed[0].filter(({ type }) => type === "marker").map(({ text }) => text),
    chords: timed[0].filter(({ type }) => type === "cuePoint").map(({ text }) => text.replace("Chord: ", "")),
    sharps: first(timed[0], "keySignature").key,
    lastOnset: Math.max(...parts.map(({ notes }) => notes.at(-1)?.time ?? 0)),
  };
}
